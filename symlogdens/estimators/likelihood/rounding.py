"""Recorded values as the intervals that they stand for: rounding, and heaping at round numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

_TIES_SEARCHED = 128


@dataclass(frozen=True)
class Spread:
    """Shares of `rows` rows, each spread evenly over an interval.

    The intervals (lower, upper) are sorted and disjoint, and may be points; `weight` sums to 1. The part
    `heaped` of each weight is spread further, to `reach` either side of its value.
    """

    lower: np.ndarray
    upper: np.ndarray
    weight: np.ndarray
    heaped: np.ndarray
    reach: np.ndarray
    rows: float

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        """Quantiles, interpolated between the intervals' middles."""
        return np.interp(shares, np.cumsum(self.weight) - self.weight / 2, (self.lower + self.upper) / 2)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        """The share of rows below each x."""
        kept = self.weight - self.heaped
        total = np.cumsum(kept)
        knots, shares = np.c_[self.lower, self.upper].ravel(), np.c_[total - kept, total].ravel()
        return np.interp(x, knots, shares) + self._heaps_below(x) @ self.heaped[self._heaps]

    def vagueness(self, edges: np.ndarray) -> np.ndarray:
        """The mean reach of the rows in each cell."""
        if not len(self._heaps):
            return np.zeros(len(edges) - 1)
        reaches = np.diff(self._heaps_below(edges) @ (self.heaped * self.reach)[self._heaps])
        return reaches / np.maximum(np.diff(self.cdf(edges)), 1 / self.rows)

    def snap(self, edges: np.ndarray) -> np.ndarray:
        """Move each edge that cuts an interval to that interval's nearer end, and drop repeats."""
        held = np.searchsorted(self.lower, edges, side="right") - 1
        lower, upper = self.lower[held], self.upper[held]
        snapped = np.sort(
            np.where(edges >= upper, edges, np.where(edges - lower < upper - edges, lower, upper))
        )
        # Two ends that are one point but for rounding error, or slivers between intervals, make no cell.
        least = np.maximum(
            0.4 * np.minimum(upper - lower, self._unit)[1:], 4 * np.spacing(np.abs(snapped[1:]))
        )
        kept = snapped[np.r_[True, np.diff(snapped) > least]]
        kept[-1] = snapped[-1]
        return kept

    @cached_property
    def _unit(self) -> float:
        return float(np.min(self.upper - self.lower))

    @cached_property
    def _heaps(self) -> np.ndarray:
        return np.flatnonzero(self.heaped)

    def _heaps_below(self, x: np.ndarray) -> np.ndarray:
        """The part of each heap below each x, shape (len(x), heaps). No heap spreads past the extremes."""
        values, reach = (self.lower + self.upper)[self._heaps] / 2, self.reach[self._heaps]
        start, stop = np.maximum(values - reach, self.lower[0]), np.minimum(values + reach, self.upper[-1])
        return np.clip((x[:, None] - start) / (stop - start), 0, 1)


def spread_values(
    lower: np.ndarray, upper: np.ndarray, weight: np.ndarray, unit: float, rows: float
) -> Spread:
    """Spread bins (exact values where lower == upper) over their rounding intervals, and heaps beyond."""
    heaped, reach = _find_heaps(lower, np.where(lower == upper, weight * rows, 0), weight, unit)
    return Spread(lower - unit / 2, upper + unit / 2, weight, heaped / rows, reach, rows)


def lattice_neighbours(values: np.ndarray, counts: np.ndarray, unit: float) -> np.ndarray:
    """The larger of the counts one rounding unit below and above each value."""
    adjacent = np.diff(values) < 1.5 * unit
    return np.maximum(np.r_[0, counts[:-1] * adjacent], np.r_[counts[1:] * adjacent, 0])


def _ordinary_ties(values: np.ndarray, ties: np.ndarray, unit: float) -> np.ndarray:
    """The most rows that each value could hold on a smooth lattice, judged from two units either side.

    The second largest neighbour counts too, so that two heaps side by side do not excuse each other.
    """
    near = np.zeros((4, len(values)))
    for step in (1, 2):
        close = values[step:] - values[:-step] < 2.5 * unit
        near[2 * step - 2, step:], near[2 * step - 1, :-step] = ties[:-step] * close, ties[step:] * close
    return np.minimum(lattice_neighbours(values, ties, unit), np.sqrt(ties * np.sort(near, axis=0)[-2]))


def _find_heaps(
    values: np.ndarray, ties: np.ndarray, weight: np.ndarray, unit: float
) -> tuple[np.ndarray, np.ndarray]:
    """The rows by which each value stands out from its neighbours, and how far they may have been moved.

    Those rows were rounded more coarsely: to the spacing of the values that are about as frequent. A heap
    with no such peers is spread over the rows around it.
    """
    heaped, reach = np.zeros(len(values)), np.zeros(len(values))
    if ties.max() < 2.5:
        return heaped, reach
    ordinary = _ordinary_ties(values, ties, unit)
    comparable = np.maximum(0.7 * ties - 1.5 * np.sqrt(ties), 1.5)
    may_be_steep = weight >= 0.1  # a true peak on a coarse lattice, or a density that is infinite at an end
    may_be_steep[[0, -1]] = True
    heaps = np.flatnonzero((ties > 2.5) & (ordinary < np.where(may_be_steep, ties / 5, comparable)))

    tied = np.flatnonzero(ties > 1.5)
    offsets = np.r_[-_TIES_SEARCHED:0, 1 : _TIES_SEARCHED + 1]
    places = np.searchsorted(tied, heaps)[:, None] + offsets
    others = tied[places.clip(0, len(tied) - 1)]
    is_peer = (ties[others] >= comparable[heaps, None]) & (places >= 0) & (places < len(tied))
    distances = np.where(is_peer, np.abs(values[others] - values[heaps, None]), np.inf)
    # On an even lattice of heaps the nearest three peers are 1, 1 and 2 spacings away; by chance one may be close.
    nearest = np.sort(distances, axis=1)[:, :3] / [1, 2, 2]
    spacing = np.where(
        np.isfinite(nearest[:, 1]), np.where(np.isfinite(nearest), nearest, 0).max(axis=1), np.inf
    )

    shares = np.cumsum(weight) - weight / 2
    around = 2 * weight[heaps] + 0.05
    window = np.interp(shares[heaps] + around, shares, values) - np.interp(
        shares[heaps] - around, shares, values
    )
    heaped[heaps] = ties[heaps] - ordinary[heaps]
    reach[heaps] = np.maximum(np.minimum(spacing, window), unit) / 2
    return heaped, reach
