"""Monsalve's measure of fit: how closely the estimated CDF follows the sample CDF."""

from typing import Any

import numpy as np

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.joint_scores import Ecdf, check_joint
from symlogdens.joint.parts import Array
from symlogdens.limits import whole_number

_MOST_ROWS = 5000


def cdf_pairs(density: Any, data: Any) -> tuple[Array, Array]:
    """The sample CDF and the estimated CDF at the rows of `data`, or at 5,000 of them if there are more."""
    ecdf, estimated = _compare(density, data)
    return ecdf.values, estimated


def _compare(density: Any, data: Any) -> tuple[Ecdf, Array]:
    if isinstance(density, Density):
        ecdf = Ecdf.from_data(data, [density.name], _MOST_ROWS)
        return ecdf, density.cdf(ecdf.points[:, 0])
    ecdf = Ecdf.from_data(data, check_joint(density).names, _MOST_ROWS)
    return ecdf, density.cdf(ecdf.points)


def fitness(density: Any, data: Any, bins: int = 10) -> float:
    """Monsalve's q = r² / ((1 + |b|)(1 + |a - 1|)), from the line estimated CDF = a · sample CDF + b.

    The line is fitted by weighted least squares. The range of the sample CDF is cut into `bins` equal parts, and
    a row's weight is 1 over the number of rows in its part. q is 1 for a perfect fit.

    >>> import symlogdens as sld
    >>> rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 2]], 1000)
    >>> sld.fitness(sld.fit(rows, method="gram-schmidt"), rows) > 0.97
    True
    """
    bins = whole_number(bins, "bins", 1, 10_000)
    ecdf, estimated = _compare(density, data)
    return score_line(ecdf.values, estimated, ecdf.repeats, bins)


def score_line(sample: Array, estimated: Array, repeats: Array, bins: int) -> float:
    """q for pairs of CDF values, each of which stands for `repeats` rows."""
    if np.ptp(sample) < 1e-12:
        raise SymlogdensError(
            "The sample CDF is the same at every row, so no line can be fitted; give more rows or fewer columns."
        )
    # The small shift puts a value that lies on an edge in the same part, however it was rounded.
    part = np.minimum(((sample - sample.min()) / np.ptp(sample) * bins + 1e-9).astype(int), bins - 1)
    weights = repeats / np.bincount(part, repeats)[part]
    (spread, joint), (_, own) = np.cov(sample, estimated, aweights=weights, ddof=0)
    if not own > 1e-30:
        return 0.0
    slope = joint / spread
    intercept = np.average(estimated - slope * sample, weights=weights)
    return float(slope * joint / own / ((1 + abs(intercept)) * (1 + abs(slope - 1))))
