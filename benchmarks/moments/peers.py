"""Other ways from the same moments to a survival function. Each returns None where it does not apply."""

import math
import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

import mpmath
import numpy as np

from benchmarks.moments.laws import Law

Survival = Callable[[Any], Any]
_DIGITS = 120


def _moments(law: Law, order: int, origin: Any = 0, unit: Any = 1) -> list[Any]:
    """The moments of (X − origin) / unit."""
    raw = [mpmath.mpf(value.evalf(_DIGITS)) for value in law.moments.raw(order)]
    return [
        sum(math.comb(k, j) * raw[j] * (-origin) ** (k - j) for j in range(k + 1)) / unit**k
        for k in range(order + 1)
    ]


def _mean_and_deviation(law: Law) -> tuple[Any, Any]:
    _, mean, square = _moments(law, 2)
    return mean, mpmath.sqrt(square - mean**2)


@mpmath.workdps(_DIGITS)
def polynomial_series(law: Law, order: int) -> Survival:
    """The normal, gamma or beta density of the same mean and variance, times a matching polynomial."""
    mean, deviation = _mean_and_deviation(law)
    lower, upper = (
        mpmath.mpf(end.evalf(_DIGITS) if end.is_finite else float(end)) for end in law.moments.support
    )
    if mpmath.isinf(lower):
        origin, unit, start = mean, deviation, -mpmath.inf

        def tail(k: int, y: Any) -> Any:
            outer = 2 ** mpmath.mpf((k - 1) / 2) * mpmath.gammainc((k + 1) / 2, y**2 / 2)
            return outer if y >= 0 or k % 2 else 2 * tail(k, mpmath.mpf(0)) - outer

    elif mpmath.isinf(upper):
        origin, unit, start = lower, deviation**2 / (mean - lower), 0

        def tail(k: int, y: Any) -> Any:
            return mpmath.gammainc((mean - lower) / unit + k, y)

    else:
        origin, unit, start = lower, upper - lower, 0
        total = (mean - lower) * (upper - mean) / deviation**2 - 1
        a = total * (mean - lower) / unit

        def tail(k: int, y: Any) -> Any:
            return mpmath.betainc(total - a, a + k, 0, 1 - y) if y else mpmath.beta(total - a, a + k)

    base = [tail(k, start) for k in range(2 * order + 1)]
    gram = mpmath.matrix([base[i : i + order + 1] for i in range(order + 1)])
    coefficients = mpmath.lu_solve(gram, _moments(law, order, origin, unit))

    @mpmath.workdps(_DIGITS)
    def sf(x: float) -> float:
        return float(sum(c * tail(k, (x - origin) / unit) for k, c in enumerate(coefficients)))

    return np.vectorize(sf)


@mpmath.workdps(_DIGITS)
def edgeworth(law: Law, order: int) -> Survival:
    """statsmodels' Edgeworth expansion, which takes at most four cumulants."""
    from statsmodels.distributions.edgeworth import ExpandedNormal

    mean, _ = _mean_and_deviation(law)
    _, _, second, third, fourth = map(float, _moments(law, 4, mean))
    with warnings.catch_warnings(action="ignore"):  # It warns that its density goes negative.
        return ExpandedNormal([float(mean), second, third, fourth - 3 * second**2]).sf


def momentchi2(law: Law, order: int) -> Survival | None:
    """Lindsay, Pilla and Basak's gamma mixture, the most accurate method of momentchi2 (eight moments)."""
    from momentchi2 import lpb4

    weights = list(map(float, law.chi_square_weights))

    # momentchi2 calls np.math, which NumPy 2 has dropped.
    @mock.patch.object(np, "math", math, create=True)
    def sf(x: Any) -> Any:
        return 1 - np.array(lpb4(weights, list(x)))

    return sf if len(weights) >= 4 else None


@mpmath.workdps(_DIGITS)
def maximum_entropy(law: Law, order: int) -> Survival:
    """exp(polynomial) with the same moments, by damped Newton steps that take in two orders at a time.

    An infinite end is cut 30 deviations out. The last order that converges is kept.
    """
    mean, deviation = _mean_and_deviation(law)
    ends = [float(np.clip(float((end - mean) / deviation), -30, 30)) for end in law.moments.support]
    edges = np.linspace(*ends, 401)
    points, weights = np.polynomial.legendre.leggauss(10)
    z = (edges[:-1, None] + np.diff(edges)[:, None] * (points + 1) / 2).ravel()
    log_weights = np.log(np.tile(weights, 400))
    moments = _moments(law, order, mean, deviation)
    log_density = -(z**2) / 2
    for count in range(2, order + 1, 2):
        matched = _match(log_density, log_weights, z, moments[: count + 1])
        if matched is None:
            break
        log_density = matched
    panels = np.polynomial.legendre.legfit(
        points, np.exp(log_density - log_density.max()).reshape(400, 10).T, 9
    )
    above = -np.polynomial.legendre.legint(panels, lbnd=1)
    masses = np.append(np.cumsum(2 * panels[0, ::-1])[::-1], 0)

    def sf(x: float) -> float:
        index, part = divmod((float((x - mean) / deviation) - ends[0]) / (edges[1] - edges[0]), 1)
        if index >= 400:
            return 0.0
        return (
            masses[int(index) + 1] + np.polynomial.legendre.legval(2 * part - 1, above[:, int(index)])
        ) / masses[0]

    return np.vectorize(sf)


def _match(log_density: Any, log_weights: Any, z: Any, moments: list[Any]) -> Any:
    from scipy.special import logsumexp, softmax

    from symlogdens.estimators.moment_equations.basis import orthonormal_recurrence

    for _ in range(300):
        mass = softmax(log_density + log_weights)
        recurrence = orthonormal_recurrence(z, mass, len(moments) - 1)
        values, wanted = recurrence.values(z), recurrence.expectations(np.array(moments))
        if np.linalg.norm(wanted) < 1e-7:
            return log_density
        direction, before = wanted @ values, logsumexp(log_density + log_weights)
        for step in 0.5 ** np.arange(60):
            if logsumexp(log_density + step * direction + log_weights) - step * wanted @ wanted < before:
                log_density = log_density + step * direction
                break
        else:
            break
    return log_density if np.linalg.norm(wanted) < 1e-4 else None
