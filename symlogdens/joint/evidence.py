"""Turn what the given columns say about the other mapped variables into a weighting for the engine."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from symlogdens.density.density import Density
from symlogdens.forms.form import Array
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair
from symlogdens.joint.parts import Weighting
from symlogdens.joint.quadrature import value_at

LogWeight = Callable[[Array], Array]

_PROBES = 4096
_FAR_ODDS = 18.0  # of a mode; the engine integrates out to log-odds of 50


@dataclass(frozen=True, eq=False)
class _Evidence(Weighting):
    """exp(log_weight - level)."""

    log_weight: LogWeight
    level: float

    def values(self, y: Array) -> Array:
        return np.exp(self.log_weight(y) - self.level)


def absorb(
    factors: tuple[Density, ...], log_weight: LogWeight
) -> tuple[tuple[Density, ...], Weighting | None, float]:
    """Write the factors times exp(log_weight) as factors, times a weighting, times exp(level).

    If the weight moves the mass far into the factors' tails, Student laws at its mode take their place.
    """

    def log_product(y: Array) -> Array:
        return log_weight(y) + _log_density(factors, y)

    odds = np.random.default_rng(0).logistic(size=(len(factors), _PROBES)) * np.geomspace(1, 30, _PROBES)
    probes = np.array([*map(value_at, factors, odds)]).T
    levels = log_weight(probes)
    if levels.max() == -np.inf:
        return factors, _Evidence(log_weight, 0.0), 0.0
    # Far out, rounding can put a point past a bound, so only the inner points say what is constant.
    if np.ptp(levels[: _PROBES // 2]) < 1e-11:
        return factors, None, levels[0]
    # The engine's variable is the log-odds, in which every factor falls like exp(-|odds|).
    best = np.argmax(levels - abs(odds).sum(axis=0))
    if len(factors) == 1 or abs(odds[:, best]).max() < _FAR_ODDS:
        return factors, _Evidence(log_weight, levels[best]), levels[best]

    from scipy.optimize import minimize

    mode = minimize(lambda y: -log_product(y[None])[0], probes[best], method="Nelder-Mead").x
    moved = tuple(map(_student_at, factors, mode))

    def log_ratio(y: Array) -> Array:
        return np.fmax(log_product(y) - _log_density(moved, y), -np.inf)

    level = float(log_ratio(mode[None])[0])
    return moved, _Evidence(log_ratio, level), level


def _log_density(factors: tuple[Density, ...], y: Array) -> Array:
    return np.sum([factor.logpdf(column) for factor, column in zip(factors, y.T, strict=True)], axis=0)


def _student_at(factor: Density, centre: float) -> Density:
    """A Student law on the factor's support, as wide as the factor's quartiles are apart."""
    width = float(np.ptp(factor.ppf([0.25, 0.75])))
    return Density(RationalForm((Pair(centre, width, -2.5, 0.0),), factor.form.ends, centre, width))
