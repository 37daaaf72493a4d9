"""Laws outside the rational family: exact moments, and a survival function that uses no moments."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy
from scipy import integrate, special, stats

from symlogdens import Moments


class Law(NamedTuple):
    """`chi_square_weights` are set where the law is a positive quadratic form."""

    name: str
    moments: Moments
    sf: Callable[[float], float]
    chi_square_weights: Sequence[float] = ()


def gamma(shape: Any, scale: Any = 1) -> Moments:
    return Moments.from_raw(lambda k: sympy.rf(sympy.Rational(str(shape)), k), (0, None)) * scale


def beta(a: Any, b: Any) -> Moments:
    a, b = sympy.Rational(str(a)), sympy.Rational(str(b))
    return Moments.from_raw(lambda k: sympy.rf(a, k) / sympy.rf(a + b, k), (0, 1))


def normal(mean: float, deviation: float) -> Moments:
    return Moments.from_cumulants(lambda k: int(k == 2)) * deviation + mean


def _invert(transform: Callable[[Any], Any], x: float) -> float:
    """Talbot's inversion of a Laplace transform."""
    with mpmath.workdps(30):
        return float(mpmath.invertlaplace(transform, x, method="talbot"))


def gamma_sum(shapes: Sequence[float], scales: Sequence[float]) -> Law:
    def transform(s: Any) -> Any:
        return (1 - mpmath.fprod((1 + b * s) ** -a for a, b in zip(shapes, scales, strict=True))) / s

    moments = sum(map(gamma, shapes[1:], scales[1:]), gamma(shapes[0], scales[0]))
    return Law(f"sum of gammas, shapes {shapes}, scales {scales}", moments, lambda x: _invert(transform, x))


def quadratic_form(weights: Sequence[float]) -> Law:
    sf = gamma_sum([0.5] * len(weights), [2 * w for w in weights]).sf
    return Law(f"quadratic form {weights}", Moments.quadratic_form(weights), sf, weights)


def noncentral(dof: int, noncentrality: float) -> Law:
    moments = Moments.quadratic_form([1], dof, noncentrality)
    return Law(f"noncentral chi-square ({dof}, {noncentrality})", moments, stats.ncx2(dof, noncentrality).sf)


def durbin_watson(n: int) -> Law:
    """For n observations about their mean; the truth is Imhof's integral, on a line off the origin."""
    exact = [2 - 2 * sympy.cos(sympy.pi * j / n) for j in range(1, n)]
    weights = np.array(exact, float)
    step = 0.01
    u = np.arange(-30, 30, step)

    def sf(x: float) -> float:
        s = (0.6 + 0.2j * np.sinh(u)) / (2 * (weights.max() - x))
        generating = np.exp(-np.log(1 - 2 * np.outer(s, weights - x)).sum(axis=1) / 2)
        return float((generating * 0.2 * np.cosh(u) / (0.6 + 0.2j * np.sinh(u))).real.sum() * step / math.tau)

    return Law(f"Durbin-Watson, n = {n}", Moments.quadratic_ratio(exact), sf)


def wilks(dimension: int, error: int, hypothesis: int) -> Law:
    """A product of beta variables; the truth inverts the Laplace transform of its negative logarithm."""
    shapes, b = [(error - i) / 2 for i in range(dimension)], hypothesis / 2

    def transform(s: Any) -> Any:
        return mpmath.fprod(mpmath.rf(a, b) / mpmath.rf(a + s, b) for a in shapes) / s

    moments = math.prod(beta(a, b) for a in shapes)
    return Law(
        f"Wilks' lambda ({dimension}, {error}, {hypothesis})",
        moments,
        lambda x: _invert(transform, -math.log(x)),
    )


def uniform_sum(widths: Sequence[int]) -> Law:
    def sf(x: float) -> float:
        rest, n = sum(widths) - Fraction(x), len(widths)
        corners = product(*((0, width) for width in widths))
        volume = sum((-1) ** sum(map(bool, c)) * max(rest - sum(c), 0) ** n for c in corners)
        return float(volume / (math.factorial(n) * math.prod(widths)))

    return Law(f"sum of uniforms, widths {widths}", sum(beta(1, 1) * width for width in widths), sf)


def gamma_product(shape: float, other: tuple[float, ...]) -> Law:
    """A gamma variable times a gamma (one parameter) or a beta (two), by conditioning on the latter."""
    name, law, moments = ("gamma", stats.gamma, gamma) if len(other) == 1 else ("beta", stats.beta, beta)

    def sf(x: float) -> float:
        def integrand(y: Any) -> Any:
            return special.gammaincc(shape, x / y) * law.pdf(y, *other)

        return float(integrate.tanhsinh(integrand, *law.support(*other), rtol=1e-14, minlevel=6).integral)

    return Law(
        f"gamma({shape}) times {name}({', '.join(map(str, other))})", gamma(shape) * moments(*other), sf
    )


def mixture(family: str, weights: Sequence[float], parameters: Sequence[tuple[float, float]]) -> Law:
    moments, law = {
        "normal": (normal, stats.norm),
        "beta": (beta, stats.beta),
        "gamma": (gamma, lambda shape, scale: stats.gamma(shape, scale=scale)),
    }[family]
    parts = [law(*p) for p in parameters]
    return Law(
        f"{family} mixture {weights} of {parameters}",
        Moments.mixture([moments(*p) for p in parameters], weights),
        lambda x: float(sum(w * part.sf(x) for w, part in zip(weights, parts, strict=True))),
    )


def triangular(mode: float) -> Law:
    c = sympy.Rational(str(mode))
    moments = Moments.from_raw(lambda k: 2 * (1 - c ** (k + 1)) / ((k + 1) * (k + 2) * (1 - c)), (0, 1))
    return Law(f"triangular, mode {mode}", moments, stats.triang(mode).sf)


def reported_laws() -> list[Law]:
    """The laws of the table. The search was developed on other parameters."""
    return [
        quadratic_form([0.5, 0.25, 0.15, 0.1]),
        quadratic_form([9, 4, 1, 1, 0.5, 0.2]),
        noncentral(3, 7),
        durbin_watson(12),
        durbin_watson(25),
        wilks(3, 14, 3),
        wilks(4, 25, 5),
        uniform_sum([1, 1, 1, 1, 1]),
        uniform_sum([1, 2, 4]),
        gamma_sum([1.5, 4], [3, 1]),
        gamma_sum([2, 0.5, 3], [1, 2, 0.6]),
        gamma_product(3, (2.5, 3.5)),
        gamma_product(4, (7,)),
        mixture("normal", [0.65, 0.35], [(0, 1), (2.5, 0.8)]),
        mixture("beta", [0.4, 0.6], [(2.5, 9), (6, 3.5)]),
        mixture("gamma", [0.7, 0.3], [(2.5, 1), (10, 0.8)]),
        triangular(0.35),
    ]
