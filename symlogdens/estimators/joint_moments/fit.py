"""The paper's estimator for two to four columns, with omitted degrees chosen by SSD."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy
from numpy.polynomial.polynomial import polyvander

from symlogdens.candidates import Candidate
from symlogdens.data.column import ColumnSummary
from symlogdens.data.summarize import summarize
from symlogdens.data.summary import Summary
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.covariance import summary_covariance
from symlogdens.estimators.joint_moments.adjustment import assemble, check_degree, choose, per_column
from symlogdens.estimators.joint_moments.whitening import WhitenedMoments, cube_from_rows, whiten, whiten_box
from symlogdens.estimators.joint_scores import Ecdf, weighted_rows
from symlogdens.estimators.sample_moments import fit_sample_moments, moments_needed
from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap
from symlogdens.limits import MAX_DEGREE, whole_number
from symlogdens.moments.moments import Moments

# The highest p that the search tries, and the rows at which it compares CDFs, by the number of columns.
_HIGHEST_P = {2: 7, 3: 5, 4: 4}
_SEARCH_ROWS = {2: 3000, 3: 600, 4: 600}
_SEARCH_TOLERANCE = 2e-4
_SIGNIFICANT = 1.1
# Rounding in the map must not put the outermost rows outside the support.
_PADDING = 1e-10


def fit_joint_moments(
    summary: Summary,
    supports: list[Declared],
    nu: Any = None,
    delta: Any = None,
    p: int | None = None,
    roots: Any = None,
    boundary: Any = None,
    margin: Any = None,
) -> JointDensity:
    """Whiten, fit each marginal by `fit_sample_moments`, and match the joint moments up to order p.

    Every option but `p` takes one value, or one for each whitened variable, in whose units `roots` are.
    """
    dim, p = summary.dim, check_degree(p, summary.dim)
    given = {"nu": nu, "delta": delta, "roots": roots, "boundary": boundary, "margin": margin}
    options = {name: per_column(value, name, dim, nested=name == "roots") for name, value in given.items()}
    whitening = whiten(*summary_covariance(summary))
    y = whitening.forward(summary.rows)[0]
    marginals, cube = _whitened_moments(summary, whitening, y, p, options)
    factors = []
    for k, support in enumerate(whiten_box(whitening, supports)):
        values = y[:, k].copy()
        values[[values.argmin(), values.argmax()]] = _find_range(summary, whitening, y, k, marginals[k])
        column = ColumnSummary.from_values(values, weights=summary.row_weights)
        factor = fit_sample_moments(marginals[k], column, support, **{n: v[k] for n, v in options.items()})
        factors.append(replace(factor, name=f"y_{k + 1}"))
    if p is not None:
        return choose({p: assemble(whitening, factors, cube, summary.columns, supports)}, {}, p)

    ecdf = Ecdf.from_rows(*weighted_rows(summary, summary.columns), _SEARCH_ROWS[dim])
    fits, candidates, scores = {}, {}, {}
    for degree in range(len(cube)):
        try:
            fits[degree] = assemble(
                whitening, factors, cube[(slice(degree + 1),) * dim], summary.columns, supports
            )
            scores[degree] = ecdf.ssd(fits[degree].signed, _SEARCH_TOLERANCE)
            candidates[degree] = Candidate({"p": degree}, "SSD", scores[degree])
        except SymlogdensError as refusal:
            candidates[degree] = Candidate({"p": degree}, "SSD", reason=str(refusal))
    joint = choose(
        fits, candidates, min(d for d in scores if scores[d] <= _SIGNIFICANT * min(scores.values()))
    )
    if summary.rows_complete:
        return joint
    note = f"The moments are those of all rows; the degrees were chosen on a sample of {len(y):,}."
    return replace(joint, notes=(*joint.notes, note))


def _whitened_moments(
    summary: Summary, whitening: LinearMap, y: Array, p: int | None, options: dict[str, list[Any]]
) -> tuple[list[Moments], Array]:
    """The marginal moments and the cube of joint ones. Where all rows are at hand, they go to any order."""
    dim = summary.dim
    if summary.rows_complete:
        nu, delta = (
            max(whole_number(usual if v is None else v, name, 0, MAX_DEGREE) for v in options[name])
            for name, usual in (("nu", 8), ("delta", 2))
        )
        parts = [summarize(v, weights=summary.row_weights, order=moments_needed(nu, delta)) for v in y.T]
        cube = cube_from_rows(y, summary.row_weights, _HIGHEST_P[dim] if p is None else p)
        return [Moments.from_sample(part) for part in parts], cube
    p = min(_HIGHEST_P[dim], summary.order // dim or _HIGHEST_P[dim]) if p is None else p
    summary.moment((max(p, 1),) * dim)  # refuses, with the remedy, if the summary stops short
    moments = WhitenedMoments(lambda orders: _to_mpf(summary.moment(orders)), whitening, summary.order)
    rounded = [[sympy.Float(value, 15) for value in moments.marginal(k)] for k in range(dim)]
    return [Moments.from_raw(values) for values in rounded], moments.cube(p)


def _to_mpf(value: Fraction) -> Any:
    return mpmath.mpf(value.numerator) / value.denominator


def _find_range(summary: Summary, whitening: LinearMap, y: Array, k: int, moments: Moments) -> Array:
    """An interval that holds y_k for every row, also for those that the summary has not kept."""
    padding = _PADDING * np.array([-1, 1])
    if (outermost := summary.rows if summary.rows_complete else summary.extreme_rows) is not None:
        values = whitening.forward(outermost)[0][:, k]
        return np.array([values.min(), values.max()]) + padding
    # A value t can carry at most the probability 1 / (v' H⁻¹ v), with v the powers of t and H the Hankel
    # matrix.
    degree = min(summary.order // 2, 6)
    raw = np.array([1.0, *(float(moments[order]) for order in range(1, 2 * degree + 1))])
    hankel = raw[np.add.outer(np.arange(degree + 1), np.arange(degree + 1))]
    box = [(summary.column(i).minimum, summary.column(i).maximum) for i in range(summary.dim)]
    ends, farthest = [], np.sqrt(summary.count)
    bounds = np.array(whiten_box(whitening, box)[k], dtype=float)
    for seen, bound in zip((y[:, k].min(), y[:, k].max()), bounds, strict=True):
        t = np.linspace(seen, np.clip(bound, -farthest - abs(seen), farthest + abs(seen)), 20_000)
        powers = polyvander(t, degree).T
        possible = np.flatnonzero((powers * np.linalg.solve(hankel, powers)).sum(axis=0) <= summary.count)
        ends.append(t[min(possible.max(initial=0) + 1, t.size - 1)])
    return np.array(ends) + padding
