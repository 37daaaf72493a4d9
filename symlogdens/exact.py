"""Turn the numbers that users give into SymPy numbers, without evaluating any text."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_MOMENT_DIGITS

# The ends of a column as the user gives them: None leaves an end to the data.
Declared = tuple[float | None, float | None]

_INFINITIES = {"inf": sympy.oo, "infinity": sympy.oo, "oo": sympy.oo}


def to_exact(value: Any) -> sympy.Expr:
    """Convert a number. Floats stay floats; text such as ``"3/7"`` or ``"0.25"`` becomes a rational.

    >>> to_exact("3/7"), to_exact(Fraction(1, 4)), to_exact("-inf")
    (3/7, 1/4, -oo)
    """
    if isinstance(value, str | Decimal):
        return _parse(str(value))
    if isinstance(value, sympy.Expr):
        number = value
    elif isinstance(value, numbers.Rational) and not isinstance(value, bool):
        number = sympy.Rational(int(value.numerator), int(value.denominator))
    elif hasattr(value, "_mpf_"):
        number = sympy.Float(value, precision=max(mpmath.mp.prec, value._mpf_[3]))
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = sympy.Float(float(value))
    else:
        raise SymlogdensError(f"{value!r} is not a real number; give an int, a fraction or a float.")
    if number.has(sympy.nan, sympy.zoo) or (number.is_number and number.is_extended_real is False):
        raise SymlogdensError(f"{value!r} is not a real number; give an int, a fraction or a float.")
    return number


def _parse(text: str) -> sympy.Expr:
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if infinity := _INFINITIES.get(text.lower().lstrip("+-")):
        return -infinity if text.startswith("-") else infinity
    exponent = re.search(r"[eE][+-]?([\d_]+)$", text)
    try:
        too_long = len(text) > MAX_MOMENT_DIGITS or (exponent and int(exponent[1]) > MAX_MOMENT_DIGITS)
        fraction = None if too_long else Fraction(text)
    except (ValueError, ZeroDivisionError):
        raise SymlogdensError(f"{text!r} is not a number; write it like 3, 0.25, 1e-3 or 3/7.") from None
    if fraction is None:
        raise SymlogdensError(f"{text[:20]}... has more than {MAX_MOMENT_DIGITS} digits; round it.")
    return sympy.Rational(fraction.numerator, fraction.denominator)


def to_support(support: Any) -> tuple[sympy.Expr, sympy.Expr]:
    """Convert a pair of ends. None stands for an infinite end, or for the whole line."""
    if support is None:
        return -sympy.oo, sympy.oo
    if isinstance(support, str) or not hasattr(support, "__len__") or len(support) != 2:
        raise SymlogdensError(f"The support is {support!r}; give a pair (lower, upper), such as (0, 1).")
    lower = -sympy.oo if support[0] is None else to_exact(support[0])
    upper = sympy.oo if support[1] is None else to_exact(support[1])
    if lower == upper or (upper - lower).is_extended_positive is False:
        raise SymlogdensError(f"The support ({lower}, {upper}) is empty; give the lower end first.")
    return lower, upper
