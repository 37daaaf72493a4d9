"""Laws of several variables, each a sampler and its true log-density, written with SciPy alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logsumexp


class Law(NamedTuple):
    draw: Callable[[np.random.Generator, int], np.ndarray]
    logpdf: Callable[[np.ndarray], np.ndarray]
    support: Any = None

    def sample(self, size, seed=0):
        return self.draw(np.random.default_rng(seed), size)

    def divergence(self, logpdf):
        """The Kullback-Leibler divergence of an estimate from the law, on fresh rows."""
        rows = self.sample(10_000, seed=99)
        return np.mean(self.logpdf(rows) - np.maximum(logpdf(rows), self.logpdf(rows) - 20))


def chain(*steps, support=None):
    """Each step takes the earlier columns and returns the SciPy law of the next one."""

    def draw(rng, size):
        columns = []
        for step in steps:
            columns.append(step(*columns).rvs(size, random_state=rng))
        return np.column_stack(columns)

    def logpdf(rows):
        return sum(step(*rows.T[:k]).logpdf(rows[:, k]) for k, step in enumerate(steps))

    return Law(draw, logpdf, support)


def clusters(centres):
    parts = [stats.multivariate_normal(centre, 0.3 + 0.3 * k) for k, centre in enumerate(centres)]

    def draw(rng, size):
        return np.array([part.rvs(size, rng) for part in parts])[
            rng.integers(len(parts), size=size), range(size)
        ]

    return Law(
        draw, lambda rows: logsumexp([part.logpdf(rows) for part in parts], axis=0) - np.log(len(parts))
    )


NORMAL = chain(stats.norm, lambda x: stats.norm(0.6 * x, 0.8))
SKEWED = chain(lambda: stats.gamma(5), lambda x: stats.norm(x, 1))
LAWS = {
    "clusters": clusters([[0, 0], [6, 1], [2, 7]]),
    "ridge": chain(stats.norm, lambda x: stats.norm(x**2, 0.4)),
    "wave": chain(lambda: stats.uniform(-3, 6), lambda x: stats.norm(np.sin(x), 0.2)),
    "fan": chain(lambda: stats.gamma(4), lambda x: stats.norm(x, 0.3 * x)),
    "shares": chain(lambda: stats.beta(2, 3), lambda x: stats.beta(2 + 4 * x, 3), support=(0, 1)),
    "waits": chain(stats.expon, lambda x: stats.gamma(3, scale=1 + x), support=(0, None)),
    "three clusters": clusters([[0, 0, 0], [5, 5, 0]]),
    "three bounded": chain(
        lambda: stats.beta(2, 2),
        lambda x: stats.gamma(4, scale=1 + x),
        lambda x, y: stats.norm(np.log(y), 0.5),
        support=[(0, 1), (0, None), None],
    ),
    "five": chain(
        stats.norm,
        lambda a: stats.norm(a**2 / 2, 0.7),
        lambda a, b: stats.norm(a - b, 1),
        lambda a, b, c: stats.lognorm(0.4, scale=np.exp(c / 4)),
        lambda *_: stats.t(6),
    ),
}
