"""Starting points: normal mixtures of the warped columns, grown by splitting one cluster at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.estimators.joint_default.warps import Menu, first_picks, improve_picks, warped_values
from symlogdens.forms.form import Array
from symlogdens.joint.warp import Warp

_LEAST_SCATTER = 1e-4
_SPLIT_ROWS = 1200
_SPLITS_FOLLOWED = 2


class Clustering(NamedTuple):
    """A warp for each column, and the weight of each row in each cluster, shape (clusters, n)."""

    warps: tuple[Warp, ...]
    members: Array


def prior_scatter(sizes: Array, dim: int) -> Array:
    """The multiple of the whole sample's covariance that is added to the scatter of clusters of these sizes.

    A handful of rows is then a broad cluster, never a spike, while many rows may make a narrow one.
    """
    return _LEAST_SCATTER + ((dim + 1) / (sizes + dim)) ** 4


def cluster_moments(values: Array, members: Array) -> tuple[Array, Array, Array]:
    """The clusters' means (k, dim) and covariances (k, dim, dim), and the whole sample's covariance."""
    sizes = members.sum(axis=1) + 1e-9
    whole = np.cov(values, aweights=members.sum(axis=0))
    means = members @ values.T / sizes[:, None]
    centred = values - means[:, :, None]
    scatter = (centred * members[:, None]) @ centred.mT + prior_scatter(sizes, len(values))[
        :, None, None
    ] * whole
    return means, scatter / sizes[:, None, None], whole


def share_rows(log_densities: Array, weights: Array) -> tuple[float, Array]:
    """From log(weight · density) of each component, shape (k, n): the log-likelihood and memberships."""
    largest = log_densities.max(axis=0)
    relative = np.exp(np.maximum(log_densities - largest, -60))
    total = relative.sum(axis=0)
    relative *= weights / total
    return float((largest + np.log(total)) @ weights), relative


def grow_clusters(menus: Sequence[Menu], rows: Rows, rng: np.random.Generator) -> Iterator[Clustering]:
    """Yield one cluster, then two, and so on, choosing the warps anew each time."""
    picks, members = first_picks(menus, rows), rows.weights[None]
    while True:
        yield Clustering(tuple(menu.warps[pick] for menu, pick in zip(menus, picks, strict=True)), members)
        values = warped_values(menus, picks)
        normals = _Normals.of(values, rows.weights)
        trials = [normals.settle(split, 8) for split in _propose_splits(values, members, rng)]
        if not trials:
            return
        members = max(trials, key=lambda trial: trial[0])[1]
        for sweeps in (10, 25):
            picks = improve_picks(menus, picks, members)
            members = _Normals.of(warped_values(menus, picks), rows.weights).settle(members, sweeps)[1]


class _Normals(NamedTuple):
    """Rows as their products of degree up to two, shape (products, n): an EM sweep is two matrix products."""

    products: Array
    pairs: tuple[np.ndarray, np.ndarray]
    weights: Array
    whole: Array

    @classmethod
    def of(cls, values: Array, weights: Array, whole: Array | None = None) -> "_Normals":
        extended = np.vstack([np.ones(len(weights)), values])
        first, second = np.triu_indices(len(extended))
        whole = np.cov(values, aweights=weights) if whole is None else whole
        return cls(extended[first] * extended[second], (first, second), weights, whole)

    def coefficients(self, sums: Array) -> Array:
        """From each cluster's summed products: their coefficients in log(size · density), less a constant."""
        (first, second), dim = self.pairs, len(self.whole)
        moments = np.empty((len(sums), dim + 1, dim + 1))
        moments[:, first, second] = moments[:, second, first] = sums
        sizes = moments[:, 0, 0] = np.maximum(sums[:, 0], 0) + 1e-6
        moments[:, 1:, 1:] += prior_scatter(sizes, dim)[:, None, None] * self.whole
        moments /= sizes[:, None, None]
        coefficients = np.linalg.inv(moments)[:, first, second] * np.where(first == second, -0.5, -1)
        coefficients[:, 0] += np.log(sizes) - np.linalg.slogdet(moments).logabsdet / 2
        return coefficients

    def settle(self, members: Array, sweeps: int) -> tuple[float, Array]:
        """Run EM; return the log-likelihood, less a constant, and the memberships."""
        reached = -math.inf
        for _ in range(sweeps):
            before = reached
            reached, members = share_rows(
                self.coefficients(members @ self.products.T) @ self.products, self.weights
            )
            if abs(reached - before) < 0.1 * len(members):
                break
        return reached, members

    def bisect(self, parts: Array) -> tuple[Array, Array]:
        """Run EM on many two-cluster mixtures at once, from each row's share in the first, shape (trials, n).

        Return each trial's gain over one cluster, and the coefficients of its log-odds for the second
        cluster.
        """
        weighted = (self.products * self.weights).T
        total, count = weighted.sum(axis=0), len(parts)
        for _ in range(8):
            sums = parts @ weighted
            both = self.coefficients(np.vstack([sums, total - sums]))
            odds = both[count:] - both[:count]
            parts = _first_share(odds @ self.products)
        log_odds = odds @ self.products
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.minimum(np.abs(log_odds), 40)))
        return (both[:count] - self.coefficients(total[None])) @ total + softplus @ self.weights, odds


def _first_share(log_odds: Array) -> Array:
    return 1 / (1 + np.exp(np.clip(log_odds, -40, 40)))


def _propose_splits(values: Array, members: Array, rng: np.random.Generator) -> list[Array]:
    """The memberships after each of the most promising ways to split one cluster in two."""
    means, covariances, whole = cluster_moments(values, members)
    weights, offers = members.sum(axis=0), []
    for cluster, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        held = np.flatnonzero(members[cluster] > 0.05 * weights)
        if min(len(held), members[cluster].sum()) < 4 * len(values) + 8:
            continue
        variances, axes = np.linalg.eigh(covariance)
        whiten = (axes / np.sqrt(variances)).T
        white = whiten @ (values - mean[:, None])
        # Far rows all stay, since a few of them can be a cluster. The rest are thinned and weigh more.
        far = (white[:, held] ** 2).sum(axis=0) > len(values) + 20
        stride = math.ceil(len(held) / _SPLIT_ROWS)
        kept = far | (np.arange(len(held)) % stride == 0)
        held, scaled = held[kept], (members[cluster, held] * np.where(far, 1, stride))[kept]
        normals = _Normals.of(white[:, held], scaled, whiten @ whole @ whiten.T)
        gains, odds = normals.bisect(_seed_splits(values[:, held], white[:, held], rng))
        offers += [(gains[i], cluster, white, odds[i]) for i in np.argsort(-gains)[:_SPLITS_FOLLOWED]]
    splits = []
    for _, cluster, white, odds in sorted(offers, key=lambda offer: -offer[0])[:_SPLITS_FOLLOWED]:
        part = members[cluster] * _first_share(odds @ _Normals.of(white, weights, whole).products)
        split = np.vstack([members, part])
        split[cluster] -= part
        splits.append(split)
    return splits


def _seed_splits(values: Array, white: Array, rng: np.random.Generator) -> Array:
    """First guesses at one part of a cluster, shape (trials, n): halves, a core, strays, balls, slabs."""
    radius = (white**2).sum(axis=0)
    seeds = [white[-1] > 0, white[0] > 0, radius > np.median(radius), np.abs(white[0]) > 0.5]
    seeds.append(radius >= radius.max() / 2)
    size = len(radius)
    for centre in white.T[rng.integers(size, size=3)]:
        distance = ((white - centre[:, None]) ** 2).sum(axis=0)
        seeds.append(distance <= np.partition(distance, size // 5)[size // 5])
    span = max(6, size // 25)
    for column, ordered in zip(values, np.sort(values, axis=1), strict=True):
        densest = np.argmin(ordered[span:] - ordered[:-span])
        seeds.append((column >= ordered[densest]) & (column <= ordered[densest + span]))
    return np.array(seeds, dtype=float)
