"""The paper's standardisation y = V^(-1/2) (x - mean), and the joint moments of y."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
from numpy.polynomial.polynomial import polyvander

from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.joint.linear import LinearMap
from symlogdens.moments.joint import Orders

_SPARE_DIGITS = 120


def whiten(mean: Array, covariance: Array) -> LinearMap:
    """The map by the inverse of the symmetric square root, which is taken in high precision."""
    with mpmath.workdps(_SPARE_DIGITS + math.ceil(np.ptp(np.log10(np.diag(covariance))))):
        return LinearMap(np.array(_inverse_root(covariance.tolist()).tolist(), dtype=float), mean)


def _inverse_root(covariance: list[list[Any]]) -> Any:
    values, vectors = mpmath.eigsy(mpmath.matrix(covariance))
    return vectors * mpmath.diag([1 / mpmath.sqrt(value) for value in values]) * vectors.T


def whiten_box(whitening: LinearMap, box: Sequence[Declared]) -> list[Declared]:
    """The range of each y over a box. An end is None where it rests on an end of the box that is None."""

    def reach(row: Array, side: int) -> float | None:
        ends = [
            (a, pair[side if a > 0 else 1 - side], c)
            for a, pair, c in zip(row, box, whitening.centre, strict=True)
        ]
        total = sum(a * (end - centre) for a, end, centre in ends if a and end is not None)
        return float(total) if math.isinf(total) or all(end is not None for a, end, _ in ends if a) else None

    return [(reach(row, 0), reach(row, 1)) for row in whitening.matrix]


class WhitenedMoments:
    """The moments of y, from the raw moments of x, with enough digits to survive the cancellation.

    `raw` takes the orders and returns an mpmath number at the working precision. The whitening is done again
    in that precision, so that y has mean 0 and variance 1 to all digits.
    """

    def __init__(self, raw: Callable[[Orders], Any], whitening: LinearMap, order: int) -> None:
        self._raw, self._whitening, self.order = raw, whitening, max(order, 2)
        spread = np.sqrt((np.linalg.inv(whitening.matrix) ** 2).sum(axis=1))
        growth = (abs(whitening.matrix) @ (abs(whitening.centre) + spread)).max()
        self.digits = _SPARE_DIGITS + math.ceil(order * math.log10(2 * growth) + 2 * np.ptp(np.log10(spread)))

    @cached_property
    def _table(self) -> dict[Orders, Any]:
        """Every moment up to the total order, taken through the map one elementary step at a time."""
        dim = self._whitening.dim
        units = np.eye(dim, dtype=int)
        with mpmath.workdps(self.digits):
            table = {orders: self._raw(orders) for orders in _all_orders(dim, self.order)}
            for i, unit in enumerate(units):
                table = _add_multiple(table, i, None, -table[tuple(unit)])
            # Eliminate to a diagonal; the map is that diagonal followed by the eliminations undone.
            matrix, steps = _inverse_root([[table[tuple(a + b)] for b in units] for a in units]), []
            for j in range(dim):
                for i in set(range(dim)) - {j}:
                    steps.append((i, j, matrix[i, j] / matrix[j, j]))
                    matrix[i, :] -= steps[-1][2] * matrix[j, :]
            table = {
                orders: math.prod((matrix[i, i] ** a for i, a in enumerate(orders)), start=value)
                for orders, value in table.items()
            }
            for step in reversed(steps):
                table = _add_multiple(table, *step)
        return table

    def marginal(self, k: int) -> list[Any]:
        """E[y_k], E[y_k^2], ... up to the order."""
        return [
            self._table[tuple(a * (i == k) for i in range(self._whitening.dim))]
            for a in range(1, self.order + 1)
        ]

    def cube(self, p: int) -> Array:
        """The moments of order at most p in each variable, shape (p + 1,) * dim."""
        shape = (p + 1,) * self._whitening.dim
        return np.array([self._table[orders] for orders in np.ndindex(shape)], dtype=float).reshape(shape)


def cube_from_rows(y: Array, weights: Array, p: int) -> Array:
    """`WhitenedMoments.cube` from whitened rows (n, dim) whose weights sum to 1."""
    powers = [polyvander(column, p) for column in y.T]
    halves = [weights[:, None], np.ones((len(y), 1))]
    for k, block in enumerate(powers):
        side = int(k >= len(powers) / 2)
        halves[side] = (halves[side][:, :, None] * block[:, None]).reshape(len(y), -1)
    return (halves[0].T @ halves[1]).reshape((p + 1,) * len(powers))


def _all_orders(dim: int, total: int) -> Iterator[Orders]:
    if not dim:
        yield ()
        return
    for first in range(total + 1):
        yield from ((first, *rest) for rest in _all_orders(dim - 1, total - first))


def _add_multiple(table: dict[Orders, Any], i: int, j: int | None, factor: Any) -> dict[Orders, Any]:
    """The moments after x_i becomes x_i + factor * x_j, or x_i + factor if j is None."""
    if not factor:
        return table
    highest = max(orders[i] for orders in table)
    coefficients = [[math.comb(a, b) * factor**b for b in range(a + 1)] for a in range(highest + 1)]

    def sources(orders: Orders) -> Iterator[Any]:
        moved = list(orders)
        while moved[i] >= 0:
            yield table[tuple(moved)]
            moved[i] -= 1
            if j is not None:
                moved[j] += 1

    return {orders: mpmath.fdot(coefficients[orders[i]], list(sources(orders))) for orders in table}
