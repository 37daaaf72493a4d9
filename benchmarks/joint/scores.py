"""Held-out log-likelihood that neither rewards spikes on ties nor is ruled by one stray row."""

from collections.abc import Callable

import numpy as np
from scipy.stats import t as student

from benchmarks.joint.peers import LogDensity

GUARD_WEIGHT = 1e-3
FOLDS = 3


def spread_ties(rows: np.ndarray) -> np.ndarray:
    """Spread each value uniformly over its rounding interval: the median gap between distinct values."""
    units = np.array([np.median(np.diff(np.unique(values))) for values in rows.T])
    tied = np.array([len(np.unique(values)) < 0.9 * len(values) for values in rows.T])
    return rows + units * tied * np.random.default_rng(1).uniform(-0.5, 0.5, rows.shape)


def score_rows(logpdf: LogDensity, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """The log-density at each test row, after mixing in 0.1% of one wide Student law."""
    guard = student.logpdf(test, 2, train.mean(axis=0), 3 * train.std(axis=0)).sum(axis=1)
    return np.logaddexp(np.log1p(-GUARD_WEIGHT) + logpdf(test), np.log(GUARD_WEIGHT) + guard)


def cross_validate(fit: Callable[[np.ndarray], LogDensity], rows: np.ndarray, recorded: bool) -> float:
    """The mean held-out score of the spread rows. With `recorded`, the fit sees the recorded ties."""
    spread, fold = spread_ties(rows), np.arange(len(rows)) % FOLDS
    scores = []
    for k in range(FOLDS):
        train = (rows if recorded else spread)[fold != k]
        scores.append(score_rows(fit(train), train, spread[fold == k]))
    return float(np.concatenate(scores).mean())
