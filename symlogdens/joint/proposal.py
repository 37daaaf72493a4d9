"""Where to draw points so that they fall where an adjusted product of factors has its mass."""

from dataclasses import dataclass

import numpy as np

from symlogdens.density.density import Density
from symlogdens.forms.form import Array
from symlogdens.joint.parts import Weighting
from symlogdens.joint.quadrature import value_at

REPLICATES = 16
_REPLICATE_SIZE = 8192
_PILOT = 8192
_MOST_ROUNDS = 20
_LEAST_EFFECTIVE = 400


def sobol_points(dim: int, replicates: int) -> Array:
    """One independently scrambled Sobol set after another, always the same."""
    from scipy.stats.qmc import Sobol

    return (
        np.concatenate([Sobol(dim, rng=seed).random(_REPLICATE_SIZE) for seed in range(replicates)])
        + 2.0**-31
    )


@dataclass(frozen=True, eq=False)
class Proposal:
    """The product of the factors itself."""

    factors: tuple[Density, ...]

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        """Turn points of the unit cube (n, dim) into mapped points and the ratios g(y) / proposal(y)."""
        columns = [factor.ppf(np.maximum(uniform[:, k], 2.0**-54)) for k, factor in enumerate(self.factors)]
        return np.array(columns).T, np.ones(len(uniform))

    def without(self, k: int) -> "Proposal":
        """A proposal for all mapped variables but one."""
        return Proposal(self.factors[:k] + self.factors[k + 1 :])


@dataclass(frozen=True, eq=False)
class _Shifted(Proposal):
    """Normal scores of the factors with this mean and a little more than this covariance.

    They are sums of logistic variables, whose tails are heavier than the normal's, so the ratios are bounded.
    """

    mean: Array
    covariance: Array

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        scores, log_ratios = self.scores(uniform)
        return self.place(scores), np.exp(log_ratios)

    def without(self, k: int) -> Proposal:
        kept = np.arange(len(self.mean)) != k
        return _Shifted(super().without(k).factors, self.mean[kept], self.covariance[np.ix_(kept, kept)])

    def scores(self, uniform: Array) -> tuple[Array, Array]:
        dim, uniform = len(self.mean), np.maximum(uniform, 2.0**-54)
        root = np.linalg.cholesky(self.covariance) * 0.55 * (1 + 1 / dim)
        below, above = np.log(uniform), np.log1p(-uniform)
        scores = self.mean + (below - above) @ root.T
        log_normal = -(scores**2).sum(axis=1) / 2 - dim * np.log(2 * np.pi) / 2
        return scores, log_normal + np.log(np.diag(root)).sum() - (below + above).sum(axis=1)

    def place(self, scores: Array) -> Array:
        from scipy.special import log_ndtr

        odds = log_ndtr(scores) - log_ndtr(-scores)
        return np.array([value_at(factor, odds[:, k]) for k, factor in enumerate(self.factors)]).T


def adapt_proposal(factors: tuple[Density, ...], weighting: Weighting) -> Proposal:
    """Move to the weighted mean and covariance of pilot draws, tempering the weights until they are even."""
    dim, generator = len(factors), np.random.default_rng(0)
    proposal, settled = _Shifted(factors, np.zeros(dim), np.eye(dim)), 0
    for _ in range(_MOST_ROUNDS):
        scores, levels = proposal.scores(generator.random((_PILOT, dim)))
        levels += np.log(abs(weighting.values(proposal.place(scores))))
        alive = np.isfinite(levels)
        if alive.sum() <= 4 * dim:
            continue
        scores, levels = scores[alive], levels[alive] - levels[alive].max()
        for power in 0.5 ** np.arange(60):
            weights = np.exp(power * levels)
            if weights.sum() ** 2 / (weights @ weights) >= min(_LEAST_EFFECTIVE, alive.sum() / 4):
                break
        covariance = np.atleast_2d(np.cov(scores.T, aweights=weights))
        proposal = _Shifted(factors, weights @ scores / weights.sum(), covariance)
        settled += power == 1
        if settled == 2:
            break
    return proposal
