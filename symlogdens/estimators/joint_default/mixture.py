"""A mixture of location-scale components, fitted by EM from a clustering."""

from dataclasses import dataclass, replace

import numpy as np

from symlogdens.estimators.joint_default.clusters import (
    Clustering,
    cluster_moments,
    prior_scatter,
    share_rows,
)
from symlogdens.estimators.joint_default.model import Merit
from symlogdens.estimators.joint_default.ordering import choose_orders
from symlogdens.estimators.joint_default.pruning import prune
from symlogdens.estimators.joint_default.regression import Basis, Regression, evaluate, make_terms
from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.estimators.joint_default.shape import shape_density
from symlogdens.estimators.joint_default.warps import apply_warps
from symlogdens.forms.form import Array
from symlogdens.joint.component import Component
from symlogdens.joint.location_scale import LocationScaleMap, Step
from symlogdens.joint.warp import Warp

_SWEEPS_WITH_ALL_TERMS, _SWEEPS_AFTER_PRUNING = 5, 3
_SWEEPS_ALONE = 20  # one component is cheap, and starts far from a curved ridge


@dataclass(frozen=True, eq=False)
class Mixture:
    """k components that share the `warps` of the columns.

    Component i takes the warped columns in `orders[i]` and standardises them by `centres[i]` and `scales[i]`,
    all of shape (k, dim). `sizes`, shape (k,), are the rows that each holds, and `fit` is the log-likelihood.
    """

    warps: tuple[Warp, ...]
    orders: np.ndarray
    centres: Array
    scales: Array
    regressions: tuple[Regression, ...]
    sizes: Array
    fit: float = -np.inf

    @property
    def basis(self) -> Basis:
        """The basis of all its regressions."""
        return self.regressions[0].basis

    @property
    def merit(self) -> Merit:
        """The freedom of a component with few rows is raised, as in the corrected AIC."""
        shared = len(self.sizes) - 1 + sum(warp.parameters for warp in self.warps)
        each = np.array([regression.freedom.sum(axis=1) for regression in self.regressions])
        room = np.maximum(1 - (each + 2) / self.sizes, 1 / 3)
        kept = sum(int(regression.kept.sum()) for regression in self.regressions)
        return Merit(self.fit, shared + float((each / room).sum()), shared + kept)


def fit_mixture(
    rows: Rows, clustering: Clustering, basis: Basis, budget: int, orders: np.ndarray | None = None
) -> Mixture:
    """Fit every term, drop the weak ones and any more that exceed `budget`, and fit the rest again."""
    sweeps = _SWEEPS_ALONE if len(clustering.members) == 1 else _SWEEPS_WITH_ALL_TERMS
    mixture = run_em(_start(rows, clustering, basis, orders), rows, sweeps, clustering.members)
    return run_em(_prune(mixture, budget), rows, _SWEEPS_AFTER_PRUNING)


def _start(rows: Rows, clustering: Clustering, basis: Basis, orders: np.ndarray | None) -> Mixture:
    """The normal mixture of the clustering, written as regressions."""
    z, sizes = apply_warps(clustering.warps, rows)[0], clustering.members.sum(axis=1) + 1e-9
    means, covariances, whole = cluster_moments(z, clustering.members)
    scales = np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))
    if orders is None:
        orders = choose_orders((z - means[:, :, None]) / scales[:, :, None], clustering.members)
    means, scales = (np.take_along_axis(part, orders, axis=1) for part in (means, scales))
    rows_of, columns_of = orders[:, :, None], orders[:, None]
    ordered = covariances[np.arange(len(sizes))[:, None, None], rows_of, columns_of]
    lower = np.linalg.cholesky(ordered / (scales[:, :, None] * scales[:, None]))
    deviations = np.diagonal(lower, axis1=1, axis2=2)
    slopes = -np.linalg.inv(lower) * deviations[:, :, None]
    residual = np.diagonal(np.linalg.cholesky(whole[rows_of, columns_of]), axis1=1, axis2=2) / scales
    scatter = prior_scatter(sizes, len(z))[:, None] * residual**2
    regressions = (
        Regression.start(basis, slopes[:, j, :j], deviations[:, j], scatter[:, j], sizes)
        for j in range(len(z))
    )
    return Mixture(clustering.warps, orders, means, scales, tuple(regressions), sizes)


def run_em(mixture: Mixture, rows: Rows, sweeps: int, members: Array | None = None) -> Mixture:
    """Alternate one scoring step of every regression with a new sharing of the rows among the components."""
    z, log_slopes = apply_warps(mixture.warps, rows)
    standard = (z[mixture.orders] - mixture.centres[:, :, None]) / mixture.scales[:, :, None]
    terms = make_terms(standard, mixture.basis)
    regressions = list(mixture.regressions)
    now = [
        evaluate(part, regression.coefficients) for part, regression in zip(terms, regressions, strict=True)
    ]

    def share(sizes: Array) -> tuple[float, Array]:
        offsets = np.log(sizes / sizes.sum()) - np.log(mixture.scales).sum(axis=1)
        return share_rows(sum((part.log_density for part in now), offsets[:, None]), rows.weights)

    sizes = mixture.sizes
    fit, members = share(sizes) if members is None else (-np.inf, members)
    for _ in range(sweeps):
        for j, part in enumerate(terms):
            regressions[j], now[j] = regressions[j].improve(part, now[j], members)
        sizes, before = members.sum(axis=1) + 1e-9, fit
        fit, members = share(sizes)
        if 0 < fit - before < 0.05 * len(sizes):
            break
    fit += float(log_slopes.sum(axis=0) @ rows.weights)
    return replace(mixture, regressions=tuple(regressions), sizes=sizes, fit=fit)


def _prune(mixture: Mixture, budget: int) -> Mixture:
    groups = [(old.coefficients, old.covariance, old.costs) for old in mixture.regressions]
    needed = mixture.merit.parameters - sum(int(old.optional.sum()) for old in mixture.regressions)
    pruned = prune(groups, budget - needed)
    regressions = (
        replace(old, coefficients=new, kept=old.kept & ~old.optional | left, stride=np.ones_like(old.stride))
        for old, (new, left) in zip(mixture.regressions, pruned, strict=True)
    )
    return replace(mixture, regressions=tuple(regressions))


def to_components(mixture: Mixture) -> list[Component]:
    """The mixture in terms of the warped columns, largest component first."""
    components = []
    for i in np.argsort(-mixture.sizes):
        centres, scales, order = mixture.centres[i], mixture.scales[i], tuple(mixture.orders[i].tolist())
        steps = tuple(_to_step(regression, i, centres, scales) for regression in mixture.regressions)
        shapes = [tuple(regression.coefficients[i, -2:].tolist()) for regression in mixture.regressions]
        factors = tuple(shape_density(*shape) for shape in shapes)
        warps = tuple(mixture.warps[column] for column in order)
        transport = LocationScaleMap(order, warps, centres, mixture.basis.width * scales, steps)
        components.append(Component(transport, factors, weight=float(mixture.sizes[i] / mixture.sizes.sum())))
    return components


def _to_step(regression: Regression, component: int, centres: Array, scales: Array) -> Step:
    """Undo the standardisation of the columns, and the stretch of u."""
    j, split, coefficients = regression.index, regression.split, regression.coefficients[component]
    basis = regression.basis
    location = scales[j] * coefficients[1:split].reshape(j, 1 + len(basis.curves))
    spreads = coefficients[split + 1 : -2].reshape(j, len(basis.spreads))
    stretches = basis.stretch ** np.arange(1, 1 + len(basis.curves))
    slopes = location[:, 0] / scales[:j]
    return Step(
        intercept=float(centres[j] + scales[j] * coefficients[0] - slopes @ centres[:j]),
        scale=float(scales[j] * np.exp(coefficients[split])),
        slopes=slopes,
        curves=location[:, 1:] * stretches,
        spreads=spreads * stretches[: len(basis.spreads)],
    )
