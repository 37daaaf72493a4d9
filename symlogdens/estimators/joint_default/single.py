"""Models of one component, whose mapped variables are given the full search of the one-column fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.density.density import Density
from symlogdens.estimators.joint_default import pruning
from symlogdens.estimators.joint_default.mixture import Mixture, to_components
from symlogdens.estimators.joint_default.model import Model
from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.estimators.likelihood.fit import fit_likelihood
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Polynomial
from symlogdens.joint.component import Component
from symlogdens.joint.location_scale import LocationScaleMap, Step
from symlogdens.joint.parts import Array
from symlogdens.joint.warp import Warp

RESID = True


class _Option(NamedTuple):
    """One way to model a column, given those before it."""

    step: Step | None
    factor: Density
    fit: float
    freedom: float
    parameters: int


def fit_column(column: ColumnSummary, support: tuple[float | None, float | None], most: int) -> Density:
    """A column's own density, without atoms. An undeclared end stays open if rows would lie on a zero or a pole."""
    density = fit_likelihood(column, support, most, atoms=False)
    covered = np.isfinite(density.logpdf([column.minimum, column.maximum]))
    lower, upper = (
        infinity if end is None and not finite else end
        for end, finite, infinity in zip(support, covered, (-np.inf, np.inf), strict=True)
    )
    return density if (lower, upper) == tuple(support) else fit_likelihood(column, (lower, upper), most, atoms=False)


def refit_factors(
    mixture: Mixture, rows: Rows, own_density: Callable[[int], Density], own_first: bool, budget: int
) -> Model:
    """Keep the map of a one-component `mixture`, and give each of its steps the best of three factors.

    They are the law fitted with the map, the one-column fit of the mapped variable, and, where the step does not use
    the earlier columns, `own_density(column)` with no step at all. With `own_first` the first column takes the last.
    """
    (component,) = to_components(mixture)
    transport = component.map
    assert isinstance(transport, LocationScaleMap)
    x, chosen, spare = rows.values[list(transport.order)].T, [], budget - mixture.parameters
    for k, (regression, warp) in enumerate(zip(mixture.regressions, transport.warps, strict=True)):
        step, kept, freedom = transport.steps[k], regression.kept[0], regression.freedom[0]
        y, log_slope = transport.step(k, x[:, :k], x[:, k])
        jacobian = float((log_slope * rows.weights).sum())
        links = regression.optional[0, :-2]  # the terms in earlier columns
        fit = jacobian + _sum_levels(component.factors[k], y, rows.weights)
        options = [_Option(step, component.factors[k], fit, float(freedom.sum()), int(kept.sum()))]
        if not links.any():
            options.append(_own_option(own_density(transport.order[k]), x[:, k], rows.weights))
        elif RESID:
            most = int(spare + kept.sum() - links.sum())
            factor = fit_likelihood(
                _summarise(y, rows), (-np.inf, np.inf), min(max(most, 2), 30), atoms=False
            )
            if _keeps_moments(factor, warp):
                fit, count = jacobian + _sum_levels(factor, y, rows.weights), factor.parameters
                options.append(
                    _Option(step, factor, fit, count + float(freedom[:-2] @ links), count + int(links.sum()))
                )
        affordable = [option for option in options if option.parameters - kept.sum() <= max(spare, 0)]
        best = min(affordable, key=lambda option: pruning.PRICE * option.freedom - option.fit)
        chosen.append(options[1] if own_first and k == 0 else best)
        spare -= chosen[-1].parameters - int(kept.sum())
    return _assemble("map", transport, chosen)


def fit_independent(rows: Rows, own_density: Callable[[int], Density]) -> Model:
    """The product of the columns' own densities, under the identity map."""
    dim = len(rows.values)
    unused = (Warp(((0.0, 1.0),), straight=True),) * dim
    identity = LocationScaleMap(tuple(range(dim)), unused, np.zeros(dim), np.ones(dim), (None,) * dim)
    options = [_own_option(own_density(k), values, rows.weights) for k, values in enumerate(rows.values)]
    return _assemble("identity", identity, options)


def _own_option(density: Density, values: Array, weights: Array) -> _Option:
    return _Option(
        None, density, _sum_levels(density, values, weights), density.parameters, density.parameters
    )


def _summarise(y: Array, rows: Rows) -> ColumnSummary:
    even = np.ptp(rows.weights) < 1e-9
    return ColumnSummary.from_values(y, None if even else rows.weights)


def _sum_levels(density: Density, values: Array, weights: Array) -> float:
    """The log-likelihood. A row on a closed end, where the density is zero or infinite, counts as the least likely."""
    levels = density.logpdf(values)
    finite = np.isfinite(levels)
    return float(np.where(finite, levels, levels[finite].min()) @ weights)


def _keeps_moments(factor: Density, warp: Warp) -> bool:
    """Whether a column still has a mean with this factor: after a logarithm only normal or lighter tails give one."""
    assert isinstance(factor.form, RationalForm)
    if warp.straight and np.isinf(warp.lower) == np.isinf(warp.upper):
        return True
    return any(isinstance(term, Polynomial) and any(term.coefficients[1:]) for term in factor.form.terms)


def _assemble(kind: str, transport: LocationScaleMap, options: Sequence[_Option]) -> Model:
    steps = tuple(option.step for option in options)
    transport = replace(transport, steps=steps)
    warps = sum(warp.parameters for k, warp in enumerate(transport.warps) if transport.uses_warp(k))
    return Model(
        kind,
        (Component(transport, tuple(option.factor for option in options)),),
        sum(option.fit for option in options),
        warps + sum(option.freedom for option in options),
        warps + sum(option.parameters for option in options),
    )
