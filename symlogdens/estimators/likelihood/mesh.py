"""Quadrature nodes for the cells and for the tails beyond them, under one choice of the two ends."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells

_GAUSS = (1 + np.array([-1, 1]) / np.sqrt(3)) / 2
_WIDEST_PIECE = 0.7
_TAIL_GROWTH = 2.2
_TAIL_REACH = 45.0


@dataclass(frozen=True)
class End:
    """One end of a support: infinite when open.

    `price` is what assuming it must gain, in nats. At a `singular` end the density may be zero or infinite;
    at any other it jumps. An `estimated` position is a fitted parameter. `reason` says why an end that was
    not declared is hard.
    """

    position: float
    price: float = 0.0
    singular: bool = True
    estimated: bool = False
    reason: str = ""

    @property
    def hard(self) -> bool:
        return math.isfinite(self.position)


@dataclass(frozen=True, eq=False)
class Mesh:
    """Nodes, in order, with `counts[i]` rows in the cell whose first node is `starts[i]`.

    `z` is (x - cells.centre) / cells.scale. `distances[side]` is the distance to a hard end in the same
    unit, kept apart so that no digits are lost next to it; side 0 is the lower end and side 1 the upper.
    `y` takes the support to the whole line, and `log_slope` is log(dz/dy). The cells are those of
    `cells.padded` that meet the support, from number `first` on. `averaged` counts come from an average of
    estimates, not from rows.
    """

    cells: Cells
    ends: tuple[End, End]
    z: np.ndarray
    distances: dict[int, np.ndarray]
    y: np.ndarray
    log_slope: np.ndarray
    log_weights: np.ndarray
    cell_of_node: np.ndarray
    starts: np.ndarray
    first: int
    counts: np.ndarray
    averaged: bool = False

    @property
    def price(self) -> float:
        return self.ends[0].price + self.ends[1].price

    @cached_property
    def departure_price(self) -> float:
        """The price, in nats, of leaving the classical laws."""
        return 3.0 if self.averaged else 2 * math.log10(self.rows) / 3

    def cell_shares(self, rows: np.ndarray) -> np.ndarray:
        """Rows per node as shares of all the padded cells, which every mesh has in common."""
        shares = np.zeros(len(self.cells.padded) + 1)
        shares[self.first : self.first + len(self.counts)] = np.add.reduceat(rows, self.starts) / self.rows
        return shares

    def with_shares(self, shares: np.ndarray, times: float) -> "Mesh":
        """The same nodes with `times` as many rows, distributed as `shares` of the padded cells.

        The outermost 0.3% count double, so that far quantiles are imitated too.
        """
        counts = shares[self.first : self.first + len(self.counts)]
        counts = counts * (times * self.rows / counts.sum())
        beyond = np.minimum(np.cumsum(counts), np.cumsum(counts[::-1])[::-1]) / counts.sum()
        stress = 1 + 1 / (1 + beyond / 0.003)
        return replace(
            self,
            counts=counts * stress,
            log_weights=self.log_weights + np.log(stress)[self.cell_of_node],
            averaged=True,
        )

    def standardise(self, x: float) -> float:
        return (x - self.cells.centre) / self.cells.scale

    @cached_property
    def _sparse(self) -> tuple[int, int]:
        """The first and the last node of those that are close together."""
        close = np.flatnonzero(np.diff(self.y) < 1)
        return int(close[0]), int(close[-1]) + 1

    def tails_fall(self, log_kernel: np.ndarray) -> bool:
        """Whether mass per unit of y falls outward wherever the nodes are too sparse to see a mode."""
        first, last = self._sparse
        heights = log_kernel + self.log_slope
        below, above = heights[: first + 1].tolist(), heights[last:].tolist()
        return below == sorted(below) and above == sorted(above, reverse=True)

    def mean_and_sd(self, values: np.ndarray) -> tuple[float, float]:
        mean = float(self.shares @ values)
        return mean, float(self.shares @ (values - mean) ** 2) ** 0.5

    @cached_property
    def rows(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def least_misfit(self) -> float:
        """The misfit of the histogram itself."""
        return -float(self.counts @ np.log(self.counts / self.rows + 1e-300))

    @cached_property
    def edges(self) -> np.ndarray:
        """The cells' edges in z."""
        return (self.cells.edges - self.cells.centre) / self.cells.scale

    @cached_property
    def _resolution_knots(self) -> tuple[np.ndarray, np.ndarray]:
        finest = np.maximum(self.cells.resolution / self.cells.scale, 1e-9)
        return (self.edges[1:] + self.edges[:-1]) / 2, finest

    @cached_property
    def shares(self) -> np.ndarray:
        """The rows' shares, divided evenly among the nodes of each cell."""
        return (self.counts / np.diff(np.append(self.starts, len(self.z))))[self.cell_of_node] / self.rows

    def weigh(self, log_kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The expected and the observed rows at each node, and minus the cells' multinomial log-likelihood.

        A cell's observed rows are shared among its nodes as the model shares its own.
        """
        log_mass = log_kernel + self.log_weights
        log_mass -= log_mass.max()
        peaks = np.maximum.reduceat(log_mass, self.starts)
        relative = np.exp(np.maximum(log_mass - peaks[self.cell_of_node], -200))
        sums = np.add.reduceat(relative, self.starts)
        heights = np.exp(peaks) * (peaks > -400)
        total = heights @ sums
        relative *= relative > 1e-80
        expected = relative * (heights * (self.rows / total))[self.cell_of_node]
        observed = relative * (self.counts / sums)[self.cell_of_node]
        return expected, observed, float(self.rows * np.log(total) - self.counts @ (peaks + np.log(sums)))

    def narrowest(self, z: np.ndarray) -> np.ndarray:
        """The least width of a term centred at each z: the data's resolution, growing beyond the data."""
        middles, finest = self._resolution_knots
        return np.interp(z, middles, finest) + np.maximum(np.maximum(middles[0] - z, z - middles[-1]), 0)


def make_mesh(cells: Cells, ends: tuple[End, End]) -> Mesh:
    """Two Gauss nodes a piece, in a coordinate y that takes the support to the whole line.

    y is asinh(z), the logarithm of the distance to the one hard end, or the logit between two. Power laws
    are exponentials in y, so a few pieces of growing length integrate any tail or singular end.
    """
    lo, hi = ends[0].position, ends[1].position
    inside = (cells.padded > lo) & (cells.padded < hi)
    y = _to_line(cells.padded[inside], cells, ends)
    first = int(np.argmax(inside))
    padding = (len(cells.padded) - len(cells.edges)) // 2 + 1
    number = np.arange(first, first + len(y) + 1) - padding
    nearest = number.clip(0, len(cells.counts) - 1)
    exposure = cells.exposure[nearest]
    counts = np.add.reduceat(
        np.r_[np.zeros(padding), cells.counts, np.zeros(padding)], np.r_[0, number[1:] + padding]
    )

    splits = np.ceil(np.diff(y) / _WIDEST_PIECE).astype(int).clip(1)
    inner = np.interp(np.arange(splits.sum() + 1), np.r_[0, np.cumsum(splits)], y)
    # Pieces stay short for as far as a simple law could still be rising.
    far = (max(y[-1], -y[0]), -np.inf, 2.0)[ends[0].hard + ends[1].hard]  # by the number of hard ends
    below, above = (
        _tail_steps(inner[2] - inner[0], far + y[0]),
        _tail_steps(inner[-1] - inner[-3], far - y[-1]),
    )
    bounds = np.concatenate([y[0] - below[::-1], inner, y[-1] + above])
    lengths = np.maximum(np.diff(bounds), 1e-17)
    nodes = (bounds[:-1, None] + lengths[:, None] * _GAUSS).ravel()
    z, distances, log_slope = _from_line(nodes, cells, ends)
    sizes = 2 * np.r_[len(below), splits, len(above)]
    cell_of_node = np.repeat(np.arange(len(sizes)), sizes)
    log_weights = log_slope + np.log(np.repeat(lengths / 2, 2) * exposure[cell_of_node])
    starts = np.cumsum(sizes) - sizes
    return Mesh(cells, ends, z, distances, nodes, log_slope, log_weights, cell_of_node, starts, first, counts)


def narrowness(places: np.ndarray) -> float:
    """The sum of log(scale / width) over rows (centre, log width), where the scale grows away from the bulk.

    A narrow term has that many more places in which to find noise, so it is priced by this.
    """
    return sum(max(math.log(math.hypot(1, centre)) - log_width, 0) for centre, log_width in places.tolist())


def _tail_steps(last_two: float, dense: float) -> np.ndarray:
    """The ends of the pieces of an outermost cell, as distances in y. They lengthen freely beyond `dense`."""
    length, steps = min(max(last_two / 2, 1e-4), _WIDEST_PIECE), [0.0]
    while steps[-1] < _TAIL_REACH + max(dense, 0):
        steps.append(steps[-1] + length)
        length *= _TAIL_GROWTH
        if steps[-1] < dense:
            length = min(length, _WIDEST_PIECE)
    return np.array(steps[1:])


def _to_line(x: np.ndarray, cells: Cells, ends: tuple[End, End]) -> np.ndarray:
    if not (ends[0].hard or ends[1].hard):
        return np.arcsinh((x - cells.centre) / cells.scale)
    y = np.zeros(len(x))
    for sign, end in zip((1, -1), ends, strict=True):
        if end.hard:
            y += sign * np.log(sign * (x - end.position) / cells.scale)
    return y


def _from_line(
    y: np.ndarray, cells: Cells, ends: tuple[End, End]
) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray]:
    """z, the distances to the hard ends, and log(dz/dy)."""
    lo, hi = ((end.position - cells.centre) / cells.scale for end in ends)
    if ends[0].hard and ends[1].hard:
        above, below = (hi - lo) / (1 + np.exp(-y)), (hi - lo) / (1 + np.exp(y))
        return (
            np.where(y < 0, lo + above, hi - below),
            {0: above, 1: below},
            np.log(above * below / (hi - lo)),
        )
    if ends[0].hard:
        return lo + np.exp(y), {0: np.exp(y)}, y
    if ends[1].hard:
        return hi - np.exp(-y), {1: np.exp(-y)}, -y
    return np.sinh(y), {}, np.log(np.cosh(y))
