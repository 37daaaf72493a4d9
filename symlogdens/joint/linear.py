"""The linear map of both papers: symmetric whitening, or Gram-Schmidt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, to_sympy
from symlogdens.joint.formula import Sheet
from symlogdens.joint.parts import Coordinates, Map


@dataclass(frozen=True, eq=False)
class LinearMap(Map):
    """y = matrix @ (x - centre), where the matrix is positive definite or unit triangular."""

    matrix: Array
    centre: Array

    def __post_init__(self) -> None:
        if self.centre.ndim != 1 or self.matrix.shape != (self.dim, self.dim):
            raise SymlogdensError("A linear map needs a square matrix and one centre for each column.")
        finite = np.isfinite(self.matrix).all() and np.isfinite(self.centre).all()
        if not (finite and np.linalg.slogdet(self.matrix).sign > 0 and (np.diag(self._inverse) > 0).all()):
            raise SymlogdensError("The matrix of a linear map must be positive definite or unit triangular.")

    @property
    def dim(self) -> int:
        return len(self.centre)

    @cached_property
    def _inverse(self) -> Array:
        inverse = np.asarray(np.linalg.inv(self.matrix), dtype=float)
        # Rounding must not fill the zeros of a triangular matrix: they decide which columns are bounded.
        return inverse if np.triu(self.matrix, 1).any() else np.tril(inverse)

    def forward(self, x: Array) -> tuple[Array, Array]:
        return (x - self.centre) @ self.matrix.T, np.full(len(x), np.linalg.slogdet(self.matrix).logabsdet)

    def inverse(self, y: Array) -> Array:
        return self.centre + _apply(self._inverse, y)

    def keeps(self, column: int) -> bool:
        """Whether the column is its own mapped variable."""
        return not self.centre[column] and np.array_equal(self.matrix[column], np.eye(self.dim)[column])

    def carrier(self, column: int) -> int:
        return column

    def solve(self, y: Array, column: int, value: Array) -> tuple[Array, Array]:
        row = self._inverse[column]
        others = np.delete(y, column, axis=-1) @ np.delete(row, column)
        return (value - self.centre[column] - others) / row[column], -np.log(row[column])

    def section(self, first: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
        low, high = np.full_like(first, -np.inf), np.full_like(first, np.inf)
        for i, (along, across) in enumerate(self._inverse):
            if across:
                start, stop = (
                    (end[:, [i]] - self.centre[i] - along * first) / across for end in (lower, upper)
                )
                low, high = (
                    np.maximum(low, np.minimum(start, stop)),
                    np.minimum(high, np.maximum(start, stop)),
                )
        return low, high

    def span(self, lower: Array, upper: Array) -> Array:
        corners = np.where([[0, 0], [0, 1], [1, 0], [1, 1]], upper[:, None], lower[:, None])
        first = _apply(self.matrix, corners - self.centre)[..., 0]
        return np.sort(np.where(np.isnan(first), np.inf, first), axis=1)

    def fix(self, values: dict[int, float]) -> Coordinates:
        fixed, free = list(values), [i for i in range(self.dim) if i not in values]
        block = self.matrix[np.ix_(free, free)]
        shift = self.matrix[np.ix_(free, fixed)] @ (list(values.values()) - self.centre[fixed])
        return LinearMap(block, self.centre[free] - np.linalg.solve(block, shift))

    def write(self, sheet: Sheet, columns: Sequence[sympy.Expr]) -> tuple[list[sympy.Symbol], sympy.Expr]:
        centred = [
            sheet.define("z", i + 1, column - to_sympy(centre)) if centre else column
            for i, (column, centre) in enumerate(zip(columns, self.centre, strict=True))
        ]
        sums = (
            sympy.Add(*(to_sympy(a) * z for a, z in zip(row, centred, strict=True))) for row in self.matrix
        )
        mapped = [sheet.define("y", k + 1, total) for k, total in enumerate(sums)]
        triangular = not np.triu(self.matrix, 1).any()
        return mapped, to_sympy(np.diag(self.matrix).prod() if triangular else np.linalg.det(self.matrix))


def _apply(matrix: Array, points: Array) -> Array:
    """matrix @ point for each point, where zero times infinity is zero."""
    if np.isfinite(points).all():
        return points @ matrix.T
    return np.where(matrix != 0, matrix * points[..., None, :], 0.0).sum(axis=-1)
