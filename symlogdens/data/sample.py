"""A bounded sample of rows that does not depend on how they were split or ordered.

A row's hash decides whether it is drawn, so every part of the data draws the same rows and their weights
add up exactly. The most frequent rows are kept as well: drawing or missing one would sway the whole sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symlogdens.data.histogram import Floats, Indices
from symlogdens.errors import SymlogdensError

SAMPLE_ROWS = 20_000
_CERTAIN_SHARE = 1 / 4000  # a row with more of the weight stands for itself
_STORED_SHARE = _CERTAIN_SHARE / 4
_HASHED_ROWS = 2**16


@dataclass(frozen=True, eq=False)
class RowSample:
    """Distinct `rows`, shape (m, dim), in order of hash, and each one's weight in the data, (m,)."""

    rows: Floats
    weights: Floats

    def __post_init__(self) -> None:
        if not (
            self.rows.ndim == 2
            and self.weights.shape == self.rows.shape[:1]
            and self.rows.dtype == self.weights.dtype == np.float64
            and np.isfinite(self.rows).all()
            and ((self.weights > 0) & (self.weights < 1e300)).all()
        ):
            raise SymlogdensError("A sample needs finite rows, each with a positive weight.")

    @property
    def complete(self) -> bool:
        """Whether every distinct row of the data is here."""
        return len(self.rows) <= SAMPLE_ROWS

    def weighted_rows(self, total: float) -> tuple[Floats, Floats]:
        """Return rows in lexicographic order, and the shares of the `total` weight they stand for."""
        shares = self.weights / total
        if not self.complete:
            certain = shares > _CERTAIN_SHARE
            drawn = ~certain & (np.arange(len(shares)) < SAMPLE_ROWS)
            rest = max(1 - shares[certain].sum(), shares[drawn].sum())
            shares = np.where(certain, shares, drawn * shares * rest / shares[drawn].sum())
        order = np.lexsort(self.rows.T[::-1])
        order = order[shares[order] > 0]
        return self.rows[order], shares[order] / shares.sum()


def draw_sample(columns: Sequence[Floats], weights: Floats | None, total: float) -> RowSample:
    """Return the sample of the rows in `columns`, each of shape (n,), from data of `total` weight."""
    if not len(columns[0]):
        return RowSample(np.empty((0, len(columns))), np.empty(0))
    hashes = np.empty(len(columns[0]), dtype=np.uint64)
    for start in range(0, len(hashes), _HASHED_ROWS):
        rows = slice(start, start + _HASHED_ROWS)
        hashes[rows] = _hash_rows([values[rows] for values in columns])
    order, edges = _group_equal_rows(hashes, _shortlist(hashes, weights, total))
    sums = np.diff(edges) if weights is None else np.add.reduceat(weights[order], edges[:-1])
    kept = sums > total * _STORED_SHARE
    kept[: SAMPLE_ROWS + 1] = True  # one more than is used shows that the sample is incomplete
    groups = np.flatnonzero(kept)
    chosen = order[edges[groups]]
    return RowSample(
        np.column_stack([values[chosen] for values in columns]) + 0.0, sums[groups].astype(float)
    )


def merge_samples(parts: Sequence[RowSample], total: float) -> RowSample:
    """Return the sample of all the parts' data, whose weight is `total`."""
    rows = np.concatenate([part.rows for part in parts])
    return draw_sample(list(rows.T), np.concatenate([part.weights for part in parts]), total)


def _shortlist(hashes: NDArray[np.uint64], weights: Floats | None, total: float) -> Indices:
    """Return the rows that may be kept: those with a low hash, and those that may be frequent."""
    if len(hashes) > 16 * SAMPLE_ROWS:
        low = hashes < np.uint64(2**64 * 2 * SAMPLE_ROWS // len(hashes))
        if np.count_nonzero(np.diff(np.sort(hashes[low]))) > SAMPLE_ROWS + 100:
            buckets = hashes.astype(np.uint16)
            heavy = np.bincount(buckets, weights) > total * _STORED_SHARE
            return np.flatnonzero(low | heavy.take(buckets) if heavy.any() else low)
    return np.arange(len(hashes))


def _group_equal_rows(hashes: NDArray[np.uint64], rows: Indices) -> tuple[Indices, Indices]:
    """Return the `rows` in order of hash, and the places among them, from 0 to n, where the hash changes.

    The row's number replaces the low bits of its hash, since sorting is several times faster than `argsort`.
    """
    low_bits = np.uint64(2 ** len(hashes).bit_length() - 1)
    keys = hashes[rows] & ~low_bits
    keys |= rows.view(np.uint64)
    keys.sort()
    edges = np.flatnonzero(np.concatenate([[True], (keys[1:] ^ keys[:-1]) > low_bits, [True]]))
    keys &= low_bits
    return keys.view(np.int64), edges


def _hash_rows(columns: Sequence[Floats]) -> NDArray[np.uint64]:
    """Mix each column's bits into the hash with the multipliers of SplitMix64."""
    state = np.full(len(columns[0]), 0x9E3779B97F4A7C15, dtype=np.uint64)
    for values in columns:
        state += (values + 0.0).view(np.uint64)
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            state ^= state >> 32
            state *= np.uint64(multiplier)
        state ^= state >> 29
    return state
