"""The polynomial adjustment of the log-density paper, and its positive part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import sympy
from numpy.polynomial.polynomial import polyvander

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, to_sympy
from symlogdens.joint.formula import Sheet
from symlogdens.joint.parts import Adjustment
from symlogdens.joint.quadrature import cut_cells

_CELLS = {3: 110, 4: 44}
_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class PolynomialAdjustment(Adjustment):
    """The sum of coefficients[i, j, ...] y_1^i y_2^j ..., of mean 1 under the factors. It can be negative."""

    coefficients: Array

    def __post_init__(self) -> None:
        shape = self.coefficients.shape
        if (
            not 2 <= len(shape) <= max(_CELLS)
            or len(set(shape)) != 1
            or not np.isfinite(self.coefficients).all()
        ):
            raise SymlogdensError("A polynomial adjustment needs a cube of finite numbers with 2 to 4 axes.")

    @property
    def degree(self) -> int:
        """The degree p in each variable."""
        return len(self.coefficients) - 1

    def values(self, y: Array) -> Array:
        return np.concatenate([self._evaluate(block) for block in np.array_split(y, 1 + len(y) // _BLOCK)])

    def _evaluate(self, y: Array) -> Array:
        sums = np.tensordot(self.coefficients, polyvander(y[:, 0], self.degree).T, (0, 0))
        for variable in np.ascontiguousarray(y.T[1:]):
            total = sums[-1]
            for lower in sums[-2::-1]:
                total *= variable
                total += lower
            sums = total
        return sums

    def on_grid(self, axes: Sequence[Array]) -> Array:
        values = self.coefficients
        for axis in axes:
            values = np.tensordot(values, polyvander(axis, self.degree), (0, 1))
        return values

    def integral(self, factors: Sequence[Density]) -> float:
        return 1.0

    def write(self, sheet: Sheet, mapped: Sequence[sympy.Symbol]) -> sympy.Expr:
        terms = (
            to_sympy(coefficient) * sympy.Mul(*map(pow, mapped, powers))
            for powers, coefficient in np.ndenumerate(self.coefficients)
        )
        return sympy.Add(*terms)


@dataclass(frozen=True, eq=False)
class PositivePart(Adjustment):
    """max(0, polynomial)."""

    polynomial: PolynomialAdjustment

    def values(self, y: Array) -> Array:
        return np.maximum(self.polynomial.values(y), 0.0)

    def on_grid(self, axes: Sequence[Array]) -> Array:
        return np.maximum(self.polynomial.on_grid(axes), 0.0)

    def integral(self, factors: Sequence[Density]) -> float | None:
        """For three or four variables, 1 plus the mean of the negative part by a tensor rule."""
        if len(factors) not in _CELLS:
            return None
        nodes, weights = zip(*(cut_cells(f, _CELLS[len(factors)]).rule() for f in factors), strict=True)
        total = 1.0
        for block in np.array_split(np.arange(nodes[0].size), 32):
            depths = np.fmax(-self.polynomial.on_grid([nodes[0][block], *nodes[1:]]), 0.0)
            total += float(reduce(np.dot, weights[:0:-1], depths) @ weights[0][block])
        return total

    def write(self, sheet: Sheet, mapped: Sequence[sympy.Symbol]) -> sympy.Expr:
        return sympy.Max(0, sheet.define("P", None, self.polynomial.write(sheet, mapped)))
