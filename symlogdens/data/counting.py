"""A shortcut past sorting: count many rows on an even grid, and keep only the few that need to be exact."""

import math

import numpy as np

_LEAST_ROWS = 2**19
_PILOT_ROWS = 2**13
_WINDOWS = 64
_BUCKETS = 2**16  # the first and the last take the rows beyond the grid
_CACHED_ROWS = 2**17
_MOST_EXACT = 0.15  # with a larger share of rows to keep, sorting is quicker
_RARE_TIES = 0.004


def count_on_grid(
    values: np.ndarray, bulk_cells: int, tail_cells: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Return two sorted runs of weighted points for finite `values`, or None if they are better sorted.

    A bucket that holds at most 1/`bulk_cells` of the rows, and 1/`tail_cells` of those beyond it, stands as
    its two ends. Buckets are a power of 2 wide, so each is a node of the histogram's tree. Rows with ties
    are not counted so: they sort quickly, and their exact values matter.
    """
    if len(values) < _LEAST_ROWS:
        return None
    pilot = np.sort(values[:: len(values) // _PILOT_ROWS | 1])
    with np.errstate(over="ignore"):
        if np.mean(pilot[1:] == pilot[:-1]) > _RARE_TIES or not (grid := _place_grid(pilot, bulk_cells)):
            return None
        step, origin = grid
        buckets, counts = _count(values, step, origin)

    lower, through = (origin + np.arange(_BUCKETS)) * step, np.cumsum(counts)
    beyond = np.minimum(through - counts, len(values) - through)
    exact = (counts * bulk_cells > len(values)) | (counts * tail_cells > beyond)
    exact |= (lower == 0) | (lower == -step)  # these two span many nodes
    exact[[0, -1]] = True
    if counts @ exact > _MOST_EXACT * len(values):
        return None
    starts = range(0, len(values), _CACHED_ROWS)
    kept = [values[k : k + _CACHED_ROWS][exact.take(buckets[k : k + _CACHED_ROWS])] for k in starts]
    rows = np.sort(np.concatenate(kept))

    counted = np.flatnonzero(counts * ~exact)
    # Which edge belongs to a node depends on its sign, so both ends lie just inside.
    edges = np.column_stack([lower[counted], lower[counted] + step])
    ends = np.nextafter(edges, edges[:, ::-1]).ravel()
    return np.concatenate([ends, rows]), np.concatenate(
        [np.repeat(counts[counted] / 2, 2), np.ones(len(rows))]
    )


def _place_grid(pilot: np.ndarray, bulk_cells: int) -> tuple[float, int] | None:
    """The buckets' width and the first one's number; None if no grid covers enough of the rows.

    The width is the largest power of 2 that resolves all but the densest twentieth of the rows.
    """
    windows = np.sort(np.diff(pilot[:: len(pilot) // _WINDOWS]))
    step = math.ldexp(0.5, math.frexp(0.9 * windows[_WINDOWS // 20] * _WINDOWS / bulk_cells)[1])
    starts = np.arange(0, len(pilot), len(pilot) // 256)
    covered = pilot.searchsorted(pilot[starts] + step * (_BUCKETS - 3), side="right") - starts
    first, most = starts[covered.argmax()], covered.max()
    middle = (pilot[first] / 2 + pilot[first + most - 1] / 2) / step
    if most < (1 - _MOST_EXACT) * len(pilot) or not (abs(middle) < 2**40 and 1e-290 < step < 1e290):
        return None
    return step, math.floor(middle) - _BUCKETS // 2


def _count(values: np.ndarray, step: float, origin: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's bucket, and each bucket's count."""
    buckets, counts = np.empty(len(values), dtype=np.uint16), np.zeros(_BUCKETS, dtype=np.intp)
    scratch = np.empty(_CACHED_ROWS)
    for start in range(0, len(values), _CACHED_ROWS):
        rows, numbers = values[start : start + _CACHED_ROWS], buckets[start : start + _CACHED_ROWS]
        places = np.multiply(rows, 1 / step, out=scratch[: len(rows)])
        places -= origin
        numbers[:] = places.clip(0, _BUCKETS - 1, out=places)
        counts += np.bincount(numbers, minlength=_BUCKETS)
    return buckets, counts
