"""The methods under comparison."""

import warnings
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.peers import PEERS, Estimate


def score_peers(values: np.ndarray, measure: Callable[[Estimate], Sequence[float]], size: int) -> np.ndarray:
    """`measure` of each peer's fit, shape (peers, size); NaN where one fails."""
    scores = np.full((len(PEERS), size), np.nan)
    for row, fit in zip(scores, PEERS.values(), strict=True):
        with warnings.catch_warnings(action="ignore"):
            try:
                row[:] = measure(fit(values))
            except (ValueError, IndexError, MemoryError):
                continue
    return scores
