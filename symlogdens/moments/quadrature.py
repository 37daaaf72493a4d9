"""Integrals of x^k f(x) in high precision, all orders from one set of evaluations of f."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import gmpy2
import mpmath
import numpy as np
import sympy

from symlogdens.errors import SymlogdensError

DIGITS = 40
_WORKING = 120
_FINEST = 8
# The double-exponential rule comes within exp(−230) of a finite end, and as far toward an infinite one.
_REACH = 5.0


def integrate_powers(
    pieces: Sequence[tuple[sympy.Expr, sympy.Expr, sympy.Expr]], x: sympy.Symbol
) -> Callable[[int], sympy.Expr | None]:
    """k -> ∫ x^k f over the pieces (f, start, stop), or None where a tail makes it infinite."""
    spans, limit = [], mpmath.inf
    with mpmath.workdps(_WORKING):
        for formula, start, stop in pieces:
            function = _as_function(formula, x)
            a, b = (mpmath.mpf(end.evalf(_WORKING) if end.is_finite else float(end)) for end in (start, stop))
            limit = min([limit, *(_tail_index(function, end) for end in (a, b) if mpmath.isinf(end))])
            peak, width = _find_peak(function, a, b)
            spans += [(function, *span, width) for span in pairwise(sorted({a, peak, b}))]

    @cache
    def rule(level: int) -> tuple[Any, ...]:
        """The nodes that this level adds, and their weights times f."""
        with mpmath.workdps(_WORKING):
            pairs = [
                (node, weight * span[0](node)) for span in spans for node, weight in _nodes(*span[1:], level)
            ]
        if any(value < 0 for _, value in pairs):
            where = next(node for node, value in pairs if value < 0)
            raise SymlogdensError(f"The density is negative at {float(where):.6g}; declare its support.")
        return tuple(
            np.array([gmpy2.mpfr(mpmath.nstr(v, _WORKING), 400) for v in part])
            for part in zip(*pairs, strict=True)
        )

    @cache
    def integral(order: int) -> sympy.Expr | None:
        if order + 1 >= limit - 1e-9:
            return None
        total = size = 0
        with gmpy2.context(precision=400):
            for level in range(_FINEST + 1):
                nodes, weights = rule(level)
                values, before = weights * nodes**order, total
                total, size = total / 2 + values.sum(), size / 2 + abs(values).sum()
                if level > 2 and abs(total - before) < size / 10 ** (DIGITS - 5):
                    return (
                        sympy.Float(str(total), DIGITS + 10)
                        if abs(total) > size / 10**DIGITS
                        else sympy.S.Zero
                    )
        raise SymlogdensError(
            f"The integral for the moment of order {order} does not settle; check the density and its "
            "support, or give the moments with Moments.from_raw."
        )

    return integral


def _bounded_exp(power: Any) -> Any:
    """mpmath would try to write down exp(exp(10¹⁰⁰))."""
    return mpmath.exp(power) if abs(power) < 1e12 else mpmath.inf if power.real > 0 else mpmath.mpf(0)


def _as_function(formula: sympy.Expr, x: sympy.Symbol) -> Callable[[Any], Any]:
    evaluate = sympy.lambdify(x, formula, [{"exp": _bounded_exp}, "mpmath"])

    def function(point: Any) -> Any:
        try:
            value = mpmath.mpmathify(evaluate(point))
        except (ZeroDivisionError, OverflowError):
            return mpmath.mpf(0)
        if value.imag:
            raise SymlogdensError(f"The density is not real at {float(point):.6g}; declare its support.")
        return value.real if mpmath.isfinite(value) else mpmath.mpf(0)

    return function


def _tail_index(function: Callable[[Any], Any], end: Any) -> Any:
    """The p of a tail like |x|^(−p); infinite if the slope in logarithms keeps growing."""
    slopes = []
    for far in (1e4, 1e40, 1e80):
        near, farther = (abs(function(mpmath.sign(end) * far * step)) for step in (1, 2))
        slopes.append(mpmath.log(near / farther, 2) if near and farther else mpmath.inf)
        if slopes[-1] > 1e9:
            return mpmath.inf
    return slopes[-1] if slopes[-1] < slopes[-2] + 1e-3 or slopes[-1] <= 0 else mpmath.inf


def _find_peak(function: Callable[[Any], Any], a: Any, b: Any) -> tuple[Any, Any]:
    """Where the density is highest, short of its ends, and how far it takes to halve."""
    if mpmath.isfinite(b - a):
        points = mpmath.linspace(a, b, 41)[1:-1]
    else:
        origin = a if mpmath.isfinite(a) else b if mpmath.isfinite(b) else 0
        offsets = sorted(side * mpmath.mpf(2) ** k for side in (-1, 1) for k in range(-40, 41))
        points = [point for offset in offsets if a < (point := origin + offset) < b]
    for _ in range(20):
        best = max(range(len(points)), key=lambda i: function(points[i]))
        peak = points[best]
        if best in (0, len(points) - 1):
            break
        points = mpmath.linspace(points[best - 1], points[best + 1], 9)
    is_at_end = best in (0, len(points) - 1) and mpmath.isinf(b - a)
    if is_at_end:
        peak = max(points, key=lambda point: function(point) * abs(point - origin))
    steps = (mpmath.mpf(2) ** k for k in range(-40, 41))
    side = 1 if mpmath.isinf(b) else -1
    return peak, next(
        (s for s in steps if not a < peak + side * s < b or function(peak + side * s) < function(peak) / 2), 1
    )


def _nodes(a: Any, b: Any, width: Any, level: int) -> list[tuple[Any, Any]]:
    """The tanh-sinh or exp-sinh nodes and weights at step 2^−level that coarser levels do not have."""
    step, count, found = mpmath.mpf(2) ** -level, int(_REACH * 2**level), []
    for k in range(-count, count + 1):
        if k % 2 or not level:
            ratio = mpmath.exp(mpmath.pi * mpmath.sinh(k * step))
            slope = step * mpmath.pi * mpmath.cosh(k * step) * ratio
            if mpmath.isfinite(b - a):
                found.append((a + (b - a) * ratio / (1 + ratio), (b - a) * slope / (1 + ratio) ** 2))
            else:
                found.append((a + width * ratio if mpmath.isinf(b) else b - width * ratio, width * slope))
    return found
