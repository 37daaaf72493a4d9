"""Sums of weights over the rows that lie below a point in every column: the empirical CDF."""

import numpy as np

from symlogdens.forms.form import Array

_COMPARISONS_A_BLOCK = 2**21


def empirical_cdf(rows: Array, weights: Array, points: Array) -> Array:
    """The share of the weight of `rows` (n, dim) at or below each of `points` (m, dim).

    It takes O((n + m) log n) steps for one or two columns, and O(n m) for more.

    >>> rows = np.array([[0.0, 0.0], [1.0, 2.0], [2.0, 1.0], [3.0, 3.0]])
    >>> empirical_cdf(rows, np.ones(4), rows)
    array([0.25, 0.5 , 0.5 , 1.  ])
    """
    shares = weights / weights.sum()
    if rows.shape[1] <= 2:
        return _sum_in_plane(rows[:, [0, -1]], shares, points[:, [0, -1]])
    return sum_in_boxes(rows, shares, np.full_like(points, -np.inf), points)


def _sum_in_plane(rows: Array, weights: Array, points: Array) -> Array:
    """Sort by the first column, then partition by each bit of the second's rank (a wavelet matrix).

    Each point follows the range of rows left of it whose ranks agree so far with its own limit.
    """
    order = rows[:, 0].argsort()
    levels, ranks = np.unique(rows[order, 1], return_inverse=True)
    weights, limit = weights[order], levels.searchsorted(points[:, 1], "right")
    stop = rows[order, 0].searchsorted(points[:, 0], "right")
    start, totals = np.zeros_like(stop), np.zeros(len(points))
    for bit in reversed(range(levels.size.bit_length())):
        clear, passed = (ranks >> bit) & 1 == 0, (limit >> bit) & 1 == 1
        counts, sums = np.append(0, clear.cumsum()), np.append(0, (weights * clear).cumsum())
        totals += passed * (sums[stop] - sums[start])
        start, stop = (np.where(passed, counts[-1] + end - counts[end], counts[end]) for end in (start, stop))
        ranks, weights = (np.append(array[clear], array[~clear]) for array in (ranks, weights))
    return totals


def sum_in_boxes(rows: Array, weights: Array, lower: Array, upper: Array) -> Array:
    """The sum of `weights`, shape (n,) or (n, k), over the rows with lower < row <= upper, for each box."""
    columns = np.ascontiguousarray(rows.T)
    totals = np.empty((len(upper), *weights.shape[1:]))
    step = max(1, _COMPARISONS_A_BLOCK // len(rows))
    for start in range(0, len(upper), step):
        low, high = lower[start : start + step].T, upper[start : start + step].T
        inside = np.ones((low.shape[1], len(rows)), dtype=bool)
        for column, least, most in zip(columns, low, high, strict=True):
            if (least > -np.inf).any():
                inside &= column > least[:, None]
            if (most < np.inf).any():
                inside &= column <= most[:, None]
        totals[start : start + step] = inside.astype(float) @ weights
    return totals
