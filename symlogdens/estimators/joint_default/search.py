"""The search among mixtures, single maps and adjustments."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.estimators.joint_default.adjustment import adjust
from symlogdens.estimators.joint_default.clusters import Clustering, grow_clusters
from symlogdens.estimators.joint_default.ends import OPEN, Ends
from symlogdens.estimators.joint_default.mixture import Mixture, fit_mixture, run_em, to_components
from symlogdens.estimators.joint_default.model import Merit, Model
from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.estimators.joint_default.single import Base, OwnDensity, Plan, plan_identity, plan_map
from symlogdens.estimators.joint_default.warps import make_menu

MOST_COMPONENTS = 8
SEARCH_ROWS = 3000
_PATIENCE = 2  # larger mixtures tried after the best so far
_FINAL_SWEEPS = 5
_PLANS_TRIED = 2
_DOUBT = 30.0  # nats by which a forecast may be too high


def search(
    rows: Rows,
    ends: Sequence[Ends],
    own_density: OwnDensity,
    max_parameters: int,
    rng: np.random.Generator,
) -> tuple[Model, tuple[Candidate, ...]]:
    """Return the best model and the record of all. Each is scored on all `rows`, given in random order."""
    few, budget = rows.take(np.arange(min(len(rows.weights), SEARCH_ROWS))), len(ends) * max_parameters
    menu = cache(lambda k, pair: make_menu(few.values[k], few.weights, pair, max_parameters - 3))

    def fit(clustering: Clustering, orders: np.ndarray | None = None, sweeps: int = 0) -> Mixture:
        mixture = fit_mixture(few, clustering, budget, orders)
        return run_em(mixture, rows, sweeps) if len(rows.weights) > SEARCH_ROWS else mixture

    def cluster(unbounded: int | None = None) -> Iterator[Clustering]:
        return grow_clusters(
            [menu(k, Ends() if k == unbounded else pair) for k, pair in enumerate(ends)], few, rng
        )

    mixtures = _grow_mixtures(map(fit, cluster()), budget)
    size = min(range(len(mixtures)), key=lambda i: mixtures[i].merit.score)
    mixtures[size] = run_em(mixtures[size], rows, _FINAL_SWEEPS)
    models = [Model("mixture", tuple(to_components(mixtures[size])), mixtures[size].merit)]

    # A first column keeps its bounds in its own density, so its warp, which only the later steps use, has
    # none.
    order = mixtures[0].orders
    orders = (order, order[:, ::-1]) if len(ends) == 2 else (order,)
    bases = [Base.of(fit(next(cluster(each[0, 0])), each, _FINAL_SWEEPS), rows) for each in orders]
    plans = [
        plan_map(base, rows, own_density, ends[base.transport.order[0]].warped != OPEN, budget)
        for base in bases
    ]
    if len(ends) == 2:
        plans.append(plan_identity(bases, rows, own_density))
    models += _follow_plans(plans, models[0].merit.score, rows, budget)

    best = min(reversed(models), key=lambda model: round(model.merit.score, 6))
    record = [
        _describe("mixture", i + 1, m.merit, i == size and best is models[0]) for i, m in enumerate(mixtures)
    ]
    return best, (*record, *(_describe(model.kind, 1, model.merit, model is best) for model in models[1:]))


def _grow_mixtures(growing: Iterator[Mixture], budget: int) -> list[Mixture]:
    """Take ever larger mixtures until they stop improving or cannot meet the budget."""
    mixtures = [next(growing)]
    for mixture in islice(growing, MOST_COMPONENTS - 1):
        if mixture.merit.parameters > budget:
            break
        mixtures.append(mixture)
        if len(mixtures) - np.argmin([mixture.merit.score for mixture in mixtures]) > _PATIENCE:
            break
    return mixtures


def _follow_plans(plans: Sequence[Plan], to_beat: float, rows: Rows, budget: int) -> Iterator[Model]:
    """Fit and adjust the most promising plans, while they could beat the best score so far."""
    for plan in sorted(plans, key=lambda plan: plan.forecast)[:_PLANS_TRIED]:
        if plan.forecast > to_beat + _DOUBT:
            return
        if (model := plan.fit()) is None or model.merit.parameters > budget:
            continue
        yield model
        to_beat = min(to_beat, model.merit.score)
        if adjusted := adjust(model, rows, budget, to_beat):
            yield adjusted
            to_beat = min(to_beat, adjusted.merit.score)


def _describe(kind: str, components: int, merit: Merit, chosen: bool) -> Candidate:
    settings: dict[str, int | float | str] = {
        "model": kind,
        "components": components,
        "parameters": merit.parameters,
        "log-likelihood": merit.fit,
    }
    return Candidate(settings, "penalised misfit (nats)", merit.score, chosen=chosen)
