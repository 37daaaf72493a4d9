"""Rules that give the next raw moment of a law from what is known of it.

A rule takes the moments found so far, of orders 0 to k − 1, and the number of a twin (see `rounding`).
It returns E[X^k], or None if that moment is not given or does not exist.
"""

from collections.abc import Callable, Sequence
from functools import cache
from math import comb, factorial
from typing import Any

import sympy

Rule = Callable[[Sequence[sympy.Expr], int], sympy.Expr | None]
# (order, twin) -> the moment or cumulant of that order, or None.
Lookup = Callable[[int, int], Any]

# Irrational numbers whose exact form has grown unwieldy go on as floats of this many digits.
WORKING_DIGITS = 1000
_LONGEST_SUM = 12


def tidy(value: sympy.Expr) -> sympy.Expr:
    """Bring a moment to a form that does not grow from one order to the next."""
    if value.is_Number:
        return value
    if value.free_symbols:
        return sympy.factor(sympy.expand_func(value))
    value = sympy.expand(value)
    return value.evalf(WORKING_DIGITS) if len(sympy.Add.make_args(value)) > _LONGEST_SUM else value


def by_order(lookup: Lookup) -> Rule:
    """The rule for moments that do not depend on the lower ones."""
    return lambda known, twin: lookup(len(known), twin)


def from_cumulants(cumulant: Lookup) -> Rule:
    """m_k = Σ C(k − 1, j − 1) κ_j m_(k − j)."""

    def rule(known: Sequence[sympy.Expr], twin: int) -> sympy.Expr | None:
        k = len(known)
        if cumulant(k, twin) is None:
            return None
        return sympy.Add(*(comb(k - 1, j - 1) * cumulant(j, twin) * known[k - j] for j in range(1, k + 1)))

    return rule


def cumulants_of(moment: Lookup) -> Lookup:
    """The inverse of `from_cumulants`."""

    @cache
    def cumulant(k: int, twin: int) -> Any:
        if moment(k, twin) is None:
            return None
        lower = (comb(k - 1, j - 1) * cumulant(j, twin) * moment(k - j, twin) for j in range(1, k))
        return tidy(moment(k, twin) - sympy.Add(*lower))

    return cumulant


def sum_of(first: Lookup, second: Lookup) -> Lookup:
    """E[(X + Y)^k] for independent X and Y."""

    def moment(k: int, twin: int) -> sympy.Expr | None:
        if first(k, twin) is None or second(k, twin) is None:
            return None
        return sympy.Add(*(comb(k, j) * first(j, twin) * second(k - j, twin) for j in range(k + 1)))

    return moment


def from_central(given: Lookup) -> Lookup:
    """Raw moments from the mean, given as order 1, and the central moments."""
    return sum_of(
        lambda k, twin: given(1, twin) ** k,
        lambda k, twin: given(k, twin) if k > 1 else sympy.Integer(1 - k),
    )


def combine(function: Callable[..., sympy.Expr], *parts: Lookup) -> Lookup:
    """A function of several sequences, order by order, as far as all of them go."""

    def value(k: int, twin: int) -> sympy.Expr | None:
        values = [part(k, twin) for part in parts]
        return None if any(entry is None for entry in values) else function(*values)

    return value


def quadratic_cumulants(components: Sequence[tuple[sympy.Expr, sympy.Expr, sympy.Expr]]) -> Lookup:
    """κ_k = 2^(k − 1) (k − 1)! Σ w^k (dof + k·noncentrality), for (w, dof, noncentrality) in `components`."""

    @cache
    def cumulant(k: int, twin: int) -> sympy.Expr:
        return 2 ** (k - 1) * factorial(k - 1) * sympy.Add(*(w**k * (n + k * c) for w, n, c in components))

    return cumulant
