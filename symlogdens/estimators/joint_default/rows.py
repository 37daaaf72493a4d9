"""The rows that the fit works on: a summary's sample, with its ties undone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from symlogdens.data.column import ColumnSummary
from symlogdens.data.sample import SAMPLE_ROWS
from symlogdens.data.summary import Summary
from symlogdens.estimators.likelihood.cells import make_cells
from symlogdens.estimators.likelihood.rounding import Spread, spread_values
from symlogdens.estimators.likelihood.screening import find_atoms, find_wild
from symlogdens.forms.form import Array
from symlogdens.joint.parts import Interval

_REPLICATES = (3.0, 6.0)  # fewer are ignored, and more count as this many
_LEAST_WORTH = 25  # rows a column


class Rows(NamedTuple):
    """`values`, shape (dim, n), and `weights`, shape (n,), whose sum is the number of rows they are worth."""

    values: Array
    weights: Array

    @property
    def total(self) -> float:
        """The number of rows that these are worth."""
        return float(self.weights.sum())

    def take(self, chosen: np.ndarray) -> "Rows":
        """Some of the rows, by mask or position."""
        return Rows(np.ascontiguousarray(self.values[:, chosen]), self.weights[chosen])


def weighted_quantile(values: Array, weights: Array, levels: ArrayLike) -> Array:
    """Quantiles of `values`, shape (n,), interpolated between the middles of their weights."""
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return np.interp(np.multiply(levels, weights.sum()), middles, values[order])


def count_replicates(summary: Summary) -> float:
    """How many rows are worth one, where half of the columns repeat their values as in a designed experiment.

    Taken as independent, each such group of rows would earn a narrow component of its own.
    """

    def of_column(column: ColumnSummary) -> float:
        spread = _spread_column(column)
        if spread.replication < _REPLICATES[0]:
            return 1.0
        # Heaps that spreading evens out, such as round prices, do not count.
        cells = make_cells(spread)
        return min(spread.replication, spread.rows / float((cells.counts / cells.exposure).sum()))

    typical = sorted(of_column(summary.column(k)) for k in range(summary.dim))[summary.dim // 2]
    most = min(_REPLICATES[1], summary.effective_count / (_LEAST_WORTH * summary.dim))
    return 1.0 if typical < _REPLICATES[0] else max(min(typical, most), 1.0)


def _spread_column(column: ColumnSummary) -> Spread:
    bins = column.bins()
    return spread_values(bins.lower, bins.upper, bins.weight, column.unit, column.effective_count)


def draw_rows(summary: Summary, replicates: float, rng: np.random.Generator) -> Rows:
    """The summary's sample in random order. A row that stands for several is repeated, to be spread."""
    total = min(summary.effective_count, SAMPLE_ROWS)
    weights = summary.row_weights * total
    copies = np.maximum(np.rint(weights), 1).astype(int)
    worth = min(summary.effective_count / replicates / total, 1.0)
    rows = Rows(summary.rows.T, worth * weights / copies)
    return rows.take(rng.permutation(np.repeat(np.arange(len(copies)), copies)))


def find_wild_rows(summary: Summary, rows: Rows) -> np.ndarray:
    """Which values, shape (dim, n), the fit of one column would leave out as far beyond all others."""
    found = []
    for index, values in enumerate(rows.values):
        bins = summary.column(index).bins()
        tame = ~find_wild(bins, summary.effective_count)
        found.append((values < bins.lower[tame][0]) | (values > bins.upper[tame][-1]))
    return np.array(found)


def spread_ties(values: Array, column: ColumnSummary, bounds: Interval, rng: np.random.Generator) -> Array:
    """Move each value to a random place in the interval that it stands for, strictly within `bounds`.

    That is its rounding interval, or a wider one for the surplus rows of a heap. A value that would be an
    atom of the column alone is no heap: it stays where it is.
    """
    bins, unit = column.bins(), column.unit
    reach = np.maximum(_draw_heap_reaches(values, column, rng), unit / 2)
    inner = bins.lower[1] - bins.lower[0], bins.upper[-1] - bins.upper[-2]
    for bound, gap in zip(bounds, inner, strict=True):
        reach = np.where((values == bound) & (reach == 0), gap / 2, reach)
    least, most = max(bounds[0], column.minimum - unit / 2), min(bounds[1], column.maximum + unit / 2)
    start, stop = np.maximum(values - reach, least), np.minimum(values + reach, most)
    moved = start + (stop - start) * _even_fractions(values, rng)
    return np.clip(moved, np.nextafter(bounds[0], np.inf), np.nextafter(bounds[1], -np.inf))


def _draw_heap_reaches(values: Array, column: ColumnSummary, rng: np.random.Generator) -> Array:
    """Deal the rows of each value among its layers of heaps. A row that is left over has the reach 0."""
    bins, rows = column.bins(), column.effective_count
    heaps = _spread_column(column).heaps
    order = np.argsort(heaps.bins, kind="stable")
    index, reach = np.append(heaps.bins[order], -1), np.append(heaps.reach[order], 0)
    shares = np.append(0, np.cumsum(heaps.rows[order] / (rows * bins.weight[index[:-1]])))
    held = np.searchsorted(bins.lower, values, side="right") - 1
    drawn = shares[np.searchsorted(index[:-1], held)] + _even_fractions(values, rng)
    layer = np.searchsorted(shares, drawn) - 1
    return np.where((index[layer] == held) & ~find_atoms(bins, column.count)[held], reach[layer], 0.0)


def _even_fractions(values: Array, rng: np.random.Generator) -> Array:
    """For m equal values, the fractions (½, 1½, ...) / m in random order: less noise than m random ones."""
    order = np.lexsort([rng.random(len(values)), values])
    _, first, counts = np.unique(values[order], return_index=True, return_counts=True)
    fractions = np.empty(len(values))
    fractions[order] = (np.arange(len(values)) - np.repeat(first, counts) + 0.5) / np.repeat(counts, counts)
    return fractions
