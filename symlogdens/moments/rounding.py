"""How many digits a list of moments carries, and copies of it moved by that rounding.

The copies ("twins") go through every later computation beside the moments themselves. How far their
results scatter is the uncertainty of that computation, whatever its conditioning.
"""

import random
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import sympy

from symlogdens.exact import to_exact

TWINS = 3
_FLOAT_BITS = 53
# A list of numbers as short as 0.5 and 1.2 is meant exactly.
_SHORTEST_ROUNDED = 3


class Entry(NamedTuple):
    """A given number, made rational if it was a float, and how far the truth may lie from it."""

    value: sympy.Expr
    error: sympy.Expr

    def moved(self, order: int, twin: int) -> sympy.Expr:
        """The value in a twin, with a sign that depends on the order and twin alone. Twin 0 is unmoved."""
        if not twin or not self.error:
            return self.value
        draw = random.Random(order * (TWINS + 1) + twin)
        return self.value + self.error * sympy.Rational(draw.choice((-1, 1)) * draw.randint(4, 8), 8)


def rationalise(expression: sympy.Expr) -> sympy.Expr:
    """Replace each float by the shortest decimal that rounds to it."""
    return expression.xreplace(
        {f: sympy.Rational(*_decimal(f).as_integer_ratio()) for f in floats(expression)}
    )


def floats(expression: sympy.Expr) -> set[sympy.Float]:
    """The floats in an expression."""
    return expression.atoms(sympy.Float)


def read_entry(given: Any) -> Entry:
    """Read one computed number: a float is good to a few units in its last place."""
    value = to_exact(given)
    if not floats(value) or not value.is_number:
        return Entry(rationalise(value), sympy.S.Zero)
    bits = min(number._prec for number in floats(value))
    # A float32 or a short SymPy Float says how many bits it has.
    bits = {2: 11, 4: 24}.get(getattr(given, "itemsize", 0), bits)
    exact = rationalise(value)
    return Entry(exact, abs(exact) * sympy.Rational(8 if bits <= _FLOAT_BITS else 128, 2**bits))


def read_entries(given: Sequence[Any]) -> list[Entry]:
    """Read a list. Its decimals are taken as rounded to the digits, and the places, of the longest.

    >>> [float(entry.error) for entry in read_entries(["0.5", "0.333333", "1/4"])]
    [5e-07, 5e-07, 0.0]
    """
    entries = [read_entry(value) for value in given]
    decimals = {i: d for i, value in enumerate(given) if (d := _typed(value))}
    lengths = {i: len(number.as_tuple().digits) for i, number in decimals.items()}
    places = {i: int(number.as_tuple().exponent) for i, number in decimals.items()}
    digits = max((lengths[i] for i in decimals if places[i] < 0), default=0)
    if digits < _SHORTEST_ROUNDED:
        return entries
    for i, number in decimals.items():
        if places[i] < 0 or lengths[i] >= digits - 1:
            place = max(number.adjusted() + 1 - max(digits, lengths[i]), min(places.values()))
            entries[i] = Entry(entries[i].value, max(entries[i].error, sympy.Integer(10) ** place / 2))
    return entries


def _typed(given: Any) -> Decimal | None:
    """The digits of a decimal as it was typed; None for whole numbers in text, fractions and symbols."""
    value = to_exact(given)
    if value.is_Float:
        return _decimal(value).normalize() if value._prec <= _FLOAT_BITS else None
    text = str(given).strip().replace("\N{MINUS SIGN}", "-")
    is_decimal = isinstance(given, str | Decimal) and value.is_finite and set(text) & set(".eE")
    return Decimal(text) if is_decimal else None


def _decimal(number: sympy.Float) -> Decimal:
    is_double = number._prec == _FLOAT_BITS and 1e-300 < abs(number) < 1e300
    return Decimal(repr(float(number)) if is_double else str(number))
