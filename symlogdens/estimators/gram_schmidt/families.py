"""Monsalve's six families of marginals, each fitted by likelihood, and the choice among them by BIC."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.data.column import ColumnSummary
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, Form
from symlogdens.forms.named import BoxCoxForm, TriangularForm, box_cox
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Polynomial, Power

# An end of the support is taken as the family's own end if it is within this many expected gaps of the data.
_NEAR_GAPS = 7
_POWERS = np.arange(-40, 61) / 20


@dataclass(frozen=True, eq=False)
class _Sample:
    """Sorted values with weights that sum to 1, and the support to which every family is cut."""

    values: Array
    weights: Array
    column: ColumnSummary
    lower: float
    upper: float

    def describe(self, values: Array) -> tuple[float, float]:
        """The mean and standard deviation of a function of the values."""
        mean = values[0] + self.weights @ (values - values[0])
        return float(mean), math.sqrt(self.weights @ (values - mean) ** 2)

    def end(self, side: int, scale: float) -> float:
        """The unbiased end of a density whose height there is 1 / scale; `side` is -1 or 1."""
        gap = max(scale / (self.column.effective_count - 1), self.column.unit / 2)
        extreme, bound = (self.column.minimum, self.lower) if side < 0 else (self.column.maximum, self.upper)
        return bound if abs(bound - extreme) < _NEAR_GAPS * gap else extreme + side * gap


class _Fit(NamedTuple):
    """The mean log-likelihood, the number of parameters, and how to make the form."""

    level: float
    parameters: int
    make: Callable[[], Form]


def _normal_level(deviation: float, lower: float, upper: float) -> float:
    """The mean log-likelihood of a fitted normal law that is cut at two standard scores."""
    mass = (math.erfc(lower / math.sqrt(2)) - math.erfc(upper / math.sqrt(2))) / 2
    return -0.5 - math.log(deviation * math.sqrt(2 * math.pi) * mass)


def _fit_normal(sample: _Sample) -> _Fit:
    mean, deviation = sample.describe(sample.values)
    level = _normal_level(deviation, (sample.lower - mean) / deviation, (sample.upper - mean) / deviation)
    terms = (Polynomial((0.0, -0.5), mean, deviation),)
    return _Fit(level, 2, lambda: RationalForm(terms, (sample.lower, sample.upper), mean, deviation))


def _fit_box_cox(sample: _Sample) -> _Fit:
    """(u^power - 1) / power is normal, with u = (x - origin) / unit. For positive values the origin is 0."""
    least, spread = sample.column.minimum, sample.describe(sample.values)[1]
    origins = [0.0] if least > 0 else least - spread * np.array([0.03, 0.1, 0.3, 1.0, 3.0])
    fits = (
        _fit_power(sample, float(origin), float(power), 3 + (least <= 0))
        for origin in origins
        for power in _POWERS
    )
    return max(fits, key=lambda fit: fit.level)


def _fit_power(sample: _Sample, origin: float, power: float, parameters: int) -> _Fit:
    unit = math.exp(sample.weights @ np.log(sample.values - origin))
    support = max(origin, sample.lower), sample.upper

    mean, deviation = sample.describe(box_cox(np.log((sample.values - origin) / unit), power))
    ends = (box_cox(np.log((np.array(support) - origin) / unit), power) - mean) / deviation
    level = _normal_level(deviation, *ends) - math.log(unit) if 0 < deviation < math.inf else -math.inf
    return _Fit(level, parameters, lambda: BoxCoxForm(power, origin, unit, mean, deviation, support))


def _fit_power_law(sample: _Sample) -> _Fit:
    """Pareto's law, x^(-1 - index) from a positive start on."""
    least = sample.column.minimum
    start = (
        sample.end(-1, least * float(sample.weights @ np.log(sample.values / least))) if least > 0 else least
    )
    if start <= 0:
        raise SymlogdensError("A power law needs values that stay away from zero, on the positive side.")
    excess = float(sample.weights @ np.log(sample.values / start))
    level = -1 - excess - math.log(start * excess * (1 - (start / sample.upper) ** (1 / excess)))
    terms, scale = (Power(0.0, -1 - 1 / excess),), min(start * excess, (sample.upper - start) / 2)
    return _Fit(level, 2, lambda: RationalForm(terms, (start, sample.upper), start + scale, scale))


def _fit_exponential(sample: _Sample) -> _Fit:
    mean = sample.describe(sample.values)[0]
    start = sample.end(-1, mean - sample.column.minimum)
    scale = mean - start
    level = -1 - math.log(-scale * math.expm1((start - sample.upper) / scale))
    return _Fit(
        level,
        2,
        lambda: RationalForm((Polynomial((-1.0,), start, scale),), (start, sample.upper), mean, scale),
    )


def _fit_triangular(sample: _Sample) -> _Fit:
    """The likeliest mode is one of the values; the ends are searched on grids beyond the extremes."""
    x, weights, column = sample.values, sample.weights, sample.column
    gaps = (column.maximum - column.minimum) * np.geomspace(1 / column.effective_count, 1, 30)
    starts = np.maximum(column.minimum - gaps, sample.lower)[:, None]
    stops = np.minimum(column.maximum + gaps, sample.upper)[:, None]

    def slope_levels(distances: Array, weights: Array) -> Array:
        """For each end and mode, the sum over the values between them of log(distance / the mode's)."""
        logarithms = np.log(distances)
        return np.fmax((weights * logarithms).cumsum(axis=1) - weights.cumsum() * logarithms, -np.inf)

    rising, falling = slope_levels(x - starts, weights), slope_levels(stops - x[::-1], weights[::-1])[:, ::-1]
    levels = rising[:, None] + falling + np.log(2 / (stops.T - starts))[:, :, None]
    i, j, k = np.unravel_index(levels.argmax(), levels.shape)
    start, stop, mode = float(starts[i, 0]), float(stops[j, 0]), float(x[k])
    return _Fit(float(levels[i, j, k]), 3, lambda: TriangularForm((start, stop), mode))


def _fit_uniform(sample: _Sample) -> _Fit:
    width = sample.column.maximum - sample.column.minimum
    start, stop = sample.end(-1, width), sample.end(1, width)
    return _Fit(
        -math.log(stop - start), 2, lambda: RationalForm((), (start, stop), (start + stop) / 2, width / 4)
    )


_FAMILIES = {
    "normal": _fit_normal,
    "Box-Cox normal": _fit_box_cox,
    "power law": _fit_power_law,
    "exponential": _fit_exponential,
    "triangular": _fit_triangular,
    "uniform": _fit_uniform,
}


def fit_family(column: ColumnSummary, support: tuple[float, float]) -> Density:
    """The family with the least BIC, cut to the support."""
    bins, count = column.bins(), column.effective_count
    if bins.weight.size < 3:
        raise SymlogdensError(
            "Fewer than three different values have no density; give a continuous variable."
        )
    sample = _Sample((bins.lower + bins.upper) / 2, bins.weight, column, *support)
    fits, scores, candidates = {}, {}, {}
    for family, fit in _FAMILIES.items():
        try:
            with np.errstate(all="ignore"):
                fits[family] = fit(sample)
            scores[family] = fits[family].parameters * math.log(count) - 2 * count * fits[family].level
            candidates[family] = Candidate({"family": family}, "BIC", scores[family])
        except SymlogdensError as refusal:
            candidates[family] = Candidate({"family": family}, "BIC", reason=str(refusal))
    best = min(scores, key=scores.__getitem__)
    candidates[best] = replace(candidates[best], chosen=True)
    details: dict[str, int | float | str] = {"family": best, "parameters": fits[best].parameters}
    return Density(fits[best].make(), candidates=tuple(candidates.values()), details=details)
