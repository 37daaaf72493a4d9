"""Which ends of the support are worth trying, judged from the most extreme rows."""

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells
from symlogdens.estimators.likelihood.mesh import End

_ZERO_COST, _JUMP_COST, _VANISHING_COST = 2.5, 4.5, 6.0
_CERTAIN = 14.0
_FAR = 4.0
_INDICES = np.array([0.15, 0.25, 0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 1.75, 2, 2.3, 2.6, 3, 5, 8, 16])
_JUMP, _SOFT = 6, _INDICES >= 5
_OFFSETS = np.geomspace(1e-5, 30, 56)


def propose_ends(cells: Cells, side: int, declared: float | None, extreme: float) -> list[End]:
    """The ends to try on one side (0 is the lower). `extreme` is the outermost recorded value there."""
    sign = 1 - 2 * side
    edges, counts = sign * cells.edges[::sign], (cells.counts / cells.exposure)[::sign]
    open_end = End(-sign * np.inf)
    reach = _FAR * (edges[-1] - edges[0])
    if declared is not None:
        # An end far from the data only cuts off a tail that is fitted as an open one.
        return [End(declared)] if edges[0] - sign * declared < reach else [open_end]

    inset = sign * extreme - edges[0]
    window = min(1.8 * counts.sum() ** 0.6, counts.sum() / 2)
    offsets, likelihood, lumpy = _profile_end(edges, counts, inset, window)
    # Clusters near the end are no power law, and would pass for a jump. Only the last one is then heard.
    least_evidence = 0.5
    while lumpy and window > 8:
        window, least_evidence = window / 2, 3.0
        offsets, likelihood, lumpy = _profile_end(edges, counts, inset, window)
    reached = offsets[-1] / _OFFSETS[-1]
    by_index = likelihood.max(axis=1)
    jumps = by_index[_JUMP] > by_index.max() - 3
    index = _JUMP if jumps else int(by_index[_INDICES <= 3].argmax())
    vanishes = index > _JUMP
    evidence = by_index[index] - by_index[_SOFT].max()
    # A small cluster at the extreme looks like a jump from afar. The last few rows tell them apart.
    closer = _profile_end(edges, counts, inset, window / 5)[1].max(axis=1)
    closer_evidence = closer[index] - closer[_SOFT].max()
    certain = evidence > _CERTAIN and closer_evidence > 1.5

    ends = []
    zero_fits = False
    if sign * extreme >= 0 and edges[0] < reach:
        zero = min(edges[0], 0.0)
        nearest = np.abs(offsets - (edges[0] - zero)).argmin()
        zero_fits = likelihood[:, nearest].max() > by_index.max() - 3
        if zero_fits or vanishes or not certain:
            ends.append(End(sign * zero + 0.0, _ZERO_COST, reason="no value lies beyond zero"))
    offset = offsets[likelihood[index].argmax()]
    # Where the density fades out near zero, zero is its end; only a jump is believed elsewhere.
    if ends and vanishes and (offset > edges[0] or edges[0] < reached):
        zero_fits = True
    if (
        evidence > (3 if vanishes else least_evidence)
        and closer_evidence > -1.5
        and (not zero_fits or offset < 0)
    ):
        reason = "falls to zero" if vanishes else "jumps" if jumps else "is infinite"
        cost = _VANISHING_COST if vanishes else _JUMP_COST
        position = extreme if offset == -inset else sign * (edges[0] - offset)
        ends.append(End(float(position), cost, not jumps, True, f"the density {reason} there"))
    if not certain or not ends or (vanishes and not zero_fits):
        ends.append(open_end)
    return ends


def _profile_end(
    edges: np.ndarray, counts: np.ndarray, inset: float, window: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The offsets, the log-likelihood (indices, offsets) of the lowest `window` rows if their CDF is
    (x - edges[0] + offset)**index, and whether they are too lumpy for any such law.

    Index 1 is a jump, less is an infinite density, and a large index is an open tail. As in estimation by
    maximum spacing, the gap beyond the lowest row counts as a row. If that row is rounded, by up to `inset`,
    and repeated, the end may also lie inside its interval.
    """
    size = int(np.clip(np.searchsorted(np.cumsum(counts), window) + 1, 3, len(counts)))
    spans, counts = edges[: size + 1] - edges[0], counts[:size]
    offsets = _OFFSETS * spans[-1]
    if inset > 0 and counts[0] > 4:
        offsets = np.r_[-inset, -inset / 2, 0, offsets]
        spans = spans[1:]
    else:
        offsets = np.r_[np.array([1e-3, 0.03]) * min(spans[1], offsets[0]), offsets]
        counts = np.r_[1, counts]
    logs = np.log((spans + offsets[:, None]) / (spans[-1] + offsets[:, None]))
    shares = np.diff(np.exp(_INDICES[:, None, None] * logs), prepend=0)
    likelihood = np.log(np.maximum(shares, 1e-300)) @ counts
    likelihood[np.ix_(_INDICES != 1, offsets < 0)] = -np.inf
    deviance = 2 * (counts @ np.log(counts / counts.sum() + 1e-300) - likelihood.max())
    return offsets, likelihood, bool(deviance > len(counts) + 4 * np.sqrt(2 * len(counts)))
