"""The positive adjustment of a two-column component, by penalised likelihood.

With the base fixed, exp(π(v₁, v₂)) is an exponential family in the coefficients of π, so the problem is convex.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Legendre, Polynomial
from numpy.polynomial.polynomial import polyvander

from symlogdens.density.density import Density
from symlogdens.estimators.joint_default.model import Model
from symlogdens.estimators.joint_default.pruning import prune
from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.joint.exponential_adjustment import ExponentialAdjustment
from symlogdens.joint.parts import Array

_DEGREE = 7
_FIRST, _SECOND = np.array([(i, j) for i in range(_DEGREE + 1) for j in range(_DEGREE + 1 - i) if i + j]).T
_AMPLITUDES = (0.3, 1.0, 3.0)
_WIDTH = 1.1  # of the bounded coordinate, in interquartile ranges
_CELLS = 48


def adjust_best(models: Sequence[Model], rows: Rows, budget: int) -> list[Model]:
    """The best adjustment of any of these one-component models, or none if no term is worth its price."""
    options = [(option, model) for model in models for option in _adjustments(model, rows, budget)]
    if not options:
        return []
    best, base = min(options, key=lambda pair: pair[0].score)
    # The fit used a coarse grid. Against other models it is scored with its exact normaliser.
    (component,) = best.components
    gain = np.log(component.split_kernel(rows.values.T)[1]).clip(-700) @ rows.weights
    return [best._replace(fit=base.fit + float(gain) - rows.total * component.log_mass)]


def _adjustments(model: Model, rows: Rows, budget: int) -> Iterator[Model]:
    """Yield `model` with an adjustment fitted under each strength of the prior."""
    (component,) = model.components
    lower, centres, upper = np.array([factor.ppf([0.25, 0.5, 0.75]) for factor in component.factors]).T
    widths = _WIDTH * (upper - lower)
    bounded = np.arctan((component.map.forward(rows.values.T)[0] - centres) / widths)
    first, second = (polyvander(v, _DEGREE) for v in bounded.T)
    axes = tuple(map(_make_axis, component.factors, centres, widths))
    problem = _Problem(axes, ((first.T * rows.weights) @ second)[_FIRST, _SECOND], rows.total)

    every, full = np.ones(len(_FIRST), dtype=bool), np.zeros(len(_FIRST))
    for amplitude in _AMPLITUDES:
        precision = _roughness() / amplitude**2
        full, covariance, _ = problem.solve(precision, every, full)
        ((start, kept),) = prune([(full[None], covariance[None], every[None])], budget - model.parameters)
        if count := int(kept.sum()):
            coefficients, covariance, gain = problem.solve(precision, kept[0], start[0])
            adjustment = ExponentialAdjustment(_to_matrix(coefficients), centres, widths)
            yield Model(
                f"{model.kind}, adjusted",
                (replace(component, adjustment=adjustment),),
                model.fit + gain,
                model.freedom + count - float(np.vdot(covariance, precision)),
                model.parameters + count,
            )


def _make_axis(factor: Density, centre: float, width: float) -> tuple[Array, Array]:
    """Cells that are narrow both in v and in probability: the powers of v at their medians, and their masses."""
    steps = np.arange(1, _CELLS) / _CELLS
    edges = np.unique([0, *steps, *factor.cdf(centre + width * np.tan(np.pi * (steps - 0.5))), 1])
    medians = factor.ppf((edges[1:] + edges[:-1]) / 2)
    return polyvander(np.arctan((medians - centre) / width), 2 * _DEGREE), np.diff(edges)


def _to_matrix(coefficients: Array) -> Array:
    matrix = np.zeros((_DEGREE + 1, _DEGREE + 1))
    matrix[_FIRST, _SECOND] = coefficients
    return matrix


@cache
def _roughness() -> Array:
    """The prior's precision: the orthonormal Legendre product of degrees i and j has the deviation 1/(i + j)."""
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
