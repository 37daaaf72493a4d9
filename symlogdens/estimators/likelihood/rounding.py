"""Recorded values as the intervals that they stand for: rounding, and heaping at round numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.heaps import Heaps, find_heaps


@dataclass(frozen=True)
class Spread:
    """Shares of `rows` rows, each spread evenly over an interval.

    The intervals (lower, upper) are sorted and disjoint, and may be points; `weight` sums to 1. The rows of
    `heaps` are spread further.
    """

    lower: np.ndarray
    upper: np.ndarray
    weight: np.ndarray
    heaps: Heaps
    rows: float

    @property
    def replication(self) -> float:
        """How many rows share a typical row's value beyond what rounding explains, itself included."""
        return 1 + float(self._heaped @ np.maximum(self._heaped - 1, 0)) / self.rows

    def quantile(self, shares: np.ndarray) -> np.ndarray:
        """Quantiles, interpolated between the intervals' middles."""
        return np.interp(shares, np.cumsum(self.weight) - self.weight / 2, (self.lower + self.upper) / 2)

    def cdf(self, x: np.ndarray) -> np.ndarray:
        """The share of rows below each x."""
        kept = self.weight - self._heaped / self.rows
        total = np.cumsum(kept)
        knots, shares = np.c_[self.lower, self.upper].ravel(), np.c_[total - kept, total].ravel()
        return np.interp(x, knots, shares) + self._heaps_below(x) @ self.heaps.rows / self.rows

    def vagueness(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For the rows in each cell, their mean reach and the mean size of the heap that they come from."""
        heaps = self.heaps
        held = np.diff(self._heaps_below(edges), axis=0) * heaps.rows
        rows = np.maximum(self.rows * np.diff(self.cdf(edges)), 1)
        return held @ heaps.reach / rows, held @ self._heaped[heaps.bins] / rows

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
    def _heaped(self) -> np.ndarray:
        return np.bincount(self.heaps.bins, self.heaps.rows, len(self.weight))

    def _heaps_below(self, x: np.ndarray) -> np.ndarray:
        """The part of each heap below each x, shape (len(x), heaps). No heap spreads past the extremes."""
        values, reach = (self.lower + self.upper)[self.heaps.bins] / 2, self.heaps.reach
        start, stop = np.maximum(values - reach, self.lower[0]), np.minimum(values + reach, self.upper[-1])
        return np.clip((x[:, None] - start) / (stop - start), 0, 1)


def spread_values(
    lower: np.ndarray, upper: np.ndarray, weight: np.ndarray, unit: float, rows: float
) -> Spread:
    """Spread bins (exact values where lower == upper) over their rounding intervals, and heaps beyond."""
    heaps = find_heaps(lower, np.where(lower == upper, weight * rows, 0), weight, unit)
    return Spread(lower - unit / 2, upper + unit / 2, weight, heaps, rows)
