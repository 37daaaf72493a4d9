"""Backward elimination of terms, from a quadratic approximation of the penalised log-likelihood."""

from collections.abc import Sequence

import numpy as np

from symlogdens.estimators.joint_default.model import PRICE
from symlogdens.joint.parts import Array


def prune(groups: Sequence[tuple[Array, Array, np.ndarray]], most: int) -> list[tuple[Array, np.ndarray]]:
    """Drop the terms that gain too little, and the next weakest until at most `most` optional ones are left in all.

    A group is k fits of p terms: their estimates (k, p), covariances (k, p, p), and which terms are optional (k, p).
    Return for each group the best estimates without the dropped terms, and the optional terms that are left.
    """
    least_gain = PRICE
    while True:
        groups = [_eliminate(*group, least_gain) for group in groups]
        if sum(left.sum() for _, _, left in groups) <= max(most, 0):
            return [(estimates, left) for estimates, _, left in groups]
        least_gain *= 1.2


def _eliminate(
    estimates: Array, covariances: Array, optional: np.ndarray, least_gain: float
) -> tuple[Array, Array, np.ndarray]:
    """Condition each fit on its weakest term being zero, again and again while that gains under `least_gain` nats."""
    estimates, covariances, left = estimates.copy(), covariances.copy(), optional.copy()
    while True:
        variances = np.maximum(np.diagonal(covariances, axis1=1, axis2=2), 1e-300)
        gains = np.where(left, estimates**2 / variances / 2, np.inf)
        fits = np.flatnonzero(~(gains.min(axis=1) >= least_gain))
        if not len(fits):
            return np.where(optional & ~left, 0.0, estimates), covariances, left
        terms = gains[fits].argmin(axis=1)
        column = covariances[fits, :, terms]
        ratio = column / variances[fits, terms, None]
        estimates[fits] -= ratio * estimates[fits, terms, None]
        covariances[fits] -= ratio[:, :, None] * column[:, None]
        covariances[fits, terms] = covariances[fits, :, terms] = 0
        left[fits, terms] = False
