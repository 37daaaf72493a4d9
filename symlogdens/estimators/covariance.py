"""The mean and covariance of several columns, refused where one column is a linear function of the others."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symlogdens.data.summary import Summary
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array

# Below this share of a column's variance, what the others leave unexplained is rounding error.
_LEAST_RESIDUAL = 1e-13


def covariance_from_moments(moment: Callable[[tuple[int, ...]], Any], dim: int) -> tuple[Array, Array]:
    """The mean (dim,) and covariance (dim, dim), subtracted in the arithmetic of `moment` and rounded."""
    units = np.eye(dim, dtype=int)
    means = [moment(tuple(unit.tolist())) for unit in units]
    products = [[moment(tuple((a + b).tolist())) for b in units] for a in units]
    return np.array(means, dtype=float), (np.array(products) - np.outer(means, means)).astype(float)


def summary_covariance(summary: Summary) -> tuple[Array, Array]:
    """The mean and the maximum-likelihood covariance of all rows, or without moments of the kept rows."""
    if summary.effective_count <= summary.dim + 1:
        raise SymlogdensError(
            f"{summary.effective_count:.3g} rows are too few for {summary.dim} columns; give more rows or "
            "fewer columns."
        )
    if summary.order < 2:
        centre = summary.row_weights @ summary.rows
        mean, covariance = centre, np.cov((summary.rows - centre).T, aweights=summary.row_weights, ddof=0)
    else:
        mean, covariance = covariance_from_moments(summary.moment, summary.dim)
    factor_covariance(covariance, summary.columns)
    return mean, covariance


def factor_covariance(covariance: Array, names: Sequence[str]) -> Array:
    """The unit lower triangular L for which the entries of L⁻¹x are uncorrelated."""
    rest, lower = covariance.copy(), np.eye(len(names))
    for k, name in enumerate(names):
        if not covariance[k, k] > 0:
            raise SymlogdensError(f"{name!r} has no positive variance, so it has no density; leave it out.")
        if not rest[k, k] > _LEAST_RESIDUAL * covariance[k, k]:
            raise SymlogdensError(
                f"{name!r} has no variance beside {', '.join(map(repr, names[:k]))}: it is a linear function "
                "of them, so there is no joint density; leave it out."
            )
        lower[k:, k] = rest[k:, k] / rest[k, k]
        rest -= np.outer(lower[:, k], rest[k])
    return lower
