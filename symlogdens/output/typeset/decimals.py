"""Decimal rounding of exact and floating-point numbers."""

import decimal
from decimal import Decimal
from typing import Any

import sympy

MOST_DIGITS = 60
CONTEXT = decimal.Context(prec=400, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)


def to_decimal(value: Any) -> Decimal:
    """A number with all the digits that could be printed."""
    if not isinstance(value, sympy.Basic) or value.is_infinite:
        return Decimal(repr(float(value)))
    return Decimal(str(value if value.is_Float else value.evalf(MOST_DIGITS + 20)))


def round_digits(value: Decimal, digits: int, reach: Decimal | None = None) -> Decimal:
    """Round to significant digits: of the value, or of `reach` if that is smaller, as befits a position."""
    if not value or value.is_infinite():
        return value
    leading = min(value.adjusted(), reach.adjusted()) if reach else value.adjusted()
    return value.quantize(Decimal((0, (1,), leading - digits + 1)), context=CONTEXT)


def round_within(value: Decimal, tolerance: float | Decimal, least: int = 1) -> Decimal:
    """The shortest decimal, of at least `least` digits, that is within `tolerance` of the value."""
    if value.is_infinite():
        return value
    options = (round_digits(value, digits) for digits in range(least, MOST_DIGITS))
    return next((o for o in options if CONTEXT.subtract(o, value).copy_abs() <= tolerance), value)
