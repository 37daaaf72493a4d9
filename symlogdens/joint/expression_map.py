"""Monsalve's general map: y_k = psi_k(y_1, ..., y_(k-1), x_k), for expressions that increase with x_k."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array
from symlogdens.joint.formula import Sheet
from symlogdens.joint.triangular import TriangularMap

_FAR = 1e100
_SIGN = np.int64(2**63 - 1)


def step_symbols(letter: str, dim: int) -> list[sympy.Symbol]:
    """The symbols x_1, x_2, ... or y_1, y_2, ... in which the steps are written."""
    return [sympy.Symbol(f"{letter}_{k + 1}", real=True) for k in range(dim)]


@dataclass(frozen=True, eq=False)
class ExpressionMap(TriangularMap):
    """Step k is an expression in x_1 to x_k and y_1 to y_(k-1). `domain` has one interval for each column."""

    steps: tuple[sympy.Expr, ...]
    domain: tuple[tuple[float, float], ...]

    def __post_init__(self) -> None:
        x, y = step_symbols("x", self.dim), step_symbols("y", self.dim)
        triangular = all(step.free_symbols <= {*x[: k + 1], *y[:k]} for k, step in enumerate(self.steps))
        if not triangular or [lower < upper for lower, upper in self.domain] != [True] * self.dim:
            raise SymlogdensError(
                "A map needs steps in the earlier variables, and an interval for each column."
            )

    def __getstate__(self) -> dict[str, Any]:
        return {"steps": self.steps, "domain": self.domain}

    @property
    def order(self) -> tuple[int, ...]:
        return tuple(range(len(self.steps)))

    @cached_property
    def _slopes(self) -> list[sympy.Expr]:
        """The derivative of each step by its own column, without the deltas that a sign function leaves."""
        slopes = map(sympy.diff, self.steps, step_symbols("x", self.dim))
        return [slope.replace(sympy.DiracDelta, lambda *_: sympy.S.Zero) for slope in slopes]

    @cached_property
    def _functions(self) -> list[list[Callable[..., Any]]]:
        """For each step, it and its slope as functions of x_1 to x_k and y_1 to y_(k-1)."""
        x, y = step_symbols("x", self.dim), step_symbols("y", self.dim)
        return [
            [sympy.lambdify([*x[: k + 1], *y[:k]], expr, ["scipy", "numpy"]) for expr in pair]
            for k, pair in enumerate(zip(self.steps, self._slopes, strict=True))
        ]

    def _given(self, k: int, earlier: Array) -> list[Callable[[Array], Array]]:
        """Step k and its slope as functions of its own column alone."""
        x = [earlier[..., i] for i in range(k)]
        y: list[Array] = []
        for i in range(k):
            y.append(self._functions[i][0](*x[: i + 1], *y))

        def bind(function: Callable[..., Any]) -> Callable[[Array], Array]:
            return lambda value: (
                function(*x, value, *y) + np.zeros(np.broadcast_shapes(earlier.shape[:-1], value.shape))
            )

        return [*map(bind, self._functions[k])]

    def step(self, k: int, earlier: Array, value: Array) -> tuple[Array, Array]:
        """Past the domain y_k stays at its limit, which need not be infinite."""
        (function, slope), (lower, upper) = self._given(k, earlier), self.domain[k]
        mapped = function(value.clip(lower, upper))
        if np.isnan(mapped).any():
            nudged = value.clip(max(np.nextafter(lower, upper), -_FAR), min(np.nextafter(upper, lower), _FAR))
            mapped = np.where(np.isnan(mapped), function(nudged), mapped)
            mapped = np.where(np.isnan(mapped) & np.isinf(value), value, mapped)
        return mapped, np.where((value >= lower) & (value <= upper), np.log(slope(value)), -np.inf)

    def invert_step(self, k: int, earlier: Array, mapped: Array) -> Array:
        """By bisection of the floats in their order. A value out of reach gives the domain's end."""
        function = self._given(k, earlier)[0]
        shape = np.broadcast_shapes(earlier.shape[:-1], mapped.shape)
        low, high = (np.full(shape, _reorder(np.float64(end).view(np.int64))) for end in self.domain[k])
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            x = _reorder(middle).view(np.float64)
            values = function(x)
            below = np.where(np.isnan(values), x < 0, values < mapped)
            low, high = np.where(below, middle, low), np.where(below, high, middle)
        (lower, upper), x = self.domain[k], _reorder(high).view(np.float64)
        least, most = (self.step(k, earlier, np.array(end))[0] for end in (lower, upper))
        return np.where(mapped <= least, lower, np.where(mapped >= most, upper, x))

    def write(self, sheet: Sheet, columns: Sequence[sympy.Expr]) -> tuple[list[sympy.Symbol], sympy.Expr]:
        known, mapped = dict(zip(step_symbols("x", self.dim), columns, strict=True)), []
        for k, y in enumerate(step_symbols("y", self.dim)):
            sheet.require(columns[k], *self.domain[k])
            known[y] = sheet.define("y", k + 1, self.steps[k].xreplace(known))
            mapped.append(known[y])
        return mapped, sympy.Mul(*self._slopes).xreplace(known)


def _reorder(bits: Any) -> Any:
    """Between the bits of floats and whole numbers in the same order; it is its own inverse."""
    return bits ^ ((bits >> 63) & _SIGN)
