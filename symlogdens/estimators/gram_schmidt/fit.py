"""Monsalve's estimator."""

from dataclasses import replace
from typing import Any

import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.data.summary import Summary
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.covariance import factor_covariance, summary_covariance
from symlogdens.estimators.gram_schmidt.families import fit_family
from symlogdens.estimators.gram_schmidt.user_maps import place_map, read_maps
from symlogdens.estimators.joint_scores import weighted_rows
from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.joint.component import Component, close_box
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap
from symlogdens.joint.parts import LINE, Interval, Map
from symlogdens.joint.reduction import SliceForm


def fit_gram_schmidt(summary: Summary, supports: list[Declared], maps: Any = None) -> Density | JointDensity:
    """Map the columns to variables that are taken as independent, and fit one of six families to each.

    The map is y_k = x_k - (the regression of x_k on the earlier y), or the user's `maps`.
    """
    box = close_box(supports) or (LINE,) * summary.dim
    if summary.dim == 1 and maps is None:
        return fit_family(summary.column(0), box[0])
    rows, weights, _ = weighted_rows(summary, summary.columns)
    mapping: Map
    if maps is None:
        mapping, domain = _orthogonalise(summary), box
        ranges = [ends if mapping.keeps(k) or ends == LINE else None for k, ends in enumerate(box)]
    else:
        mapping, ranges = place_map(read_maps(maps, summary.columns), supports, rows, summary.columns)
        domain = mapping.domain
    factors = _fit_factors(summary, mapping, ranges, rows, weights)
    # Where a step's range varies with the earlier columns, the product can spill over the domain, and is cut.
    component = Component(mapping, factors, bounds=domain if None in ranges else None)
    notes = [
        f"The maps need {name!r} to keep its sign, so its support ends at 0."
        for name, declared, used in zip(summary.columns, box, domain, strict=True)
        if declared != used
    ]
    if summary.dim == 1:
        density = Density(SliceForm((component,), (0.0,)))
        return replace(
            density, candidates=factors[0].candidates, notes=tuple(notes), details=factors[0].details
        )
    if not summary.rows_complete:
        notes.append(f"The mapped variables' densities were fitted on a sample of {len(rows):,} rows.")
    candidates = tuple(
        replace(tried, settings={"variable": factor.name} | tried.settings)
        for factor in factors
        for tried in factor.candidates
    )
    details: dict[str, Any] = {"families": tuple(factor.family for factor in factors)}
    return JointDensity((component,), summary.columns, candidates, tuple(notes), details)


def _orthogonalise(summary: Summary) -> LinearMap:
    lower = factor_covariance(summary_covariance(summary)[1], summary.columns)
    matrix = np.eye(summary.dim)
    for k in range(summary.dim):
        matrix[k] -= lower[k, :k] @ matrix[:k]
    return LinearMap(matrix, np.zeros(summary.dim))


def _fit_factors(
    summary: Summary, mapping: Map, ranges: list[Interval | None], rows: Array, weights: Array
) -> tuple[Density, ...]:
    with np.errstate(all="ignore"):
        mapped = mapping.forward(rows)[0]
    factors = []
    for k, (name, ends) in enumerate(zip(summary.columns, ranges, strict=True)):
        if isinstance(mapping, LinearMap) and mapping.keeps(k):
            column = summary.column(k)
        else:
            if np.ptp(mapped[:, k]) <= 1e-13 * abs(mapped[:, k]).max():
                raise SymlogdensError(
                    f"The map makes {name!r} constant, so there is no density; leave it out."
                )
            whole = summary.dim == 1 or summary.rows_complete
            count = summary.effective_count if whole else 1 / float(weights @ weights)
            column = replace(ColumnSummary.from_values(mapped[:, k], weights=weights), effective_count=count)
        factors.append(replace(fit_family(column, ends or LINE), name=f"y_{k + 1}"))
    return tuple(factors)
