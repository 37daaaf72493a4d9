"""Quadrature nodes for the cells and for the tails beyond them, under one choice of the two ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells

_GAUSS = (1 + np.array([-1, 1]) / np.sqrt(3)) / 2
_WIDEST_PIECE = 0.6
_TAIL_GROWTH = 1.9
_TAIL_REACH = 45.0


@dataclass(frozen=True)
class End:
    """One end of a support: infinite when open.

    `cost` is what assuming it must gain, in nats. At a `singular` end the density may be zero or infinite;
    at any other it jumps. `note` tells the user of an end that was not declared.
    """

    position: float
    cost: float = 0.0
    singular: bool = True
    note: str = ""

    @property
    def hard(self) -> bool:
        return bool(np.isfinite(self.position))


@dataclass(frozen=True, eq=False)
class Mesh:
    """Nodes, in order, with `counts[i]` rows in the cell whose first node is `starts[i]`.

    `z` is (x - cells.centre) / cells.scale. `distances[side]` is the distance to a hard end in the same
    unit, kept apart so that no digits are lost next to it. Side 0 is the lower end and side 1 the upper.
    """

    cells: Cells
    ends: tuple[End, End]
    z: np.ndarray
    distances: dict[int, np.ndarray]
    log_weights: np.ndarray
    cell_of_node: np.ndarray
    starts: np.ndarray
    counts: np.ndarray

    @cached_property
    def rows(self) -> float:
        return float(self.counts.sum())

    @cached_property
    def edges(self) -> np.ndarray:
        """The cells' edges in z."""
        return (self.cells.edges - self.cells.centre) / self.cells.scale

    @cached_property
    def _resolution_knots(self) -> tuple[np.ndarray, np.ndarray]:
        finest = np.maximum(self.cells.resolution / self.cells.scale, 1e-9)
        far = 1e6 * (self.edges[-1] - self.edges[0])
        middles = (self.edges[1:] + self.edges[:-1]) / 2
        return np.r_[-far, middles, far], np.r_[far, finest, far]

    def narrowest(self, z: np.ndarray) -> np.ndarray:
        """The least width of a term centred at each z: the data's resolution, growing beyond the data."""
        return np.interp(z, *self._resolution_knots)


def make_mesh(cells: Cells, ends: tuple[End, End]) -> Mesh:
    """Two Gauss nodes a piece, in a coordinate y that takes the support to the whole line.

    y is asinh(z), the logarithm of the distance to the one hard end, or the logit between two. Power laws
    are exponentials in y, so a few pieces of growing length integrate any tail or singular end.
    """
    lo, hi = ends[0].position, ends[1].position
    inside = (cells.edges > lo) & (cells.edges < hi)
    y = _to_line(cells.edges[inside], cells, ends)
    first = int(np.argmax(inside))
    # An end beyond the data leaves an empty cell; an end at the data's edge belongs to the outermost cell.
    cell_counts = np.r_[0, cells.counts, 0]
    exposure = np.r_[cells.exposure[0], cells.exposure, cells.exposure[-1]][first : first + len(y) + 1]
    counts = np.add.reduceat(cell_counts, np.r_[0, first + 1 : first + len(y) + 1])

    splits = np.ceil(np.diff(y) / _WIDEST_PIECE).astype(int).clip(1)
    inner = np.interp(np.arange(splits.sum() + 1), np.r_[0, np.cumsum(splits)], y)
    below, above = _tail_steps(inner[2] - inner[0]), _tail_steps(inner[-1] - inner[-3])
    bounds = np.r_[y[0] - below[::-1], inner, y[-1] + above]
    lengths = np.diff(bounds)
    z, distances, log_slope = _from_line((bounds[:-1, None] + lengths[:, None] * _GAUSS).ravel(), cells, ends)
    sizes = 2 * np.r_[len(below), splits, len(above)]
    cell_of_node = np.repeat(np.arange(len(sizes)), sizes)
    log_weights = log_slope + np.log(np.repeat(lengths / 2, 2) * exposure[cell_of_node])
    return Mesh(cells, ends, z, distances, log_weights, cell_of_node, np.cumsum(sizes) - sizes, counts)


def _tail_steps(last_two: float) -> np.ndarray:
    first = min(max(last_two / 2, 1e-4), _WIDEST_PIECE)
    count = int(np.log(_TAIL_REACH / first) / np.log(_TAIL_GROWTH)) + 1
    return np.cumsum(first * _TAIL_GROWTH ** np.arange(count))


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
