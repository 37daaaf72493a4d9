"""What is set apart before a shape is fitted: point masses and wild values. Also the refusals."""

import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.data.histogram import Bins
from symlogdens.errors import SymlogdensError

_LEAST_DISTINCT = 5
_WILD_RATIO = 100.0


def check_column(column: ColumnSummary) -> None:
    """Refuse a column that cannot tell of a density."""
    distinct = len(column.bins().weight)
    if column.count == 1:
        raise SymlogdensError(
            "There is only one row; a density needs at least 3 distinct values. Give more rows."
        )
    if distinct == 1:
        raise SymlogdensError(
            f"The column is constant: all {column.count} rows equal {column.minimum:g}. "
            "A density needs values that vary."
        )
    if distinct < max(3, min(_LEAST_DISTINCT, column.count)):
        raise SymlogdensError(
            f"There are only {distinct} distinct values in {column.count} rows, too few for a density. "
            "Give more rows, or report the share of each value."
        )
    if column.effective_count < 2:
        raise SymlogdensError(
            f"The weights are so uneven that the rows count as {column.effective_count:.2g}, too few for a "
            "density. Check the weights, or cap the largest."
        )


def merge_near_ties(bins: Bins) -> Bins:
    """Join values that differ only by floating-point error, such as 0 and 1e-16 among values of size 1."""
    least, most = bins.lower[np.searchsorted(np.cumsum(bins.weight), [0.02, 0.98])]
    noise = 1e-13 * (most - least)
    gaps = bins.upper[1:] - bins.lower[:-1]  # wide bins may touch, but are no ties
    starts = np.flatnonzero(np.r_[True, gaps > noise])
    if len(starts) == len(bins.weight):
        return bins
    # Values that crowd toward an infinite density are as close, but are not set apart from the rest.
    outer_gaps = np.r_[np.inf, gaps[starts[1:] - 1], np.inf]
    apart = np.minimum(outer_gaps[:-1], outer_gaps[1:]) > 1e5 * noise
    joined = np.repeat(apart, np.diff(np.r_[starts, len(bins.weight)]))
    joined[starts] = False
    starts = np.flatnonzero(~joined)
    groups = np.cumsum(~joined)
    heaviest = np.lexsort((-bins.weight, groups))[starts]
    return Bins(bins.lower[heaviest], bins.upper[heaviest], np.add.reduceat(bins.weight, starts))


def find_atoms(bins: Bins, rows: int) -> np.ndarray:
    """Which bins are point masses.

    A value must hold five times as many rows as either neighbour. Zero or an extreme must also hold 5% of the
    rows (1% if it has twenty times its neighbours'), and any other value 10%, and not be one of many heaps.
    """
    weight = bins.weight
    exact = bins.lower == bins.upper
    if exact.all() and rows - len(weight) < 4:
        return np.zeros(len(weight), dtype=bool)  # no value is repeated enough; only its weight is large
    contrast = exact * weight / np.maximum(np.r_[0, weight[:-1]], np.r_[weight[1:], 0]) * (1 + 1e-9)
    natural = bins.lower == 0
    natural[[0, -1]] = True
    heaps = np.sort(weight[(contrast >= 3) & ~natural])
    fellows = len(heaps) - np.searchsorted(heaps, weight / 5)
    share = weight * (1 + 1e-9)
    atoms = (contrast >= 5) & np.where(natural, share >= 0.05, (share >= 0.1) & (fellows <= 3))
    atoms |= natural & (contrast >= 20) & (share >= 0.01) & (fellows <= 3)
    if (left := int((~atoms).sum())) < _LEAST_DISTINCT and atoms.any():
        raise SymlogdensError(
            f"Apart from the repeated value {bins.lower[weight.argmax()]:g} there are only "
            f"{left} distinct values to fit, too few for a density. "
            "Give more rows, or report the share of each value."
        )
    return atoms


def find_wild(bins: Bins, rows: float) -> np.ndarray:
    """Which bins hold the few rows that lie a hundred times further out than all the rest.

    No tail that suits the other rows reaches them, and one that did would spoil the bulk.
    """
    wild = np.zeros(len(bins.weight), dtype=bool)
    shares = np.cumsum(bins.weight)
    lower, median, upper = bins.lower[np.searchsorted(shares, [0.1, 0.5, 0.9])]
    if len(wild) < 2 * _LEAST_DISTINCT or lower == upper:
        return wild
    for step, values in ((1, bins.upper), (-1, bins.lower)):
        outward = np.maximum(step * (median - values[::step]), upper - lower)
        few = np.cumsum(bins.weight[::step])[:-1] <= max(min(3.01 / rows, 0.05), 1.01 / rows, 1e-5)
        # In a heavy tail the next rows are far apart too, and a leap is no surprise.
        further_in = outward[np.minimum(np.arange(len(wild) - 1) + 6, len(wild) - 1)]
        leaps = outward[:-1] / outward[1:] > _WILD_RATIO * (outward[1:] / further_in) ** 2
        if (found := np.flatnonzero(few & leaps)).size:
            wild[::step][: found[-1] + 1] = True
    return wild
