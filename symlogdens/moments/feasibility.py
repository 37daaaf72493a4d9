"""Whether some density has the given moments, and how many of them rise above their rounding.

Moments belong to a density on (a, b) when E[w(X) p(X)²] > 0 for every polynomial p and each of the weights
w = 1, x − a, b − x and (x − a)(b − x). It is enough to look at the orthogonal polynomials of each weight.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.moments.standardised import Standardised, is_noise, scatter, times_linear

# Moments that were computed in floats are often a few digits worse than their last place.
_FORGIVEN = 30
# A norm that vanishes where this many times its noise was due is a true zero.
_SUDDEN = 1e5


class Step(NamedTuple):
    """E[w p²] in each twin, for the monic orthogonal p of a weight w that vanishes at `ends`."""

    order: int
    ends: tuple[sympy.Expr, ...]
    norm: Any
    expected: Any
    polynomial: Any


class Verdict(NamedTuple):
    """Moments up to `reliable` are those of a density, beyond doubt. `fault` says what is wrong next."""

    reliable: int
    fault: str | None = None
    is_discrete: bool = False


def examine(moments: Standardised) -> Verdict:
    """Find the first order at which the moments are impossible, discrete or lost in rounding."""
    finite = [end for end in moments.support if end.is_finite]
    with moments.context:
        weights = [ends for count in range(3) for ends in combinations(finite, count)]
        steps = sorted((s for ends in weights for s in _steps(moments, ends)), key=lambda s: s.order)
        for step in steps:
            noise = scatter(step.norm)
            if step.norm[0] < -_FORGIVEN * noise:
                return Verdict(step.order - 1, _describe_impossible(step, moments))
            if step.norm[0] <= 0 or is_noise(step.norm):
                if step.expected > _SUDDEN * noise:
                    return _judge_discrete(step, moments)
                return Verdict(step.order - 1)
    return Verdict(moments.order)


def reliable_order(moments: Standardised) -> int:
    """How many moments rise above their rounding. Refuses those that no density has."""
    verdict = examine(moments)
    if verdict.fault:
        raise SymlogdensError(verdict.fault)
    if verdict.reliable < min(2, moments.order):
        raise SymlogdensError(
            "The variance is lost in the rounding of the moments; give more digits, "
            "or give central moments or cumulants."
        )
    return verdict.reliable


def _weighted(moments: Standardised, ends: tuple[sympy.Expr, ...]) -> Any:
    values = moments.values
    for end in ends:
        values = times_linear(values, moments.locate(end)) * (1 if end == moments.support[0] else -1)
    return values


def _steps(moments: Standardised, ends: tuple[sympy.Expr, ...]) -> Iterator[Step]:
    """Chebyshev's algorithm: `row` holds E[w p z^k] for k from the degree of p upwards."""
    row = _weighted(moments, ends)
    before = None
    polynomial, previous = np.array([1], object), np.array([], object)
    order, expected = len(ends), 1
    while row.shape[1]:
        yield Step(order, ends, row[:, 0], expected, polynomial)
        if row.shape[1] < 3 or not row[:, 0].all():
            return
        alpha, beta, following = row[:, 1] / row[:, 0], 0 * row[:, 0], row[:, 2:]
        if before is not None:
            alpha, beta = alpha - before[:, 1] / before[:, 0], row[:, 0] / before[:, 0]
            following = following - beta[:, None] * before[:, 2:-2]
        expected = row[0, 0] * min(1, beta[0] or 1)
        before, row = row, following - alpha[:, None] * row[:, 1:-1]
        shifted = np.append(polynomial, 0) - alpha[0] * np.append(0, polynomial)
        previous, polynomial = polynomial, shifted - beta[0] * np.append([0, 0], previous)
        order += 2


def _describe_impossible(step: Step, moments: Standardised) -> str:
    where = " on the support ({}, {})".format(*moments.support) if step.ends else ""
    cause = {
        (1, 1): "the mean lies outside it",
        (2, 0): "the variance is negative",
        (2, 2): "the variance is too large for it",
        (4, 0): "the kurtosis is below the squared skewness plus 1",
    }.get((step.order, len(step.ends)), "it is out of the range that the lower orders allow")
    return (
        f"No law{where} has these moments: order {step.order} is the first to fail, as {cause}. "
        f"Check that moment{' and the support' if step.ends else ''}."
    )


def _judge_discrete(step: Step, moments: Standardised) -> Verdict:
    """The law sits on the roots of w p, which fixes every later moment."""
    row = _weighted(moments, step.ends)
    degree = step.polynomial.size - 1
    for start in range(degree + 1, row.shape[1] - degree):
        window = row[:, start : start + degree + 1]
        residual, size = window @ step.polynomial[::-1], abs(window[0]) @ abs(step.polynomial[::-1])
        if abs(residual[0]) > _SUDDEN * scatter(residual) and abs(residual[0]) > size / 1000:
            failing = step._replace(order=start + degree + len(step.ends))
            return Verdict(step.order - 1, _describe_impossible(failing, moments))
    inner = np.roots(step.polynomial.astype(float)).real * float(moments.scale) + float(moments.centres[0])
    inner[abs(inner) < 1e-12 * float(moments.scale)] = 0
    points = ", ".join(f"{point:.10g}" for point in sorted([*inner, *map(float, step.ends)]))
    fault = (
        f"The law is discrete: its moments up to order {step.order} put all its mass on the "
        f"point{'s' * (',' in points)} {points}. It has no density; check the moments."
    )
    return Verdict(step.order - 1, fault, is_discrete=True)
