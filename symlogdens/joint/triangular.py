"""Triangular maps: y_k depends on the first k columns of an order, and increases with the last of them."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from symlogdens.forms.form import Array
from symlogdens.joint.parts import Coordinates, Map


class Steps(Coordinates):
    """A map made of steps. Step k sends column `order[k]` to y_k, given the columns `order[:k]`.

    A subclass has the field or property `order`, and gives `step` and `invert_step`. In both,
    `earlier` has shape (..., k), holds the columns `order[:k]`, and its leading axes broadcast against the
    last argument.
    """

    if TYPE_CHECKING:

        @property
        def order(self) -> tuple[int, ...]: ...

    @abstractmethod
    def step(self, k: int, earlier: Array, value: Array) -> tuple[Array, Array]:
        """Return y_k and log dy_k/dvalue, or arrays that broadcast to them.

        At or below the column's lower bound, -inf included, y_k is -inf, and at or above its upper bound it
        is inf; the log-derivative is then not used.
        """

    @abstractmethod
    def invert_step(self, k: int, earlier: Array, mapped: Array) -> Array:
        """Return the value of column `order[k]` at which y_k equals `mapped`."""

    @property
    def dim(self) -> int:
        return len(self.order)

    def forward(self, x: Array) -> tuple[Array, Array]:
        ordered = x.T[list(self.order)].T
        y, log_jacobian = np.empty_like(ordered), np.zeros(len(x))
        for k in range(self.dim):
            y[:, k], log_slope = self.step(k, ordered[:, :k], ordered[:, k])
            log_jacobian += log_slope
        return y, log_jacobian

    def inverse(self, y: Array) -> Array:
        return self._leading_columns(y, self.dim)[..., np.argsort(self.order)]

    def _leading_columns(self, y: Array, count: int) -> Array:
        ordered = np.empty((*y.shape[:-1], count))
        for k in range(count):
            ordered[..., k] = self.invert_step(k, ordered[..., :k], y[..., k])
        return ordered

    def carrier(self, column: int) -> int:
        return self.order.index(column)

    def solve(self, y: Array, column: int, value: Array) -> tuple[Array, Array]:
        k = self.carrier(column)
        return self.step(k, self._leading_columns(y, k), value)

    def section(self, first: Array, lower: Array, upper: Array) -> tuple[Array, Array]:
        earlier = self._leading_columns(first[..., None], 1)
        low, high = (self.step(1, earlier, end[:, [self.order[1]]])[0] for end in (lower, upper))
        return low, high

    def span(self, lower: Array, upper: Array) -> Array:
        ends = np.stack([lower[:, self.order[0]], upper[:, self.order[0]]], axis=1)
        return self.step(0, np.empty((*ends.shape, 0)), ends)[0]


class TriangularMap(Steps, Map):
    """Steps with a formula: a subclass also gives `write`."""

    def fix(self, values: dict[int, float]) -> Coordinates:
        return _RemainingSteps(self, values)


@dataclass(frozen=True, eq=False)
class _RemainingSteps(Steps):
    """The steps of `parent` that remain when some columns are held at `values`."""

    parent: TriangularMap
    values: dict[int, float]

    @property
    def _steps(self) -> list[int]:
        return [k for k, column in enumerate(self.parent.order) if column not in self.values]

    @property
    def order(self) -> tuple[int, ...]:
        free = [self.parent.order[k] for k in self._steps]
        return tuple(sorted(free).index(column) for column in free)

    def _fill(self, k: int, earlier: Array) -> Array:
        columns = self.parent.order[: self._steps[k]]
        filled = np.empty((*earlier.shape[:-1], len(columns)))
        filled[...] = [self.values.get(column, 0.0) for column in columns]
        filled[..., self._steps[:k]] = earlier
        return filled

    def step(self, k: int, earlier: Array, value: Array) -> tuple[Array, Array]:
        return self.parent.step(self._steps[k], self._fill(k, earlier), value)

    def invert_step(self, k: int, earlier: Array, mapped: Array) -> Array:
        return self.parent.invert_step(self._steps[k], self._fill(k, earlier), mapped)
