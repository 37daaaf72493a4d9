"""The positive adjustment of a two-column component, by penalised likelihood.

With the base fixed, exp(π(v₁, v₂)) is an exponential family in the coefficients of π, so the problem is
convex.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Legendre, Polynomial
from numpy.polynomial.polynomial import polyvander

from symlogdens.density.density import Density
from symlogdens.estimators.joint_default.model import NOTHING, Merit, Model
from symlogdens.estimators.joint_default.pruning import prune
from symlogdens.estimators.joint_default.rows import Rows, weighted_quantile
from symlogdens.forms.form import Array
from symlogdens.joint.exponential_adjustment import ExponentialAdjustment

_DEGREE = 7
_FIRST, _SECOND = np.array([(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i) if i + j]).T
_AMPLITUDES = (0.3, 1.0, 3.0)
_WIDTH = 1.1  # of the bounded coordinate, in interquartile ranges
_CELLS = 48
_CHOICE = 2.0  # the freedom spent on picking terms among so many


def adjust(model: Model, rows: Rows, budget: int, to_beat: float) -> Model | None:
    """The one-component `model` times its best adjustment, if it has two columns and then beats `to_beat`."""
    (component,) = model.components
    if component.dim != 2:
        return None
    y = component.map.forward(rows.values.T)[0].T
    fits = _fit_adjustments(y, rows, component.factors, budget - model.merit.parameters, _AMPLITUDES)
    adjustment, gain = min(fits, key=lambda fit: fit[1].score, default=(None, NOTHING))
    if adjustment is None or (model.merit + gain).score > to_beat:
        return None
    # The fit used a coarse grid. Against other models it is scored with its exact normaliser.
    component = replace(component, adjustment=adjustment)
    fit = float(np.log(adjustment.values(y.T)) @ rows.weights) - rows.total * component.log_mass
    return Model(f"{model.kind}, adjusted", (component,), model.merit + replace(gain, fit=fit))


def forecast_adjustment(y: Array, rows: Rows) -> float:
    """What an adjustment would add to the score of mapped rows y, shape (dim, n), under perfect factors."""
    if len(y) != 2:
        return 0.0
    laws = [_SampleLaw.of(values, rows.weights) for values in y]
    fits = _fit_adjustments(y, rows, laws, len(_FIRST), _AMPLITUDES[1:])
    return min([0.0, *(gain.score for _, gain in fits)])


class _SampleLaw(NamedTuple):
    """The law of a sample, interpolated between its quantiles."""

    values: Array
    levels: Array

    @classmethod
    def of(cls, values: Array, weights: Array) -> "_SampleLaw":
        levels = np.sin(np.linspace(0, np.pi / 2, 20 * _CELLS)) ** 2
        return cls(weighted_quantile(values, weights, levels), levels)

    def cdf(self, x: Array) -> Array:
        return np.interp(x, self.values, self.levels)

    def ppf(self, p: Array) -> Array:
        return np.interp(p, self.levels, self.values)


def _fit_adjustments(
    y: Array, rows: Rows, laws: Sequence[Density | _SampleLaw], most: int, amplitudes: Sequence[float]
) -> Iterator[tuple[ExponentialAdjustment, Merit]]:
    """Yield, under each strength of the prior, the adjustment of the product of `laws` and what it adds."""
    lower, centres, upper = np.array([law.ppf(np.array([0.25, 0.5, 0.75])) for law in laws]).T
    widths = _WIDTH * (upper - lower)
    first, second = (polyvander(v, _DEGREE) for v in np.arctan((y - centres[:, None]) / widths[:, None]))
    axes = tuple(map(_make_axis, laws, centres, widths))
    problem = _Problem(axes, ((first.T * rows.weights) @ second)[_FIRST, _SECOND], rows.total)

    every, full = np.ones(len(_FIRST), dtype=bool), np.zeros(len(_FIRST))
    for amplitude in amplitudes:
        precision = _roughness() / amplitude**2
        full, covariance, _ = problem.solve(precision, every, full)
        ((start, kept),) = prune([(full[None], covariance[None], 1.0 * every[None])], most)
        if not (count := int(kept.sum())):
            return
        coefficients, covariance, gain = problem.solve(precision, kept[0], start[0])
        freedom = _CHOICE + count - float(np.vdot(covariance, precision))
        yield ExponentialAdjustment(_to_matrix(coefficients), centres, widths), Merit(gain, freedom, count)


def _make_axis(law: Density | _SampleLaw, centre: float, width: float) -> tuple[Array, Array]:
    """Cells narrow both in v and in probability: the powers of v at their medians, and their masses."""
    steps = np.arange(1, _CELLS) / _CELLS
    edges = np.unique([0, *steps, *law.cdf(centre + width * np.tan(np.pi * (steps - 0.5))), 1])
    medians = law.ppf((edges[1:] + edges[:-1]) / 2)
    return polyvander(np.arctan((medians - centre) / width), 2 * _DEGREE), np.diff(edges)


def _to_matrix(coefficients: Array) -> Array:
    matrix = np.zeros((_DEGREE + 1, _DEGREE + 1))
    matrix[_FIRST, _SECOND] = coefficients
    return matrix


@cache
def _roughness() -> Array:
    """The prior's precision: the orthonormal Legendre product of degrees i, j has deviation 1/(i + j)."""
    to_legendre = np.zeros((_DEGREE + 1, _DEGREE + 1))
    for power in range(_DEGREE + 1):
        series = Polynomial.basis(power).convert(kind=Legendre, domain=[-np.pi / 2, np.pi / 2]).coef
        to_legendre[: power + 1, power] = series / np.sqrt(2 * np.arange(power + 1) + 1)
    change = to_legendre[_FIRST[:, None], _FIRST] * to_legendre[_SECOND[:, None], _SECOND]
    return change.T @ (change * ((_FIRST + _SECOND) ** 2)[:, None])


class _Problem(NamedTuple):
    """The base on two `axes` of cells, and the `sums` of the monomials in (v₁, v₂) over `total` rows."""

    axes: tuple[tuple[Array, Array], ...]
    sums: Array
    total: float

    def _tilt(self, coefficients: Array) -> tuple[float, Array]:
        """The log-likelihood gained, and the adjusted law's moments up to twice the degree."""
        (first, first_masses), (second, second_masses) = self.axes
        exponent = first[:, : _DEGREE + 1] @ _to_matrix(coefficients) @ second[:, : _DEGREE + 1].T
        largest = exponent.max()
        heights = np.exp(np.maximum(exponent - largest, -300))
        moments = (first.T * first_masses) @ heights @ (second.T * second_masses).T
        gain = coefficients @ self.sums - self.total * (np.log(moments[0, 0]) + largest)
        return gain, moments / moments[0, 0]

    def solve(self, precision: Array, kept: np.ndarray, coefficients: Array) -> tuple[Array, Array, float]:
        """Newton's method on the `kept` terms; return the coefficients, their covariance and the gain."""
        both = np.outer(kept, kept)
        gain, moments = self._tilt(coefficients)
        for _ in range(30):
            means = moments[_FIRST, _SECOND]
            spread = moments[_FIRST[:, None] + _FIRST, _SECOND[:, None] + _SECOND] - np.outer(means, means)
            covariance = np.linalg.inv((self.total * spread + precision) * both + np.diag(~kept)) * both
            gradient = self.sums - self.total * means - precision @ coefficients
            change = covariance @ gradient
            if change @ gradient < 0.01:
                break
            reached = gain - coefficients @ precision @ coefficients / 2
            for stride in 0.5 ** np.arange(20):
                trial = coefficients + stride * change
                gain, moments = self._tilt(trial)
                if gain - trial @ precision @ trial / 2 > reached:
                    break
            coefficients = trial
        return coefficients, covariance, float(gain)
