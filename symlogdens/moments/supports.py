"""The supports of sums, products and mixtures. Where a symbol's sign is open, an end is left infinite."""

from collections.abc import Sequence

import sympy

Support = tuple[sympy.Expr, sympy.Expr]


def add(first: Support, second: Support) -> Support:
    """The range of x + y."""
    lower = -sympy.oo if -sympy.oo in (first[0], second[0]) else first[0] + second[0]
    upper = sympy.oo if sympy.oo in (first[1], second[1]) else first[1] + second[1]
    return lower, upper


def multiply(first: Support, second: Support) -> Support:
    """The range of x·y."""
    return span([sympy.S.Zero if 0 in (x, y) else x * y for x in first for y in second])


def power(support: Support, exponent: int) -> Support:
    """The range of x^exponent, for a whole exponent from 1 up."""
    lower, upper = support
    is_monotone = exponent % 2 or lower.is_extended_nonnegative or upper.is_extended_nonpositive
    return span([lower**exponent, upper**exponent, *([] if is_monotone else [sympy.S.Zero])])


def span(points: Sequence[sympy.Expr]) -> Support:
    """The least interval that holds the points."""
    if all(point.is_number for point in points):
        return min(points, key=lambda p: p.evalf(50)), max(points, key=lambda p: p.evalf(50))

    def extreme(side: int) -> sympy.Expr:
        beyond = (
            p for p in points if all(p == q or (side * (p - q)).is_extended_nonnegative for q in points)
        )
        return next(beyond, side * sympy.oo)

    return extreme(-1), extreme(1)
