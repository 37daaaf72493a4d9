"""The histogram that the likelihood is taken over: a few hundred cells, fine where the data are dense."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.rounding import Spread

_MOST_BULK_CELLS = 280
_CELLS_PER_LOGIT = 1.5
_CELLS_PER_ASINH = 4.0
_GRADING = 4.0
_EMPTY_CELLS = 6
_OUTER_CELLS = 6
_LEAST_HEAPED_ROWS = 50.0  # a heaped cell still counts as this many rows, so that the CDF stays true
_HEAP_ERROR = 0.25  # the share of a heap's rows that spreading it may misplace
# A cell this full is known to 0.6%. Fuller ones are thinned, so that massive data spend terms on tails too.
_FULL_CELL = 30_000.0


@dataclass(frozen=True)
class Cells:
    """Cell i is (edges[i], edges[i + 1]); the edges span the data, in the user's variable.

    `counts` are the rows as they inform the fit: thinned by the known factor `exposure` where a cell is very
    full or heaped, and all together where the counts are noisier than independent rows would make them.
    No term may be narrower than the `resolution` of the cell it stands in.
    """

    edges: np.ndarray
    counts: np.ndarray
    exposure: np.ndarray
    resolution: np.ndarray
    centre: float
    scale: float

    @cached_property
    def padded(self) -> np.ndarray:
        """The edges, continued on both sides by empty cells of growing width in which tails are compared."""
        reach = np.cumsum(1.9 ** np.arange(_EMPTY_CELLS))
        return np.r_[
            self.edges[0] - self.resolution[0] * reach[::-1],
            self.edges,
            self.edges[-1] + self.resolution[-1] * reach,
        ]


def make_cells(spread: Spread) -> Cells:
    """Count the spread values in cells that resolve the bulk, the extremes and any gaps."""
    lower, centre, upper = spread.quantile(np.array([0.25, 0.5, 0.75]))
    scale = (upper - lower) / 1.349
    edges, counts = _count(spread, centre, scale, spread.rows)
    dispersion = _measure_dispersion(counts, np.diff(edges), spread.replication)
    if dispersion > 1.5:
        edges, counts = _count(spread, centre, scale, spread.rows / dispersion)
    else:
        counts /= dispersion
    widths = np.diff(edges)
    reach, heap_size = spread.vagueness(edges)
    # The outermost cells lack the rows that went to the last heap, so they are as doubtful as its own.
    for outer in (heap_size[:_OUTER_CELLS], heap_size[-_OUTER_CELLS:]):
        outer[:] = outer.max()
    doubt = np.minimum(_HEAP_ERROR**2 * heap_size / dispersion, counts / _LEAST_HEAPED_ROWS)
    exposure = 1 / np.hypot(1, counts / _FULL_CELL) / (1 + doubt)
    padded = np.r_[widths[0], widths, widths[-1]]
    resolution = np.maximum((padded[:-2] + widths + padded[2:]) / 3, reach)
    return Cells(edges, counts * exposure, exposure, resolution, float(centre), float(scale))


def _count(spread: Spread, centre: float, scale: float, rows: float) -> tuple[np.ndarray, np.ndarray]:
    """Edges that suit `rows` independent rows, and how many of those lie between them."""
    edges = spread.snap(_grade(spread.snap(_place_edges(spread, centre, scale, rows))))
    return edges, rows * np.diff(np.r_[0, spread.cdf(edges[1:-1]), 1]).clip(0)


def _place_edges(spread: Spread, centre: float, scale: float, rows: float) -> np.ndarray:
    """Edges evenly spaced in a sum of the CDF, its logit and the asinh of the standardised value."""
    first, last = spread.lower[0], spread.upper[-1]
    reach = np.arcsinh((np.array([first, last]) - centre) / scale)
    between = centre + scale * np.sinh(np.arange(reach[0], reach[1], 0.2)[1:])
    middles = (spread.lower + spread.upper) / 2
    knots = np.sort(np.r_[first, middles, between, last])
    share = np.interp(knots, middles, np.cumsum(spread.weight) - spread.weight / 2)
    slack = 2 / rows
    index = (
        min(4.5 * rows ** (1 / 3), _MOST_BULK_CELLS) * share
        + _CELLS_PER_LOGIT * np.log((share + slack) / (1 - share + slack))
        + _CELLS_PER_ASINH * np.arcsinh((knots - centre) / scale)
    )
    inner = np.linspace(index[0], index[-1], int(index[-1] - index[0]) + 2)[1:-1]
    return np.r_[first, np.interp(inner, index, knots), last]


def _grade(edges: np.ndarray) -> np.ndarray:
    """Split cells that are far wider than a neighbour, so that the flank of a cluster is resolved."""
    while True:
        widths = np.diff(edges)
        rising = np.flatnonzero(widths[1:] > _GRADING * widths[:-1])
        falling = np.flatnonzero(widths[:-1] > _GRADING * widths[1:])
        falling = falling[~np.isin(falling, rising + 1)]
        if not len(rising) + len(falling):
            return edges
        after, before = edges[rising + 1] + 2 * widths[rising], edges[falling + 1] - 2 * widths[falling + 1]
        edges = np.sort(np.concatenate([edges, after, before]))


def _measure_dispersion(counts: np.ndarray, widths: np.ndarray, replication: float) -> float:
    """How many times the variance of the counts exceeds Poisson's, as with repeated rows or mild heaping.

    Each cell is compared with the line through its neighbours' log-heights. The median keeps real features
    from counting, and an excess within its own sampling error is ignored. The mean is believed only as far as
    `replication` explains it.
    """
    full = np.flatnonzero(np.minimum(np.minimum(counts[:-2], counts[2:]), counts[1:-1]) >= 3)
    if len(full) < 20:
        return 1.0
    left, middle, right = (np.log(counts[full + k] / widths[full + k]) for k in range(3))
    lean = (widths[full + 1] + widths[full + 2]) / (widths[full] + 2 * widths[full + 1] + widths[full + 2])
    variance = lean**2 / counts[full] + 1 / counts[full + 1] + (1 - lean) ** 2 / counts[full + 2]
    squares = (middle - lean * left - (1 - lean) * right) ** 2 / variance
    excess = float(np.median(squares)) / 0.455 / np.exp(5 / np.sqrt(len(full)))
    excess = min(excess, counts.sum() / (10 * len(counts)))
    return max(1.0, excess, min(float(squares.mean()), replication))
