"""The paper's approximant from exact joint moments."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import mpmath
import numpy as np
import sympy

from symlogdens.candidates import Candidate
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.covariance import covariance_from_moments, factor_covariance
from symlogdens.estimators.dlda import dlda
from symlogdens.estimators.joint_moments.adjustment import assemble, check_degree, choose, per_column
from symlogdens.estimators.joint_moments.whitening import WhitenedMoments, whiten, whiten_box
from symlogdens.estimators.sample_moments import moments_needed
from symlogdens.forms.form import Array, to_mpf
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap
from symlogdens.joint.quadrature import cut_cells
from symlogdens.limits import MAX_DEGREE, whole_number
from symlogdens.moments.joint import JointMoments
from symlogdens.moments.moments import Moments

# By the number of variables: the highest p that the search tries, and the cells of the rule that compares
# two.
_HIGHEST_P = {2: 12, 3: 6, 4: 4}
_CELLS = {2: 100, 3: 30, 4: 12}
# The highest order of the marginal moments that a search for nu and delta is given.
_MARGINAL_ORDER = {2: 24, 3: 18, 4: 16}
_MARGINAL_DIGITS = 60
# A higher p shows the error of a lower one only by what their distance exceeds this many of its negative
# masses.
_TRUST = 10
_NEGLIGIBLE = 1e-7
_CRITERION = "least L1 error"


def approximate_joint(
    joint_moments: JointMoments,
    nu: Any = None,
    delta: Any = None,
    p: int | None = None,
    roots: Any = None,
    boundary: Any = "exact",
) -> JointDensity:
    """Whiten, approximate each marginal from its moments, and match the joint moments up to order p.

    Every option but `p` takes one value, or one for each whitened variable. With `nu` and no `delta` a
    marginal is a PLDA. An omitted p is the lowest whose estimated error is within a tenth of the least.
    """
    dim, p = joint_moments.dim, check_degree(p, joint_moments.dim)
    names = tuple(f"x{k + 1}" for k in range(dim))
    given = {"nu": nu, "delta": delta, "roots": roots, "boundary": boundary}
    options = {name: per_column(value, name, dim, nested=name == "roots") for name, value in given.items()}
    mean, covariance = covariance_from_moments(partial(_read, joint_moments), dim)
    factor_covariance(covariance, names)
    whitening, box = whiten(mean, covariance), [(float(lo), float(hi)) for lo, hi in joint_moments.support]
    existing = _count_existing(joint_moments, max(dim * _HIGHEST_P[dim], _MARGINAL_ORDER[dim]))
    highest = min(_HIGHEST_P[dim], existing // dim) if p is None else p
    orders = [
        _order_needed(*pair, min(existing, _MARGINAL_ORDER[dim]))
        for pair in zip(options["nu"], options["delta"], strict=True)
    ]
    cube, marginals = _whitened_moments(joint_moments, whitening, highest, max(orders))
    factors = []
    for k, support in enumerate(whiten_box(whitening, box)):
        moments = Moments.from_raw(marginals[k][: orders[k]], support)
        factors.append(
            replace(_approximate(moments, **{n: v[k] for n, v in options.items()}), name=f"y_{k + 1}")
        )
    if p is not None:
        return choose({p: assemble(whitening, factors, cube, names, box)}, {}, p)

    fits, candidates = {}, {}
    for degree in range(highest + 1):
        try:
            fits[degree] = assemble(whitening, factors, cube[(slice(degree + 1),) * dim], names, box)
        except SymlogdensError as refusal:
            candidates[degree] = Candidate({"p": degree}, _CRITERION, reason=str(refusal))
    errors = _estimate_errors(fits)
    candidates |= {degree: Candidate({"p": degree}, _CRITERION, error) for degree, error in errors.items()}
    best = min(
        degree for degree, error in errors.items() if error <= 1.1 * min(errors.values()) + _NEGLIGIBLE
    )
    return choose(fits, dict(sorted(candidates.items())), best)


def _read(joint_moments: JointMoments, orders: tuple[int, ...]) -> sympy.Expr:
    value = joint_moments[orders]
    if not (value.is_number and value.is_finite):
        raise SymlogdensError(
            f"The moment of orders {orders} is {value}; give finite numbers, or lower nu, delta and p."
        )
    return value


def _count_existing(joint_moments: JointMoments, most: int) -> int:
    """The total order up to which the moments are finite. By Hölder's inequality the pure ones decide."""
    for order in range(1, most + 1):
        if any(
            joint_moments[pure].is_infinite
            for pure in (order * np.eye(joint_moments.dim, dtype=int)).tolist()
        ):
            return order - 1
    return most


def _order_needed(nu: Any, delta: Any, for_search: int) -> int:
    if nu is None:
        return for_search
    return moments_needed(
        whole_number(nu, "nu", 0, MAX_DEGREE), whole_number(delta or 0, "delta", 0, MAX_DEGREE)
    )


def _approximate(moments: Moments, nu: Any, delta: Any, roots: Any, boundary: Any) -> Density:
    from symlogdens.estimators.approximate import approximate

    if nu is not None:
        return dlda(moments, nu, delta or 0, roots, boundary)
    return approximate(moments, delta=delta, roots=roots, boundary=boundary)


def _whitened_moments(
    joint_moments: JointMoments, whitening: LinearMap, p: int, order: int
) -> tuple[Array, list[list[sympy.Expr]]]:
    """The cube of joint moments, and the marginal ones with the digits that survive any rounding."""
    generator, rounded = random.Random(0), []

    def given(orders: tuple[int, ...]) -> Any:
        value = _read(joint_moments, orders)
        rounded.extend(value.atoms(sympy.Float))
        return to_mpf(value)

    def shaken(orders: tuple[int, ...]) -> Any:
        error = max((2.0**-number._prec for number in joint_moments[orders].atoms(sympy.Float)), default=0.0)
        return to_mpf(joint_moments[orders]) * (1 + mpmath.mpf(error) * generator.choice([-1, 1]))

    total = max(order, joint_moments.dim * p)
    moments = WhitenedMoments(given, whitening, total)
    cube = moments.cube(p)
    twin = WhitenedMoments(shaken, whitening, total) if rounded else moments
    with mpmath.workdps(moments.digits):
        return cube, [[*map(_round, moments.marginal(k), twin.marginal(k))] for k in range(joint_moments.dim)]


def _round(value: Any, twin: Any) -> sympy.Expr:
    """A simple fraction if the value is one to all its digits, else the digits it shares with its twin."""
    simple = Fraction(int(value * 10**100), 10**100).limit_denominator(10**20)
    if max(abs(value - simple), abs(value - twin)) < 10.0**-_MARGINAL_DIGITS * max(1, abs(value)):
        return sympy.Rational(simple)
    shared = (
        _MARGINAL_DIGITS
        if value == twin
        else math.floor(mpmath.log10((abs(value) + abs(twin)) / abs(value - twin)))
    )
    return sympy.Float(value, min(max(shared, 1), _MARGINAL_DIGITS))


def _estimate_errors(fits: dict[int, JointDensity]) -> dict[int, float]:
    """For each p, the negative mass plus the largest credible distance to a higher p."""
    factors = fits[0].factors
    nodes, weights = zip(*(cut_cells(factor, _CELLS[len(factors)]).rule() for factor in factors), strict=True)
    masses = reduce(np.multiply.outer, weights)
    adjustments = {p: fit.signed.components[0].adjustment for p, fit in fits.items()}
    signed = {p: masses if A is None else masses * A.on_grid(nodes) for p, A in adjustments.items()}
    negative = {p: float(np.maximum(-values, 0).sum()) for p, values in signed.items()}
    return {
        p: negative[p]
        + max(0.0, *(float(abs(signed[q] - signed[p]).sum()) - _TRUST * negative[q] for q in fits if q >= p))
        for p in fits
    }
