"""Moments from a moment generating function, by arithmetic on truncated Laurent series.

Differentiating an expression 24 times swells it past use, and fails at a removable singularity such as
that of (exp(t) − 1)/t. Series arithmetic costs the square of the order for each node of the expression.
"""

import math
from functools import cache, reduce
from typing import NamedTuple

import sympy
from sympy.functions.elementary.hyperbolic import HyperbolicFunction

from symlogdens.errors import SymlogdensError
from symlogdens.moments.rules import Lookup, tidy

_CHUNK = 8
_MOST_CANCELLED = 256


class Series(NamedTuple):
    """t^start (c₀ + c₁ t + ...), known as far as the list of coefficients goes."""

    start: int
    coefficients: list[sympy.Expr]

    @property
    def stop(self) -> int:
        return self.start + len(self.coefficients)

    def at(self, power: int) -> sympy.Expr:
        return self.coefficients[power - self.start] if power >= self.start else sympy.S.Zero


def mgf_moments(mgf: sympy.Expr, t: sympy.Symbol) -> Lookup:
    """E[X^k] = k! [t^k] mgf."""

    @cache
    def expand_past(order: int) -> Series:
        length = order + 1
        while (series := _expand(mgf, t, length)).stop <= order and length < order + _MOST_CANCELLED:
            length += _CHUNK
        if series.start != 0 or series.stop <= order or sympy.simplify(series.at(0)) != 1:
            raise SymlogdensError(f"{mgf} is not 1 at {t} = 0, so it is not a moment generating function.")
        return series

    if any(c.has(sympy.I) for c in expand_past(_CHUNK // 2).coefficients):
        raise SymlogdensError(f"{mgf} is complex; for a characteristic function, replace {t} by -I*{t}.")
    return lambda k, _: math.factorial(k) * expand_past(max(4, 2 ** (k - 1).bit_length())).at(k)


def _expand(node: sympy.Expr, t: sympy.Symbol, length: int) -> Series:
    zeros = [sympy.S.Zero] * (length - 1)
    if not node.has(t):
        return Series(0, [node, *zeros])
    if node == t:
        return Series(1, [sympy.S.One, *zeros])
    if node.is_Add or node.is_Mul:
        return reduce(_add if node.is_Add else _multiply, (_expand(part, t, length) for part in node.args))
    if node.is_Pow and not node.exp.has(t):
        base = _expand(node.base, t, length)
        if (base.start * node.exp).is_Integer and (base.start == 0 or node.exp.is_Integer):
            return _raise(base, node.exp)
    elif node.is_Pow:
        return _expand(sympy.exp(node.exp * sympy.log(node.base), evaluate=False), t, length)
    elif isinstance(node, HyperbolicFunction):
        return _expand(node.rewrite(sympy.exp), t, length)
    elif isinstance(node, sympy.exp) and (inner := _expand(node.exp, t, length)).start >= 0:
        return _exponentiate([inner.at(k) for k in range(inner.stop)])
    return _expand_by_sympy(node, t, length)


def _expand_by_sympy(node: sympy.Expr, t: sympy.Symbol, length: int) -> Series:
    refusal = SymlogdensError(
        f"{node} has no power series at {t} = 0 that can be found; give the moments with Moments.from_raw."
    )
    try:
        sides = [sympy.expand(node.series(t, 0, length, side).removeO()) for side in "+-"]
    except (NotImplementedError, ValueError, sympy.PoleError):
        raise refusal from None
    parts = [term.as_coeff_exponent(t) for term in sympy.Add.make_args(sides[0])]
    if sides[0] != sides[1] or any(c.has(t) or not power.is_Integer for c, power in parts):
        raise refusal
    start = int(min(power for _, power in parts))
    return _trim(start, [sympy.Add(*(c for c, power in parts if power == k)) for k in range(start, length)])


def _trim(start: int, coefficients: list[sympy.Expr]) -> Series:
    coefficients = list(map(tidy, coefficients))
    zeros = next((k for k, c in enumerate(coefficients) if c != 0), len(coefficients))
    return Series(start + zeros, coefficients[zeros:])


def _add(first: Series, second: Series) -> Series:
    start = min(first.start, second.start)
    return _trim(start, [first.at(k) + second.at(k) for k in range(start, min(first.stop, second.stop))])


def _multiply(first: Series, second: Series) -> Series:
    a, b = first.coefficients, second.coefficients
    products = [sympy.Add(*(a[j] * b[k - j] for j in range(k + 1))) for k in range(min(len(a), len(b)))]
    return _trim(first.start + second.start, products)


def _raise(base: Series, power: sympy.Expr) -> Series:
    """J. C. P. Miller's recurrence, from a·b' = power·a'·b for b = a^power."""
    a = base.coefficients
    b = [tidy(first**power) for first in a[:1]]
    for k in range(1, len(a)):
        b.append(
            tidy(sympy.Add(*((power * j - k + j) * a[j] * b[k - j] for j in range(1, k + 1))) / (k * a[0]))
        )
    return Series(int(base.start * power), b)


def _exponentiate(a: list[sympy.Expr]) -> Series:
    """From b' = a'·b for b = exp(a)."""
    b = [sympy.exp(first) for first in a[:1]]
    for k in range(1, len(a)):
        b.append(tidy(sympy.Add(*(j * a[j] * b[k - j] for j in range(1, k + 1))) / k))
    return Series(0, b)
