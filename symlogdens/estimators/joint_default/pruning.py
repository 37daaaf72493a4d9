"""Backward elimination of terms, from a quadratic approximation of the penalised log-likelihood."""

from collections.abc import Sequence

import numpy as np

from symlogdens.estimators.joint_default.model import PRICE
from symlogdens.forms.form import Array


def prune(groups: Sequence[tuple[Array, Array, Array]], most: int) -> list[tuple[Array, np.ndarray]]:
    """Drop the terms that gain too little, and the next weakest until at most `most` optional ones are left.

    When few of many terms are left, they may be there by chance: the price of one in m is then ½ + log m
    nats.

    A group is k fits of p terms: their estimates (k, p), covariances (k, p, p), and each term's cost (k, p):
    the multiple of `PRICE` that it must gain, or zero if it is not optional. Return for each group the best
    estimates without the dropped terms, and the optional terms that are left.
    """
    offered, price = _count(groups), PRICE
    while True:
        groups = [_eliminate(*group, price) for group in groups]
        left = _count(groups)
        if not left or (left <= most and price >= 0.5 + np.log(offered / left)):
            return [(estimates, costs > 0) for estimates, _, costs in groups]
        price *= 1.2


def _count(groups: Sequence[tuple[Array, Array, Array]]) -> int:
    return sum(int(np.count_nonzero(costs)) for _, _, costs in groups)


def _eliminate(
    estimates: Array, covariances: Array, costs: Array, price: float
) -> tuple[Array, Array, Array]:
    """Condition each fit on its weakest term being zero, repeatedly, while that gains less than it must."""
    estimates, covariances, costs = estimates.copy(), covariances.copy(), costs.copy()
    while True:
        variances = np.maximum(np.diagonal(covariances, axis1=1, axis2=2), 1e-300)
        gains = np.divide(
            estimates**2, 2 * variances * costs, out=np.full_like(costs, np.inf), where=costs > 0
        )
        fits = np.flatnonzero(~(gains.min(axis=1) >= price))
        if not len(fits):
            return estimates, covariances, costs
        terms = gains[fits].argmin(axis=1)
        column = covariances[fits, :, terms]
        ratio = column / variances[fits, terms, None]
        estimates[fits] -= ratio * estimates[fits, terms, None]
        covariances[fits] -= ratio[:, :, None] * column[:, None]
        covariances[fits, terms] = covariances[fits, :, terms] = 0
        estimates[fits, terms] = costs[fits, terms] = 0
