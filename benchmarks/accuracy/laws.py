"""The laws that samples are drawn from.

The normal mixtures are those of Marron and Wand (1992), "Exact mean integrated squared error".
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize import brentq


@dataclass(frozen=True)
class Law:
    """A mixture of frozen SciPy distributions, as (weight, distribution) parts."""

    parts: tuple[tuple[float, Any], ...]
    in_family: bool = False

    def pdf(self, x: np.ndarray) -> np.ndarray:
        return sum(weight * part.pdf(x) for weight, part in self.parts)

    def ppf(self, p: float) -> float:
        ends = [part.ppf(p) for _, part in self.parts]
        return brentq(
            lambda x: sum(w * part.cdf(x) for w, part in self.parts) - p, min(ends) - 1, max(ends) + 1
        )

    def sample(self, size: int, rng: np.random.Generator) -> np.ndarray:
        sizes = rng.multinomial(size, [weight for weight, _ in self.parts])
        draws = [part.rvs(k, random_state=rng) for k, (_, part) in zip(sizes, self.parts, strict=True)]
        return rng.permutation(np.concatenate(draws))

    @property
    def open_above(self) -> bool:
        return any(np.isinf(part.support()[1]) for _, part in self.parts)

    @cached_property
    def grid(self) -> np.ndarray:
        """Points for the trapezoid rule: even over and beyond the bulk, and dense where each part is."""
        lo, hi = self.ppf(0.005), self.ppf(0.995)
        levels = 1 / (1 + np.exp(-np.sinh(np.linspace(-3.2, 3.2, 600 // len(self.parts)))))
        points = [np.linspace(lo - (hi - lo) / 2, hi + (hi - lo) / 2, 1200)]
        near = (hi - lo) * np.geomspace(1e-7, 0.02, 60)
        for _, part in self.parts:
            points.append(part.ppf(levels))
            points += [np.r_[end - near, end + near] for end in part.support() if np.isfinite(end)]
        return np.unique(np.concatenate(points))

    def squared_error(self, pdf: Any) -> float:
        """The integral of (pdf - true density)**2."""
        return float(np.trapezoid((pdf(self.grid) - self.pdf(self.grid)) ** 2, self.grid))


def single(distribution: Any, in_family: bool = False) -> Law:
    return Law(((1.0, distribution),), in_family)


def normals(*parts: tuple[float, float, float]) -> Law:
    """A normal mixture from (weight, mean, standard deviation) triples."""
    return Law(tuple((weight, stats.norm(mean, sd)) for weight, mean, sd in parts))


LAWS = {
    "normal": single(stats.norm(), in_family=True),
    "gamma(3)": single(stats.gamma(3), in_family=True),
    "Student(4)": single(stats.t(4), in_family=True),
    "uniform": single(stats.uniform(2, 3), in_family=True),
    "beta(2, 5)": single(stats.beta(2, 5), in_family=True),
    "skewed unimodal": normals((0.2, 0, 1), (0.2, 0.5, 2 / 3), (0.6, 13 / 12, 5 / 9)),
    "strongly skewed": normals(*[(1 / 8, 3 * ((2 / 3) ** k - 1), (2 / 3) ** k) for k in range(8)]),
    "kurtotic": normals((2 / 3, 0, 1), (1 / 3, 0, 0.1)),
    "outlier": normals((0.1, 0, 1), (0.9, 0, 0.1)),
    "bimodal": normals((0.5, -1, 2 / 3), (0.5, 1, 2 / 3)),
    "separated bimodal": normals((0.5, -1.5, 0.5), (0.5, 1.5, 0.5)),
    "skewed bimodal": normals((0.75, 0, 1), (0.25, 1.5, 1 / 3)),
    "trimodal": normals((0.45, -1.2, 0.6), (0.45, 1.2, 0.6), (0.1, 0, 0.25)),
    "claw": normals((0.5, 0, 1), *[(0.1, k / 2 - 1, 0.1) for k in range(5)]),
    "asymmetric claw": normals(
        (0.5, 0, 1), *[(2.0 ** (1 - k) / 31, k + 0.5, 2.0**-k / 10) for k in range(-2, 3)]
    ),
    "smooth comb": normals(*[(2 ** (5 - k) / 63, (65 - 96 / 2**k) / 21, 32 / 63 / 2**k) for k in range(6)]),
    "lognormal(0.8)": single(stats.lognorm(0.8)),
    "Weibull(1.5)": single(stats.weibull_min(1.5)),
    "Gumbel": single(stats.gumbel_r()),
    "skew normal(5)": single(stats.skewnorm(5)),
    "logistic": single(stats.logistic()),
    "Laplace": single(stats.laplace()),
    "triangular": single(stats.triang(0.3, -1, 3)),
    "trapezoid": single(stats.trapezoid(0.2, 0.7, 1, 2)),
    "Johnson SB": single(stats.johnsonsb(0.6, 1.1)),
    "Frechet(3)": single(stats.invweibull(3)),
    "log-logistic(2.5)": single(stats.fisk(2.5)),
    "Johnson SU": single(stats.johnsonsu(-1, 1.2)),
    "exponential and bump": Law(((0.7, stats.expon()), (0.3, stats.norm(4, 0.6)))),
    "two Students": Law(((0.6, stats.t(3, -2)), (0.4, stats.t(5, 2, 0.7)))),
}
