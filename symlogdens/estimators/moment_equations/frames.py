"""Choose the support on which to search: the declared one is only an outer bound."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import sympy

from symlogdens.density.density import Density
from symlogdens.estimators.moment_equations.grid import build_grid
from symlogdens.estimators.moment_equations.ladder import climb
from symlogdens.estimators.moment_equations.matching import build_goal
from symlogdens.estimators.moment_equations.starts import Fractions, solve_all
from symlogdens.estimators.moment_equations.terms import to_form
from symlogdens.moments.standardised import Standardised

# An end this many deviations from the mean says nothing about the shape.
_REMOTE = 1e4


def match_moments(moments: Standardised, tolerance: float | None) -> Density | None:
    """Climb on the declared support and, where the moments point to a narrower one, on that too."""
    lower, upper = (
        end if abs(z) < _REMOTE else side * sympy.oo
        for end, z, side in zip(moments.support, moments.ends, (-1, 1), strict=True)
    )
    frames = [replace(moments, support=(lower, upper))]
    solved = solve_all(frames[0])
    rungs = [climb(frames[0], solved, tolerance or 0)]
    if narrower := _narrow(frames[0], [s for s in solved.values() if isinstance(s, Fractions)]):
        frames.append(narrower)
        rungs.append(climb(narrower, solve_all(narrower), tolerance or 0))
    reached = [(rung, frame) for rung, frame in zip(rungs, frames, strict=True) if rung]
    if not reached:
        return None
    # Probabilities of exactly 0 inside the declared support must be paid for by a tenth of the error.
    rung, frame = min(reached, key=lambda pair: pair[0].error * (1 if pair[1] is frames[0] else 10))
    lower, upper = (e if e.is_finite else d for e, d in zip(frame.support, moments.support, strict=True))
    details: dict[str, Any] = {**rung.shape.degrees, "order": rung.order, "error": float(rung.error)}
    return Density(to_form(rung.shape, frame, (lower, upper)), candidates=rung.candidates, details=details)


def _narrow(moments: Standardised, solutions: list[Fractions]) -> Standardised | None:
    """The moments on the support of the best solution, if roots of D end that inside the declared one."""
    declared, is_even, shapes = moments.ends, moments.is_even, []
    for fractions in solutions:
        lower, upper = fractions.natural_ends(declared)
        ends = (-upper, upper) if is_even else (lower, upper)
        for option in {declared, ends}:
            shapes.append(fractions.to_shape(build_grid(*option, is_even, moments.order)))
    shapes = [shape for shape in shapes if shape.is_valid]
    if all(shape.grid.ends == declared for shape in shapes):
        return None
    best = shapes[-1]
    for _ in range(2):
        misfits = [build_goal(moments, best, shape.grid).misfit(shape) for shape in shapes]
        best = shapes[int(np.argmin(misfits))]
    wide = [misfit for shape, misfit in zip(shapes, misfits, strict=True) if shape.grid.ends == declared]
    if min(wide, default=math.inf) <= 10 * min(misfits):
        return None
    centre, scale = moments.placement
    lower, upper = (
        end if z == before else (centre + scale * sympy.Rational(z)).evalf(30)
        for end, z, before in zip(moments.support, best.grid.ends, declared, strict=True)
    )
    return replace(moments, support=(lower, upper))
