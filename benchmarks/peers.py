"""Other libraries' one-column density estimators, each on its defaults.

Every function fits a 1-D array and returns an `Estimate`. A library is imported only when it is used.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr


@dataclass(frozen=True)
class Estimate:
    """A fitted density: `pdf` takes an array, `ppf` one probability."""

    pdf: Callable[[np.ndarray], np.ndarray]
    ppf: Callable[[float], float]


def _tabulated(grid: np.ndarray, heights: np.ndarray) -> Estimate:
    heights = np.maximum(heights, 0)

    def ppf(p: float) -> float:
        mass = np.cumsum(np.r_[0, np.diff(grid) * (heights[1:] + heights[:-1])])
        return float(np.interp(p * mass[-1], mass, grid))

    return Estimate(lambda x: np.interp(x, grid, heights, left=0, right=0), ppf)


def _normal_mixture_quantile(weights: np.ndarray, means: np.ndarray, sds: np.ndarray, p: float) -> float:
    lo, hi = np.min(means - 9 * sds), np.max(means + 9 * sds)
    return brentq(lambda x: weights @ ndtr((x - means) / sds) - p, lo, hi)


def fit_scipy_kde(values: np.ndarray) -> Estimate:
    """`scipy.stats.gaussian_kde`, with Scott's bandwidth."""
    from scipy.stats import gaussian_kde

    kde = gaussian_kde(values)
    return Estimate(kde, partial(_normal_mixture_quantile, kde.weights, values, np.sqrt(kde.covariance[0])))


def fit_kdepy(values: np.ndarray, bandwidth: str) -> Estimate:
    """KDEpy's `FFTKDE` on its own grid; `bandwidth` is "silverman" or "ISJ"."""
    from KDEpy import FFTKDE

    return _tabulated(*FFTKDE(bw=bandwidth).fit(values).evaluate())


def fit_fastkde(values: np.ndarray) -> Estimate:
    """fastKDE's self-consistent estimate on its own grid."""
    from fastkde import fastKDE

    heights, grid = fastKDE.pdf(values, use_xarray=False)
    return _tabulated(grid, heights)


def fit_kde1d(values: np.ndarray) -> Estimate:
    """pyvinecopulib's local-likelihood `Kde1d`."""
    from pyvinecopulib.core import Kde1d

    kde = Kde1d()
    kde.fit(values)
    return Estimate(kde.pdf, lambda p: float(kde.icdf(np.array([p]))[0]))


def fit_gaussian_mixture(values: np.ndarray, most_components: int = 10) -> Estimate:
    """scikit-learn's `GaussianMixture` with the lowest BIC among 1 to `most_components` components."""
    from sklearn.mixture import GaussianMixture

    rows = values[:, None]
    sizes = range(1, min(most_components, len(values)) + 1)
    best = min((GaussianMixture(k, random_state=0).fit(rows) for k in sizes), key=lambda m: m.bic(rows))
    means, sds = best.means_.ravel(), np.sqrt(best.covariances_.ravel())
    return Estimate(
        lambda x: np.exp(best.score_samples(x[:, None])),
        partial(_normal_mixture_quantile, best.weights_, means, sds),
    )


PEERS: dict[str, Callable[[np.ndarray], Estimate]] = {
    "gaussian_kde": fit_scipy_kde,
    "KDEpy Silverman": partial(fit_kdepy, bandwidth="silverman"),
    "KDEpy ISJ": partial(fit_kdepy, bandwidth="ISJ"),
    "fastKDE": fit_fastkde,
    "Kde1d": fit_kde1d,
    "Gaussian mixture": fit_gaussian_mixture,
}
