"""The interfaces of the one joint model.

A joint density is a mixture of components. A component is an invertible map y = T(x), one density g_k for
each mapped variable, and an optional adjustment A:

    f(x) = g_1(y_1) ... g_d(y_d) A(y) |det T'(x)| / mass.

Maps and adjustments are frozen dataclasses. Their numeric methods are called with NumPy's warnings silenced.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from symlogdens.forms.form import Array

if TYPE_CHECKING:
    import sympy

    from symlogdens.density.density import Density
    from symlogdens.joint.formula import Sheet

Interval = tuple[float, float]
LINE = (-np.inf, np.inf)


class Coordinates(ABC):
    """An invertible map from the columns x to the mapped variables y, as the numeric engine sees it."""

    @property
    @abstractmethod
    def dim(self) -> int:
        """The number of columns."""

    @abstractmethod
    def forward(self, x: Array) -> tuple[Array, Array]:
        """Return y, shape (n, dim), and log |det T'(x)|, shape (n,), which is -inf or NaN off the domain."""

    @abstractmethod
    def inverse(self, y: Array) -> Array:
        """Return the points x, shape (n, dim), that are mapped to y."""

    @abstractmethod
    def carrier(self, column: int) -> int:
        """The index of the mapped variable with which `column` increases while the others stand still."""

    @abstractmethod
    def solve(self, y: Array, column: int, value: Array) -> tuple[Array, Array]:
        """Return the carrier at which `column` equals `value`, and the log of its derivative by `value`.

        The other mapped variables are read from y, shape (..., dim), which broadcasts against `value`.
        """

    @abstractmethod
    def section(self, first: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
        """For two columns: the interval of y_2 on which lower <= x <= upper, at y_1 = `first`.

        `first` has shape (n, m) and lies within `span`; the corners have shape (n, 2) and may be infinite.
        """

    @abstractmethod
    def span(self, lower: Array, upper: Array) -> Array:
        """For two columns: the sorted values of y_1, shape (n, k), at a box's ends and corners."""


class Map(Coordinates):
    """Coordinates with a formula. Their image holds the factors' supports, unless there are bounds."""

    @abstractmethod
    def fix(self, values: dict[int, float]) -> Coordinates:
        """The map from the other columns, in their order, to their carriers, in theirs."""

    @abstractmethod
    def write(self, sheet: Sheet, columns: Sequence[sympy.Expr]) -> tuple[list[sympy.Symbol], sympy.Expr]:
        """Define the mapped variables on the sheet; return their symbols and |det T'(x)|.

        In a conditional density some of the `columns` are numbers.
        """


class Weighting(ABC):
    """A factor A(y) on the product of the mapped variables' densities. It need not be normalised."""

    @abstractmethod
    def values(self, y: Array) -> Array:
        """A at the points y, shape (n, dim); the result has shape (n,)."""

    def on_grid(self, axes: Sequence[Array]) -> Array:
        """A on the tensor grid of one axis for each mapped variable. Override it where that is cheaper."""
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
        return self.values(points.reshape(-1, len(axes))).reshape(points.shape[:-1])

    def integral(self, factors: Sequence[Density]) -> float | None:
        """The mean of A under the factors, where there is a better way to it than the engine's."""
        return None


class Adjustment(Weighting):
    """A weighting with a formula."""

    @abstractmethod
    def write(self, sheet: Sheet, mapped: Sequence[sympy.Symbol]) -> sympy.Expr:
        """Define any helper coordinates on the sheet, and return A in them and the mapped variables."""
