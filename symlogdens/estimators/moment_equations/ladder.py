"""The search on one support: match 4 moments, then 8, and so on, each time from the best so far."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.estimators.moment_equations.grid import Grid, build_grid
from symlogdens.estimators.moment_equations.growth import extend
from symlogdens.estimators.moment_equations.matching import Fit, Goal, build_goal, refine, settle
from symlogdens.estimators.moment_equations.shape import Shape
from symlogdens.estimators.moment_equations.starts import Fractions
from symlogdens.estimators.moment_equations.system import System
from symlogdens.moments.standardised import Standardised

CRITERION = "log10 of the misfit to the moments, plus penalties"
# Powers of ten of misfit that a parameter, a degree of the polynomial and a turn of the density must earn.
_PER_PARAMETER, _PER_DEGREE, _PER_TURN = 0.2, 0.5, 1.0
_PATHS = 4
# A density that misses the moments by more than this has not taken them in.
_UNMATCHED = 0.02
_SPARE = 6


@dataclass(frozen=True, eq=False)
class Rung:
    """The best density from `order` moments, its estimated CDF error, and all that was tried for it."""

    order: int
    best: Fit
    error: float
    candidates: tuple[Candidate, ...]


def _score(fit: Fit, floor: float) -> float:
    shape = fit.shape
    penalty = _PER_PARAMETER * shape.parameters + _PER_DEGREE * shape.degree + _PER_TURN * shape.turns
    return math.log10(fit.misfit + floor) + penalty


def _list_orders(order: int) -> list[int]:
    """Steps of four down from the top, where the last step serves the error estimate, and longer past 24."""
    orders = [order]
    while orders[-1] > 4:
        orders.append(max(4, orders[-1] - (2 if orders[-1] <= 8 else 4 if orders[-1] <= 24 else 8)))
    return orders[::-1]


def _follow(goal: Goal, fit: Fit) -> Iterator[Fit]:
    """Refine and extend by turns, until the moments are matched or outnumbered."""
    conditions = goal.wanted.size
    yield (fit := refine(goal, fit, steps=15))
    while fit.misfit > goal.floor:
        options = extend(goal, fit, conditions + (_SPARE if fit.misfit > 1e-6 else 1))
        if not options:
            return
        fit = min((refine(goal, option, steps=3) for option in options[:3]), key=lambda f: f.misfit)
        yield (fit := refine(goal, fit, steps=20))


def _match(goal: Goal, shapes: list[Shape]) -> list[Fit]:
    """Follow the best start of each degree of the polynomial, which decides the kind of tail."""
    starts = sorted((settle(goal, shape, steps=4, halvings=4) for shape in shapes), key=lambda f: f.misfit)
    paths: dict[int, Fit] = {}
    for fit in starts:
        if math.isfinite(fit.misfit):
            paths.setdefault(fit.shape.degree, fit)
    followed = [paths[degree] for degree in sorted(paths)[:_PATHS]]
    return [*starts, *(step for fit in followed for step in _follow(goal, fit))]


def _estimate_error(best: Fit, fits: list[Fit], earlier: list[Shape]) -> float:
    """How far the best lies from the best with fewer moments, and from rivals that match about as well."""
    moves = [move for shape in earlier if (move := best.shape.distance(shape)) > 1e-14]
    rivals = [best.shape.distance(f.shape) for f in fits if f is not best and f.misfit < 100 * best.misfit]
    return max(moves[-1] if moves else math.inf, float(np.median(rivals or [0])), best.misfit, 1e-13)


def _describe(fit: Fit, floor: float, chosen: bool) -> Candidate:
    nu, delta = fit.shape.degrees
    settings: dict[str, Any] = {"nu": nu, "delta": delta, "stage": "matched"}
    return Candidate(settings, CRITERION, _score(fit, floor), chosen=chosen)


def _screen(solved: dict[System, Fractions | str], grid: Grid) -> tuple[dict[System, Shape], list[Candidate]]:
    """The solutions of the moment equations that can start a path, and the reasons against the others."""
    shapes, refused = {}, []
    for system, fractions in solved.items():
        if isinstance(fractions, str):
            reason = fractions
        else:
            shape = fractions.to_shape(grid)
            is_spiked = not grid.resolves(fractions.free_roots(grid)).all()
            reason = "D has a root in or next to the support" if is_spiked else ""
            if shape.is_integrable:
                shapes[system] = shape
            else:
                reason = reason or "it is not integrable on the support"
        if reason:
            settings: dict[str, Any] = {"nu": system.nu, "delta": system.delta, "stage": "equations"}
            refused.append(Candidate(settings, CRITERION, reason=reason))
    return shapes, refused


def climb(moments: Standardised, solved: dict[System, Fractions | str], tolerance: float) -> Rung | None:
    """The highest rung that takes in its moments, or the first within `tolerance`; None if there is none."""
    grid = build_grid(*moments.ends, moments.is_even, moments.order)
    solutions, refused = _screen(solved, grid)
    if not solutions:
        return None
    earlier, carried, reached = [min(solutions.values(), key=lambda shape: shape.parameters)], [], None
    for order in _list_orders(moments.order):
        shapes = [*carried, *(shape for system, shape in solutions.items() if system.order <= order)]
        if not shapes:
            continue
        goal = build_goal(moments.up_to(order), earlier[-1], grid)
        goal = build_goal(moments.up_to(order), min(shapes, key=goal.misfit), grid)
        fits = [fit for fit in _match(goal, shapes) if math.isfinite(fit.misfit)]
        fits.sort(key=lambda fit: _score(fit, goal.floor))
        carried = list({fit.shape.degree: fit.shape for fit in reversed(fits)}.values())
        matched = [fit for fit in fits if fit.misfit < _UNMATCHED]
        if not matched:
            continue
        best = matched[0]
        tried = [_describe(fit, goal.floor, fit is best) for fit in fits]
        reached = Rung(order, best, _estimate_error(best, fits, earlier), (*tried, *refused))
        earlier.append(best.shape)
        if reached.error <= tolerance:
            break
    return reached
