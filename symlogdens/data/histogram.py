"""A bounded histogram whose cells do not depend on how the rows were split or ordered.

Floats are the leaves of one fixed binary tree: that of their bit patterns. A node is split while it holds too
much of the weight, or too much of the weight that lies beyond it in the nearer tail. Cells therefore follow
the data at any offset and scale, yet two parts of one data set cut at the same numbers.

A histogram is stored as weighted points: each cell leaves its least and its greatest value, with half its
weight each. Merging is concatenation. Stored cells are several times finer than the bins that are read from
them, so they nearly always nest in those bins; one that does not moves at most half of its own weight.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from symlogdens.data.counting import count_on_grid
from symlogdens.errors import SymlogdensError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

EXACT_VALUES = 4096  # up to this many distinct values, each is a bin of its own
_UNTHINNED_POINTS = 32768
_BULK_CELLS = 2048  # a bin holds at most 1/2048 of the weight ...
_TAIL_CELLS = 64  # ... and at most 1/64 of the weight beyond it
_SPARSE_CELLS = 1024  # wide bins between modes are split too, as if this many were spaced by sqrt(density)
_FAR_TAIL = 1e-3
_UNTIED = 1 - 1e-7  # rounding in the weights must not decide a tie
_STORED_FINENESS = 4
_MAGNITUDE = np.int64(2**63 - 1)


@dataclass(frozen=True, eq=False)
class Bins:
    """Sorted, disjoint, non-empty bins. `lower` and `upper` are the least and the greatest value in each.

    `lower == upper` marks an exact value. `weight` sums to 1. All three have shape (bins,).
    """

    lower: Floats
    upper: Floats
    weight: Floats


@dataclass(frozen=True, eq=False)
class Histogram:
    """Increasing `values` from the data, and the positive `weights` they stand for; shape (points,)."""

    values: Floats
    weights: Floats

    def __post_init__(self) -> None:
        values, weights = self.values, self.weights
        if not (
            values.ndim == 1
            and values.shape == weights.shape
            and values.dtype == weights.dtype == np.float64
            and np.isfinite(values).all()
            and (values[1:] > values[:-1]).all()
            and ((weights > 0) & (weights < 1e300)).all()
        ):
            raise SymlogdensError("A histogram needs increasing finite values, each with a positive weight.")

    def bins(self) -> Bins:
        """Return the bins that estimators read."""
        shares = self.weights / self.weights.sum()
        if len(self.values) <= EXACT_VALUES:
            return Bins(self.values, self.values, shares)
        edges = _partition(self.values, self.weights, fineness=1)
        return Bins(self.values[edges[:-1]], self.values[edges[1:] - 1], np.add.reduceat(shares, edges[:-1]))


def build_histogram(values: Floats, weights: Floats | None) -> Histogram:
    """Return the histogram of finite `values`, shape (n,), with positive `weights` (None: all 1)."""
    if weights is not None:
        order = np.argsort(values)
        return _thin(values[order], weights[order])
    counted = count_on_grid(values, _BULK_CELLS * _STORED_FINENESS, _TAIL_CELLS * _STORED_FINENESS)
    return _thin(np.sort(values), None) if counted is None else _join_runs(*counted)


def merge_histograms(parts: Sequence[Histogram]) -> Histogram:
    """Return the histogram of all the parts' rows."""
    return _join_runs(
        np.concatenate([part.values for part in parts]), np.concatenate([part.weights for part in parts])
    )


def _join_runs(values: Floats, weights: Floats) -> Histogram:
    """The histogram of a few sorted runs of points, which a stable sort merges quickly."""
    order = np.argsort(values, kind="stable")
    return _thin(values[order], weights[order])


def _thin(values: Floats, weights: Floats | None) -> Histogram:
    """Reduce sorted values to the two ends of each stored cell."""
    if not len(values):
        return Histogram(values, values)
    if len(values) <= _UNTHINNED_POINTS:
        edges = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    else:
        edges = _partition(values, weights, _STORED_FINENESS)
    totals = np.diff(edges) if weights is None else np.add.reduceat(weights, edges[:-1])
    lower, upper = values[edges[:-1]], values[edges[1:] - 1]
    wide = lower < upper
    kept = np.column_stack([np.ones_like(wide), wide]).ravel()
    ends = np.column_stack([lower, upper]).ravel()[kept] + 0.0  # adding 0.0 turns -0.0 into 0.0
    return Histogram(ends, np.repeat(totals / (1.0 + wide), 1 + wide))


def _partition(values: Floats, weights: Floats | None, fineness: int) -> Indices:
    """Return the indices, from 0 to n, at which the tree cuts sorted `values` into cells."""
    cumulative = None if weights is None else np.concatenate([[0.0], np.cumsum(weights)])

    def shares(start: Indices, stop: Indices) -> tuple[Floats, Floats]:
        """The share of the weight in each cell, and the share beyond it in the nearer tail."""
        total = len(values) if cumulative is None else cumulative[-1]
        before, through = (start, stop) if cumulative is None else (cumulative[start], cumulative[stop])
        return (through - before) / total, np.minimum(before, total - through) / total

    def is_heavy(start: Indices, stop: Indices, factor: int) -> NDArray[np.bool_]:
        inside, beyond = shares(start, stop)
        return inside * (factor * _UNTIED) > np.minimum(1 / _BULK_CELLS, beyond / _TAIL_CELLS)

    def blur(start: Indices, stop: Indices) -> Floats:
        """sqrt(weight·width), but 0 in the far tails. Its sum estimates the integral of sqrt(density)."""
        inside, beyond = shares(start, stop)
        width = values[stop - 1] / 2 - values[start] / 2
        return np.sqrt(inside * width) * (beyond * (fineness * _UNTIED) > _FAR_TAIL)

    edges = np.array([0, len(values)])
    # Where frequent values hold most of the weight, go finer until the rest has its share of cells.
    for doubling in range(32):
        edges = _refine(values, edges, partial(is_heavy, factor=fineness << doubling))
        if len(edges) > _BULK_CELLS * fineness or np.array_equal(values[edges[:-1]], values[edges[1:] - 1]):
            break
    most = blur(edges[:-1], edges[1:]).sum() / (_SPARSE_CELLS * fineness)
    return _refine(values, edges, lambda start, stop: blur(start, stop) > most)


def _refine(
    values: Floats, edges: Indices, too_large: Callable[[Indices, Indices], NDArray[np.bool_]]
) -> Indices:
    """Split the cells between `edges`, a level of the tree at a time, until none is `too_large`."""
    found = [edges]
    start, stop = edges[:-1], edges[1:]
    while len(start):
        lower, upper = values[start], values[stop - 1]
        split = np.flatnonzero(too_large(start, stop) & (lower < upper))
        middle = values.searchsorted(_roundest_between(lower[split], upper[split]))
        found.append(middle)
        start, stop = start[split].repeat(2), stop[split].repeat(2)
        start[1::2] = stop[::2] = middle
    return np.sort(np.concatenate(found))


def _roundest_between(lower: Floats, upper: Floats) -> Floats:
    """Return the number in (lower, upper] at which the tree separates the two."""
    low, high = (_flip_negatives((end + 0.0).view(np.int64)) for end in (lower, upper))
    differing = (low ^ high).view(np.uint64)
    # Clearing each bit below a set one stops the conversion to float from rounding up to the next power of 2.
    place = np.frexp((differing & ~(differing >> 1)).astype(np.float64))[1] - 1
    cut = np.where(place == 63, 0, high >> place << place)
    return _flip_negatives(cut).view(np.float64)


def _flip_negatives(bits: NDArray[np.int64]) -> NDArray[np.int64]:
    """Map the bit patterns of floats to integers in the same order, or back."""
    return bits ^ (bits >> 63 & _MAGNITUDE)
