"""The peers, each on its defaults: a function from rows (n, dim) to a log-density of points (m, dim)."""

from collections.abc import Callable

import numpy as np
import pyvinecopulib as pv
from pyvinecopulib.core import Kde1d
from scipy.stats import gaussian_kde
from sklearn.mixture import GaussianMixture

LogDensity = Callable[[np.ndarray], np.ndarray]


def fit_kernel(rows: np.ndarray) -> LogDensity:
    """SciPy's Gaussian kernel estimate. With two columns, Scott's rule and Silverman's are the same."""
    estimate = gaussian_kde(rows.T)
    return lambda points: estimate.logpdf(points.T)


def fit_vine(rows: np.ndarray) -> LogDensity:
    """`Kde1d` margins joined by a vine copula chosen among all of pyvinecopulib's families."""
    margins = [Kde1d() for _ in rows.T]
    for margin, values in zip(margins, rows.T, strict=True):
        margin.fit(np.ascontiguousarray(values))
    copula = pv.Vinecop.from_data(np.asfortranarray(pv.to_pseudo_obs(rows)))

    def logpdf(points: np.ndarray) -> np.ndarray:
        pairs = list(zip(margins, np.ascontiguousarray(points.T), strict=True))
        uniform = np.array([margin.cdf(values) for margin, values in pairs]).T.clip(1e-10, 1 - 1e-10)
        with np.errstate(divide="ignore"):
            levels = np.log(copula.pdf(uniform)) + sum(np.log(margin.pdf(values)) for margin, values in pairs)
        return np.fmax(levels, -np.inf)  # far out it can be NaN, which is scored as a density of zero

    return logpdf


def fit_mixture(rows: np.ndarray, most: int = 12) -> LogDensity:
    """scikit-learn's Gaussian mixture of the standardised rows, with 1 to `most` components by BIC."""
    centre, scale = rows.mean(axis=0), rows.std(axis=0)
    standard = (rows - centre) / scale
    mixtures = [GaussianMixture(count, random_state=0).fit(standard) for count in range(1, most + 1)]
    best = min(mixtures, key=lambda mixture: mixture.bic(standard))
    return lambda points: best.score_samples((points - centre) / scale) - np.log(scale).sum()


PEERS = {"`gaussian_kde`": fit_kernel, "vine copula": fit_vine, "Gaussian mixture": fit_mixture}
