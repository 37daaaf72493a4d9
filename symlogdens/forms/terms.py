"""The terms of a log-density whose derivative is rational.

Each formula is written once, in `value`. The same lines give floats, high-precision numbers or a SymPy
expression, according to the `Arithmetic` that they are handed.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Number
from symlogdens.limits import MAX_DEGREE, whole_number

# Given a point p, returns x - p.
Minus = Callable[[Any], Any]


class Arithmetic(NamedTuple):
    """The functions that the terms are made of, for one type of number."""

    log_abs: Callable[[Any], Any]
    log1p_square: Callable[[Any], Any]
    atan: Callable[[Any], Any]
    series: Callable[[Any, Any], Any]  # (c, z) -> c[0] z + c[1] z^2 + ...
    over: Callable[[Any, Any], Any]  # (difference, scale) -> difference / scale


@dataclass(frozen=True)
class Term:
    """One summand of a log-density."""

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        """The term at x."""
        raise NotImplementedError

    def numbers(self) -> list[Number]:
        """Every real number in the term."""
        found: list[Number] = []
        self.convert(lambda number: found.append(number) or number)  # type: ignore[func-returns-value]
        return found

    def convert(self, change: Callable[[Any], Any]) -> Self:
        """The same term with `change` applied to each of its real numbers."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, value in values.items():
            if name != "order":
                values[name] = tuple(map(change, value)) if isinstance(value, tuple) else change(value)
        return type(self)(**values)


@dataclass(frozen=True)
class Polynomial(Term):
    """c₁ z + c₂ z² + ..., where z = (x − centre) / scale."""

    coefficients: tuple[Number, ...]
    centre: Number = 0
    scale: Number = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "coefficients", tuple(self.coefficients))
        _check_positive(self.scale, "scale")

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        return use.series(self.coefficients, use.over(minus(self.centre), self.scale))


@dataclass(frozen=True)
class Power(Term):
    """exponent · log|x − root|."""

    root: Number
    exponent: Number

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        return self.exponent * use.log_abs(minus(self.root))


@dataclass(frozen=True)
class Pole(Term):
    """coefficient / (x − root)^order."""

    root: Number
    order: int
    coefficient: Number

    def __post_init__(self) -> None:
        whole_number(self.order, "The order of a pole", 1, MAX_DEGREE)

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        return self.coefficient / minus(self.root) ** self.order


@dataclass(frozen=True)
class Pair(Term):
    """exponent · log(1 + t²) + angle · atan t, where t = (x − centre) / width: two complex roots."""

    centre: Number
    width: Number
    exponent: Number
    angle: Number

    def __post_init__(self) -> None:
        _check_positive(self.width, "width")

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        t = use.over(minus(self.centre), self.width)
        total = self.exponent * use.log1p_square(t) if self.exponent else 0
        return total + self.angle * use.atan(t) if self.angle else total


@dataclass(frozen=True)
class PairPole(Term):
    """(constant + slope · t) / (1 + t²)^order, where t = (x − centre) / width: repeated complex roots."""

    centre: Number
    width: Number
    order: int
    constant: Number
    slope: Number

    def __post_init__(self) -> None:
        whole_number(self.order, "The order of a pole", 1, MAX_DEGREE)
        _check_positive(self.width, "width")

    def value(self, minus: Minus, use: Arithmetic) -> Any:
        t = use.over(minus(self.centre), self.width)
        return (self.constant + self.slope * t) / (1 + t * t) ** self.order


def _check_positive(number: Any, name: str) -> None:
    if not getattr(number, "free_symbols", None) and not number > 0:
        raise SymlogdensError(f"A term has the {name} {number}; it must be positive.")
