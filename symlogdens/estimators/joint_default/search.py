"""The search among mixtures, single maps and adjustments."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice

import numpy as np

from symlogdens.density.density import Density
from symlogdens.estimators.joint_default.adjustment import adjust_best
from symlogdens.estimators.joint_default.clusters import grow_clusters
from symlogdens.estimators.joint_default.mixture import Mixture, fit_mixture, run_em, to_components
from symlogdens.estimators.joint_default.model import Model
from symlogdens.estimators.joint_default.rows import Bounds, Rows
from symlogdens.estimators.joint_default.single import fit_independent, refit_factors
from symlogdens.estimators.joint_default.warps import make_menu

MOST_COMPONENTS = 8
SEARCH_ROWS = 4000
_PATIENCE = 2
_FINAL_SWEEPS = 6
_OPEN = (-np.inf, np.inf)


def search(
    rows: Rows,
    bounds: Sequence[Bounds],
    own_density: Callable[[int], Density],
    max_parameters: int,
    rng: np.random.Generator,
) -> list[Model]:
    """Every model tried, each scored on all `rows`. Their structure is found on the first `SEARCH_ROWS`."""
    dim, few = len(bounds), rows.take(np.arange(min(len(rows.weights), SEARCH_ROWS)))
    budget = dim * max_parameters
    menu = cache(lambda k, ends: make_menu(few.values[k], few.weights, ends, max_parameters - 3))
    menus = [menu(k, ends) for k, ends in enumerate(bounds)]

    def extend(mixture: Mixture, sweeps: int) -> Mixture:
        return run_em(mixture, rows, sweeps) if len(rows.weights) > SEARCH_ROWS else mixture

    mixtures: list[Mixture] = []
    for clustering in islice(grow_clusters(menus, few, rng), MOST_COMPONENTS):
        mixture = fit_mixture(few, clustering, budget)
        if mixtures and mixture.parameters > budget:
            break
        mixtures.append(extend(mixture, 0))
        best = min(range(len(mixtures)), key=lambda i: mixtures[i].score)
        if len(mixtures) - best > _PATIENCE:
            break
    mixtures[best] = extend(mixtures[best], _FINAL_SWEEPS)
    models = [_to_model(mixture) for mixture in mixtures]

    order, singles = mixtures[0].orders, []
    for orders in (order, order[:, ::-1]) if dim == 2 else (order,):
        # The first column keeps its bounds in its own density, so as a predictor it must be finite on them.
        first = orders[0, 0]
        opened = [menu(k, _OPEN) if k == first else menus[k] for k in range(dim)]
        mixture = extend(
            fit_mixture(few, next(grow_clusters(opened, few, rng)), budget, orders), _FINAL_SWEEPS
        )
        singles.append(refit_factors(mixture, rows, own_density, bounds[first] != _OPEN, budget))
    if dim == 2:
        singles.append(fit_independent(rows, own_density))
        singles += adjust_best(singles, rows, budget)
    return models + [model for model in singles if model.parameters <= budget]


def _to_model(mixture: Mixture) -> Model:
    return Model("mixture", tuple(to_components(mixture)), mixture.fit, mixture.freedom, mixture.parameters)
