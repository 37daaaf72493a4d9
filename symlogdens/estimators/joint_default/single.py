"""Models of one component, whose mapped variables are given the full search of the one-column fit.

That search is costly, so each model is first a `Plan` with a cheap forecast of its score.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.density.density import Density
from symlogdens.estimators.joint_default.adjustment import forecast_adjustment
from symlogdens.estimators.joint_default.mixture import Mixture, to_components
from symlogdens.estimators.joint_default.model import NOTHING, Merit, Model
from symlogdens.estimators.joint_default.rows import Rows, weighted_quantile
from symlogdens.estimators.likelihood.fit import fit_likelihood
from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Polynomial
from symlogdens.joint.component import Component
from symlogdens.joint.location_scale import LocationScaleMap, Step
from symlogdens.joint.parts import LINE
from symlogdens.joint.warp import Warp

OwnDensity = Callable[[int], Density]

_MOST_BINS = 48
_LEAST_HEADROOM = 4.0  # nats; below it a mapped variable keeps the law that was fitted with the map
_MOST_RESIDUAL_PARAMETERS = 12


class Plan(NamedTuple):
    """The forecast score of a model, adjustment included, and the call that fits it if it can be fitted."""

    forecast: float
    fit: Callable[[], Model | None]


class _Option(NamedTuple):
    """One way to model a column, given those before it."""

    step: Step | None
    factor: Density
    merit: Merit


class Base(NamedTuple):
    """A one-component mixture taken apart.

    For each step it holds the mapped rows, the option that was fitted with the map, the part of its merit
    that would stay under another factor, and the nats that another factor could gain.
    """

    transport: LocationScaleMap
    mapped: Array
    options: list[_Option]
    links: list[Merit]
    headroom: list[float]

    @classmethod
    def of(cls, mixture: Mixture, rows: Rows) -> "Base":
        """Take `mixture` apart."""
        (component,) = to_components(mixture)
        transport, mapped, options, links, headroom = component.map, [], [], [], []
        assert isinstance(transport, LocationScaleMap)
        x = rows.values[list(transport.order)].T
        for k, (regression, factor) in enumerate(zip(mixture.regressions, component.factors, strict=True)):
            y, log_slope = transport.step(k, x[:, :k], x[:, k])
            jacobian, linked = float((log_slope * rows.weights).sum()), regression.optional[0, :-2]
            fit = jacobian + float(factor.logpdf(y) @ rows.weights)
            merit = Merit(fit, float(regression.freedom.sum()), int(regression.kept.sum()))
            mapped.append(y)
            options.append(_Option(transport.steps[k], factor, merit))
            links.append(Merit(jacobian, float(regression.freedom[0, :-2] @ linked), int(linked.sum())))
            headroom.append(_find_headroom(factor, y, rows))
        return cls(transport, np.array(mapped), options, links, headroom)

    def forecast(self, k: int) -> float:
        """The score that step k could reach."""
        return self.options[k].merit.score - max(self.headroom[k], 0)


def fit_column(column: ColumnSummary, support: Declared, most: int) -> Density:
    """A column's own density, without atoms. An undeclared end is opened if rows lie on a zero or pole."""
    density = fit_likelihood(column, support, most, atoms=False)
    covered = np.isfinite(density.logpdf([column.minimum, column.maximum]))
    lower, upper = (
        infinity if end is None and not finite else end
        for end, finite, infinity in zip(support, covered, LINE, strict=True)
    )
    if (lower, upper) == tuple(support):
        return density
    return fit_likelihood(column, (lower, upper), most, atoms=False)


def plan_map(base: Base, rows: Rows, own_density: OwnDensity, own_first: bool, budget: int) -> Plan:
    """Keep the map and search for its factors. With `own_first` the first column takes its own density."""
    forecast = sum(map(base.forecast, range(len(base.options)))) + forecast_adjustment(base.mapped, rows)
    return Plan(forecast, partial(_refit_factors, base, rows, own_density, own_first, budget))


def plan_identity(bases: Sequence[Base], rows: Rows, own_density: OwnDensity) -> Plan:
    """The product of the columns' own densities. Each column is the first of one of the `bases`."""

    def fit() -> Model:
        dim = len(bases)
        unused = (Warp(((0.0, 1.0),), straight=True),) * dim
        identity = LocationScaleMap(tuple(range(dim)), unused, np.zeros(dim), np.ones(dim), (None,) * dim)
        options = [_try_factor(None, own_density(k), x, rows, NOTHING) for k, x in enumerate(rows.values)]
        return _assemble("identity", identity, options)

    return Plan(sum(base.forecast(0) for base in bases) + forecast_adjustment(rows.values, rows), fit)


def _find_headroom(factor: Density, y: Array, rows: Rows) -> float:
    """The nats by which a histogram, finest at the ends, beats `factor`, less its gain by chance."""
    bins = int(min(_MOST_BINS, np.sqrt(rows.total)))
    levels = np.sin(np.linspace(0, np.pi / 2, bins + 1)) ** 2
    masses = np.diff([0, *factor.cdf(weighted_quantile(y, rows.weights, levels[1:-1])), 1])
    shares = np.diff(levels)
    return float(rows.total * shares @ np.log(shares / np.maximum(masses, 1e-12)) - bins / 2)


def _refit_factors(
    base: Base, rows: Rows, own_density: OwnDensity, own_first: bool, budget: int
) -> Model | None:
    """Offer a column that uses no earlier one its own density, and any other a fit of its mapped values."""
    transport, chosen = base.transport, list(base.options)
    for k, (old, links, column) in enumerate(zip(base.options, base.links, transport.order, strict=True)):
        forced = own_first and k == 0
        if not links.parameters and (k == 0 or len(chosen) == 2 or base.headroom[k] > 0):
            new = _try_factor(None, own_density(column), rows.values[column], rows, NOTHING)
        elif base.headroom[k] > _LEAST_HEADROOM:
            weights = None if np.ptp(rows.weights) < 1e-9 else rows.weights
            mapped = ColumnSummary.from_values(base.mapped[k], weights)
            factor = fit_likelihood(mapped, LINE, _MOST_RESIDUAL_PARAMETERS, atoms=False)
            new = _try_factor(old.step, factor, base.mapped[k], rows, links)
        else:
            continue
        trial = [*chosen[:k], new, *chosen[k + 1 :]]
        after, before = (_assemble("map", transport, options).merit for options in (trial, chosen))
        if (
            _keeps_mass(new, transport, k)
            and _keeps_moments(new, transport, k)
            and after.parameters <= budget
            and (forced or after.score < before.score)
        ):
            chosen = trial
        elif forced:
            return None
    return _assemble("map", transport, chosen)


def _try_factor(step: Step | None, factor: Density, y: Array, rows: Rows, links: Merit) -> _Option:
    """The option with this factor. A row where it is zero or infinite counts as the least likely row."""
    levels = factor.logpdf(y)
    finite = np.isfinite(levels)
    fit = float(np.where(finite, levels, levels[finite].min()) @ rows.weights)
    return _Option(step, factor, links + Merit(fit, factor.parameters, factor.parameters))


def _keeps_mass(option: _Option, transport: LocationScaleMap, k: int) -> bool:
    """Whether later steps are defined wherever the column has mass: within the bounds of its warp."""
    warp, (lower, upper) = transport.warps[k], option.factor.form.ends
    unused = not any(step and (step.slopes[k] or step.bends_with(k)) for step in transport.steps[k + 1 :])
    return option.step is not None or unused or (warp.lower <= lower and upper <= warp.upper)


def _keeps_moments(option: _Option, transport: LocationScaleMap, k: int) -> bool:
    """Whether no column loses its mean: a tail that an inverse warp exponentiates must not be a power.

    The tail of y_k reaches its own column, and later ones through their slopes. A column with no step is its
    own y_k, and reaches them through its warp, which, if it is logarithmic, undoes the harm.
    """
    if option.step is None and transport.warps[k].logarithmic:
        return True
    later = [j for j, step in enumerate(transport.steps) if j > k and step and step.slopes[k:].any()]
    if not any(transport.warps[j].logarithmic for j in ([k, *later] if option.step else later)):
        return True
    form = option.factor.form
    assert isinstance(form, RationalForm)
    return bool(np.isfinite(form.ends).all()) or any(isinstance(term, Polynomial) for term in form.terms)


def _assemble(kind: str, transport: LocationScaleMap, options: Sequence[_Option]) -> Model:
    transport = replace(transport, steps=tuple(option.step for option in options))
    warps = sum(warp.parameters for k, warp in enumerate(transport.warps) if transport.uses_warp(k))
    component = Component(transport, tuple(option.factor for option in options))
    return Model(kind, (component,), sum((option.merit for option in options), Merit(0.0, warps, warps)))
