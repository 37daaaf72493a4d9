"""The search among mixtures, single maps and adjustments."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.estimators.joint_default.adjustment import adjust
from symlogdens.estimators.joint_default.clusters import Clustering, grow_clusters
from symlogdens.estimators.joint_default.ends import Ends
from symlogdens.estimators.joint_default.mixture import Mixture, fit_mixture, run_em, to_components
from symlogdens.estimators.joint_default.model import Merit, Model
from symlogdens.estimators.joint_default.regression import BOLD, GENTLE, Basis
from symlogdens.estimators.joint_default.rows import Rows
from symlogdens.estimators.joint_default.single import Base, OwnDensity, Plan, plan_identity, plan_map
from symlogdens.estimators.joint_default.warps import Menu, make_menu
from symlogdens.joint.parts import LINE

_MOST_COMPONENTS = 12
_SEARCH_ROWS = 3000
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
    few, budget = rows.take(np.arange(min(len(rows.weights), _SEARCH_ROWS))), len(ends) * max_parameters
    menu = cache(lambda k, pair: make_menu(few.values[k], few.weights, pair, max_parameters - 3))

    def fit(
        clustering: Clustering, basis: Basis = GENTLE, orders: np.ndarray | None = None, sweeps: int = 0
    ) -> Mixture:
        mixture = fit_mixture(few, clustering, basis, budget, orders)
        return run_em(mixture, rows, sweeps) if len(rows.weights) > _SEARCH_ROWS else mixture

    def menus(unbounded: int | None = None) -> list[Menu]:
        return [menu(k, Ends() if k == unbounded else pair) for k, pair in enumerate(ends)]

    def single_maps(orders: np.ndarray) -> tuple[Base, Base]:
        """A gentle map of the best warped columns, and a bold one of the columns as they are."""
        # A first column keeps its bounds in its own density, so its warp, for later steps only, has none.
        offered = menus(unbounded=orders[0, 0])
        straight = Clustering(tuple(each.warps[0] for each in offered), few.weights[None])
        starts = (next(grow_clusters(offered, few, rng)), GENTLE), (straight, BOLD)
        gentle, bold = (Base.of(fit(*start, orders, _FINAL_SWEEPS), rows) for start in starts)
        return gentle, bold

    mixtures = _grow_mixtures(map(fit, grow_clusters(menus(), few, rng)), budget)
    size = min(range(len(mixtures)), key=lambda i: mixtures[i].merit.score)
    mixtures[size] = run_em(mixtures[size], rows, _FINAL_SWEEPS)
    models = [Model("mixture", tuple(to_components(mixtures[size])), mixtures[size].merit)]

    order = mixtures[0].orders
    orders = (order, order[:, ::-1]) if len(ends) == 2 else (order,)
    gentle, bold = zip(*map(single_maps, orders), strict=True)
    plans = [
        plan_map(base, rows, own_density, ends[base.transport.order[0]].warped != LINE, budget)
        for base in gentle + bold
    ]
    if len(ends) == 2:
        plans.append(plan_identity(gentle, rows, own_density))
    models += _follow_plans(plans, models[0].merit.score, rows, budget)

    best = min(reversed(models), key=lambda model: round(model.merit.score, 6))
    record = [
        _describe("mixture", i + 1, m.merit, i == size and best is models[0]) for i, m in enumerate(mixtures)
    ]
    return best, (*record, *(_describe(model.kind, 1, model.merit, model is best) for model in models[1:]))


def _grow_mixtures(growing: Iterator[Mixture], budget: int) -> list[Mixture]:
    """Take ever larger mixtures until they stop improving or cannot meet the budget."""
    mixtures = [next(growing)]
    for mixture in islice(growing, _MOST_COMPONENTS - 1):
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
