"""Read the lists, functions and parameters that users give."""

import math
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact
from symlogdens.limits import MAX_MOMENT_ORDER
from symlogdens.moments.rounding import Entry, rationalise, read_entries, read_entry
from symlogdens.moments.rules import Lookup

# A function's first values show whether it computes in floats.
_PROBED = 4


class Given(NamedTuple):
    """A sequence from order 1, how many entries it has, and whether any was rounded."""

    lookup: Lookup
    length: float
    is_rounded: bool


def read_given(values: Any) -> Given:
    """Read a list or a function of the order. The sequence ends before its first infinite entry."""
    if isinstance(values, list):
        if not 1 <= len(values) <= MAX_MOMENT_ORDER:
            raise SymlogdensError(f"{len(values)} moments are given; give from 1 to {MAX_MOMENT_ORDER}.")
        finite = next((i for i, value in enumerate(values) if to_exact(value).is_infinite), len(values))
        return list_entries(read_entries(values[:finite]), len(values))
    if not callable(values) or isinstance(values, sympy.Symbol):
        raise SymlogdensError(
            f"The moments are {values!r}; give a list from order 1, or a function of the order."
        )
    entry = cache(lambda order: _call(values, order))
    is_rounded = False
    for order in range(1, _PROBED + 1):
        if (found := entry(order)) is None:
            break
        is_rounded |= bool(found.error)
    return Given(lambda k, twin: (found := entry(k)) and found.moved(k, twin), math.inf, is_rounded)


def list_entries(entries: list[Entry], count: int) -> Given:
    """The sequence of some entries."""
    return Given(
        lambda k, twin: entries[k - 1].moved(k, twin) if k <= len(entries) else None,
        count,
        any(entry.error for entry in entries),
    )


def _call(function: Callable[[int], Any], order: int) -> Entry | None:
    try:
        value = function(order)
    except (ZeroDivisionError, OverflowError):
        return None
    is_missing = value is None or value != value or value is sympy.nan or value is sympy.zoo
    return None if is_missing or to_exact(value).is_infinite else read_entry(value)


def read_parameter(value: Any, name: str) -> sympy.Expr:
    """Read a finite number or a symbol. Unlike a moment, a float parameter is taken as exact."""
    number = rationalise(to_exact(value))
    if number.is_infinite:
        raise SymlogdensError(f"{name} is {value!r}; give a finite number.")
    return number


def read_parameters(
    values: Any, name: str, count: int | None = None, least: int | None = None
) -> list[sympy.Expr]:
    """Read a list of parameters, where one number stands for `count` equal ones."""
    listed = (
        values if isinstance(values, Iterable) and not isinstance(values, str) else [values] * (count or 1)
    )
    numbers = [read_parameter(value, f"An entry of {name}") for value in listed]
    if not numbers or len(numbers) != (count or len(numbers)):
        raise SymlogdensError(f"{name} has {len(numbers)} entries; give {count or 'one or more'}.")
    if least is not None and any((number - least).is_negative for number in numbers):
        raise SymlogdensError(f"{name} is {values!r}; give numbers from {least} up.")
    return numbers
