"""Heaps: values that hold more rows than their neighbours, because some rows were rounded more coarsely."""

from typing import NamedTuple

import numpy as np

_TIES_SEARCHED = 128
_MOST_LAYERS = 4


class Heaps(NamedTuple):
    """Layer i is `rows[i]` rows recorded at value number `bins[i]`, from up to `reach[i]` either side."""

    bins: np.ndarray
    rows: np.ndarray
    reach: np.ndarray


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


def find_heaps(values: np.ndarray, ties: np.ndarray, weight: np.ndarray, unit: float) -> Heaps:
    """The rows by which each value stands out from its neighbours, and how far they may have been moved.

    Those rows were rounded to the spacing of the values that are about as frequent. A heap with no such
    peers is spread over the rows around it.
    """
    if ties.max() < 2.5:
        return Heaps(np.zeros(0, dtype=int), np.zeros(0), np.zeros(0))
    ordinary = _ordinary_ties(values, ties, unit)
    comparable = np.maximum(0.7 * ties - 1.5 * np.sqrt(ties), 1.5)
    large = weight >= 0.1  # may be a true peak on a coarse lattice
    threshold = np.where(large, ties / 3, comparable)
    threshold[[0, -1]] = ties[[0, -1]] / 5  # the density may be infinite at an end
    heaps = np.flatnonzero((ties > 2.5) & (ordinary < threshold))

    others, distances = _nearest(values, heaps, np.flatnonzero(ties > 1.5))
    distances[ties[others] < comparable[heaps, None]] = np.inf
    # On an even lattice the nearest three peers are 1, 1 and 2 spacings away; by chance one may be close.
    nearest = np.sort(distances, axis=1)[:, :3] / [1, 2, 2]
    furthest = np.where(np.isfinite(nearest), nearest, 0).max(axis=1)
    spacing = np.where(np.isfinite(nearest[:, 1]), furthest, np.inf)

    shares = np.cumsum(weight) - weight / 2
    around = 2 * weight[heaps] + 0.05
    levels = shares[heaps] + [[-1], [1]] * around
    sides = np.abs(np.interp(levels, shares, values) - values[heaps])
    # Rows beyond a gap are not around it, so the nearer side limits the window.
    window = np.minimum(sides.sum(axis=0), 3 * np.where(abs(levels - 0.5) < 0.5, sides, np.inf).min(axis=0))
    # A large heap is spread only until it is twice as high as its neighbours, so that it stays a mode.
    level = np.where(large & (ordinary > ties / 5), unit * (ties / ordinary - 1), np.inf)[heaps]
    reach = np.maximum(np.minimum.reduce([spacing, window, level]), unit) / 2
    return _peel(values[heaps], Heaps(heaps, (ties - ordinary)[heaps], reach))


def _nearest(values: np.ndarray, chosen: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each chosen value, the numbers of the nearest others, lower half first, and their distances."""
    places = np.searchsorted(among, chosen)[:, None] + np.r_[-_TIES_SEARCHED:0, 1 : _TIES_SEARCHED + 1]
    others = among[places.clip(0, len(among) - 1)]
    exists = (places >= 0) & (places < len(among))
    return others, np.where(exists, np.abs(values[others] - values[chosen, None]), np.inf)


def _peel(values: np.ndarray, heaps: Heaps) -> Heaps:
    """Split heaps into layers. One at 50 also holds rows rounded to 5, as many as those at 45 and 55 do."""
    numbers = np.arange(len(values))
    others, distances = _nearest(values, numbers, numbers)
    reach = heaps.reach[:, None]
    finer = heaps.rows[others] * ((distances < 1.5 * reach) & (heaps.reach[others] < 0.9 * reach))
    beneath = np.sqrt(finer[:, :_TIES_SEARCHED].max(axis=1) * finer[:, _TIES_SEARCHED:].max(axis=1))
    passed_on, model = np.minimum(beneath / heaps.rows, 1), others[numbers, finer.argmax(axis=1)]
    layers, left, like = [], heaps.rows, numbers
    for depth in range(1, _MOST_LAYERS + 1):
        rest = left * passed_on[like] * (depth < _MOST_LAYERS)
        layers.append((heaps.bins, left - rest, heaps.reach[like]))
        left, like = rest, model[like]
    bins, rows, reaches = map(np.concatenate, zip(*layers, strict=True))
    return Heaps(bins[rows > 0], rows[rows > 0], reaches[rows > 0])
