"""Monsalve's measure of fit: how closely the estimated CDF follows the sample CDF."""

from typing import Any

import numpy as np

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.joint_scores import check_joint, weighted_rows
from symlogdens.forms.form import Array
from symlogdens.joint.dominance import empirical_cdf
from symlogdens.joint.proposal import sobol_points
from symlogdens.limits import whole_number

_POINTS = 2048
# The box leaves out this share of the rows at each end of a column, so that an outlier cannot empty it.
_TRIMMED = 0.005


def cdf_pairs(density: Any, data: Any, points: Any = None) -> tuple[Array, Array]:
    """The sample CDF of `data` and the estimated CDF, at `points` or at points that fill the data's box."""
    single = isinstance(density, Density)
    names = [density.name] if single else check_joint(density).names
    rows, weights, _ = weighted_rows(data, names)
    if points is None:
        lower, upper = np.quantile(
            rows, [_TRIMMED, 1 - _TRIMMED], axis=0, weights=weights, method="inverted_cdf"
        )
        points = lower + (upper - lower) * sobol_points(len(names), 1)[:_POINTS]
    else:
        points = weighted_rows(points, names)[0]
    return empirical_cdf(rows, weights, points), density.cdf(points[:, 0] if single else points)


def fitness(density: Any, data: Any, points: Any = None, bins: int = 10) -> float:
    """Monsalve's q = r² / ((1 + |b|)(1 + |a - 1|)), from the line estimated CDF = a · sample CDF + b.

    The CDFs are compared at 2,048 fixed points that fill the data's box, or at `points`, such as the data.
    The line is fitted by weighted least squares: the range of the sample CDF is cut into `bins` equal parts,
    and a point's weight is 1 over the number of points in its part. q is 1 for a perfect fit.

    >>> import symlogdens as sld
    >>> rows = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 2]], 1000)
    >>> sld.fitness(sld.fit(rows, method="gram-schmidt"), rows) > 0.97
    True
    """
    bins = whole_number(bins, "bins", 1, 10_000)
    sample, estimated = cdf_pairs(density, data, points)
    if np.ptp(sample) < 1e-12:
        raise SymlogdensError(
            "The sample CDF is the same at every point, so no line can be fitted; "
            "give more rows or fewer columns."
        )
    # The small shift puts a value that lies on an edge in the same part, however it was rounded.
    part = np.minimum(((sample - sample.min()) / np.ptp(sample) * bins + 1e-9).astype(int), bins - 1)
    weights = 1 / np.bincount(part)[part]
    (spread, joint), (_, own) = np.cov(sample, estimated, aweights=weights, ddof=0)
    if not own > 1e-30:
        return 0.0
    slope = joint / spread
    intercept = np.average(estimated - slope * sample, weights=weights)
    return float(slope * joint / own / ((1 + abs(intercept)) * (1 + abs(slope - 1))))
