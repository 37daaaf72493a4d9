"""The search on one support: match 4 moments, then 8, and so on, each time from the best so far."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.estimators.moment_equations.grid import Grid, build_grid
from symlogdens.estimators.moment_equations.growth import extend, fill_polynomial
from symlogdens.estimators.moment_equations.matching import (
    Fit,
    Goal,
    build_goal,
    has_moments,
    insist_on_low_moments,
    refine,
    settle,
)
from symlogdens.estimators.moment_equations.shape import Shape
from symlogdens.estimators.moment_equations.starts import Fractions
from symlogdens.estimators.moment_equations.system import System
from symlogdens.moments.standardised import Standardised

_CRITERION = "log10 of the misfit to the moments, plus penalties"
# Powers of ten of misfit that a parameter, a degree of the polynomial and a swing of the density must earn.
_PER_PARAMETER, _PER_DEGREE, _PER_SWING = 0.2, 0.2, 1.0
_LARGE = 100
_PATHS = 4
_ROUNDS, _MATCHED = 3, 1e-5
# The first order to fail is followed by a shorter step. After this many have failed, the climb ends.
_PATIENCE = 4
# Parameters beyond the number of moments that a path may take while it is far from matching them.
_SPARE = 6


@dataclass(frozen=True, eq=False)
class Rung:
    """The best density from `order` moments, its estimated CDF error, and all that was tried for it."""

    order: int
    shape: Shape
    error: float
    candidates: tuple[Candidate, ...]


def _score(fit: Fit, floor: float) -> float:
    shape = fit.shape
    penalty = _PER_PARAMETER * shape.parameters + _PER_DEGREE * shape.degree + _PER_SWING * shape.swings
    # Huge coefficients cancel: they need many digits in print, and overflow when the formula is run.
    penalty += math.log10(1 + abs(shape.coefficients).max(initial=0) / _LARGE) / 2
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
        options = sorted((refine(goal, option, steps=3) for option in options[:5]), key=lambda f: f.misfit)
        fit = refine(goal, options[0], steps=20)
        yield fit
        if fit.misfit <= goal.floor:
            yield from (refine(goal, option, steps=10) for option in options[1:])


def _match(goal: Goal, shapes: list[Shape]) -> list[Fit]:
    """Follow the best start of each degree of the polynomial, which decides the kind of tail."""
    starts = sorted((settle(goal, shape, steps=4, halvings=4) for shape in shapes), key=lambda f: f.misfit)
    paths: dict[int, Fit] = {}
    for fit in starts:
        if math.isfinite(fit.misfit):
            paths.setdefault(fit.shape.degree, fit)
    followed = [paths[degree] for degree in sorted(paths)[:_PATHS]]
    fits = [*starts, *(step for fit in followed for step in _follow(goal, fit))]
    if np.isfinite(shapes[0].grid.ends).all():
        simplest = {fit.shape.roots.size: fit.shape for fit in sorted(fits, key=lambda f: -f.misfit)}
        fits += [fill_polynomial(goal, simplest[count]) for count in sorted(simplest)[:3]]
    return fits


def _choose(ranked: list[Fit], floor: float) -> Fit:
    """The most central of the fits that score about as well as the first: a fluke has no neighbours."""
    near = [fit for fit in ranked[:10] if _score(fit, floor) < _score(ranked[0], floor) + 1]
    tails = np.array([fit.shape.log_tails for fit in near])
    gaps = abs(tails[:, None] - tails).max(axis=2)
    return near[int(np.argmin(np.sqrt(np.maximum(gaps, 10 * floor)).sum(axis=1)))]


def _estimate_error(best: Fit, fits: list[Fit], earlier: list[Shape], goal: Goal) -> float:
    """Twice how far the best lies from the best with fewer moments, or from rivals that match as well."""
    moves = [best.shape.distance(shape) for shape in earlier]
    if len(moves) == 1 and moves[0] < 1e-9:
        # The first guess already used all these moments, so there is nothing to compare.
        return math.inf
    if goal.is_noisy:
        # Fitting the next moments within their rounding does not confirm a density.
        moves = [move for move in moves if move > 100 * goal.floor] or moves
    close = 1000 * (best.misfit + goal.floor)
    rivals = [best.shape.distance(fit.shape) for fit in fits if fit is not best and fit.misfit < close]
    return min(1, 2 * max(moves[-1], float(np.median(rivals or [0])), best.misfit, goal.floor))


def _describe(fit: Fit, floor: float, chosen: bool) -> Candidate:
    return Candidate({**fit.shape.degrees, "stage": "matched"}, _CRITERION, _score(fit, floor), chosen=chosen)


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
            if shape.is_valid:
                shapes[system] = shape
            else:
                reason = reason or "it is not integrable on the support"
        if reason:
            settings: dict[str, Any] = {"nu": system.nu, "delta": system.delta, "stage": "equations"}
            refused.append(Candidate(settings, _CRITERION, reason=reason))
    return shapes, refused


def _take_in(moments: Standardised, shapes: list[Shape], reference: Shape) -> tuple[Goal, list[Fit]]:
    """Fits from best to worst. While they are poor, start again in the polynomials of the best."""
    reference = min(shapes, key=build_goal(moments, reference, reference.grid).misfit)
    for _ in range(_ROUNDS):
        goal = build_goal(moments, reference, reference.grid)
        fits = [fit for fit in _match(goal, shapes) if math.isfinite(fit.misfit)]
        fits.sort(key=lambda fit: _score(fit, goal.floor))
        if not fits or fits[0].misfit < _MATCHED:
            break
        reference, shapes = fits[0].shape, [*shapes, *_best_of_each_degree(fits)]
    return goal, fits


def _best_of_each_degree(ranked: list[Fit]) -> list[Shape]:
    return list({fit.shape.degree: fit.shape for fit in reversed(ranked)}.values())


def climb(moments: Standardised, solved: dict[System, Fractions | str], tolerance: float) -> Rung | None:
    """The highest rung that takes in its moments, or the first within `tolerance`; None if there is none."""
    solutions, refused = _screen(solved, build_grid(*moments.ends, moments.is_even, moments.order))
    if not solutions:
        return None
    earlier, reached, failures = [min(solutions.values(), key=lambda shape: shape.parameters)], None, 0
    carried = earlier[:]
    orders = _list_orders(moments.order)
    while orders:
        order = orders.pop(0)
        shapes = [*carried, *(shape for system, shape in solutions.items() if system.order <= order)]
        goal, fits = _take_in(moments.up_to(order), shapes, earlier[-1])
        carried = _best_of_each_degree(fits) or carried
        best = _choose(fits, goal.floor) if fits else None
        if best is None or not has_moments(shape := insist_on_low_moments(goal, best), moments.up_to(order)):
            if (failures := failures + 1) == _PATIENCE:
                break
            if failures == 1 and reached and order > reached.order + 2:
                orders.insert(0, reached.order + 2)
            continue
        tried = [_describe(fit, goal.floor, fit is best) for fit in fits]
        reached = Rung(order, shape, _estimate_error(best, fits, earlier, goal), (*tried, *refused))
        earlier.append(shape)
        if reached.error <= tolerance:
            break
    return reached
