"""Recognise the moments of a law of the family, which satisfy more equations than they have unknowns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.moment_equations.ratio import solve_standardised
from symlogdens.estimators.moment_equations.solution import solve_system
from symlogdens.estimators.moment_equations.system import System, place_roots
from symlogdens.moments.moments import Moments
from symlogdens.moments.standardised import Standardised, scatter

# Rounded moments satisfy the equations of high degrees within their noise, whatever their law.
_MOST_ROUNDED = 6


def recover(moments: Moments, standardised: Standardised) -> tuple[Density, System] | None:
    """The law of lowest degrees that has all these moments, if the equations find one."""
    systems = sorted(set(_solvable(standardised)), key=lambda s: (s.nu + s.delta, s.unknowns, str(s)))
    for system in systems:
        if moments.is_rounded and system.unknowns > _MOST_ROUNDED:
            continue
        try:
            density = solve_system(moments, system)
        except SymlogdensError:
            continue
        if _has_moments(density, system, standardised):
            return replace(density, notes=()), system
    return None


def _solvable(moments: Standardised) -> Iterator[System]:
    """For each placement of roots, the first ν at which some δ satisfies every equation."""
    ends = [end for end in moments.support if end.is_finite]
    # By symmetry, every other equation holds by itself.
    spare = 1 + moments.is_even
    for roots in (roots for count in range(len(ends) + 1) for roots in combinations(ends, count)):
        for nu in range(moments.order // 2 + 1):
            options = [
                place_roots(nu, delta, moments.support, roots)
                for delta in range(len(roots), moments.order + 1)
            ]
            enough = [
                s for s in options if s.equations(moments.order) >= s.unknowns + spare * (not s.is_pearson)
            ]
            if not enough:
                continue
            solution = solve_standardised(enough[-1], moments, enough[-1].equations(moments.order))
            if solution is not None:
                nu, free = (part.shape[1] - 1 for part in solution)
                yield replace(enough[-1], nu=nu, delta=free + len(roots))
                break


def _has_moments(density: Density, system: System, moments: Standardised) -> bool:
    """The equations are a recurrence for the moments: the density must also start it with the same values."""
    if system.is_pearson and not density.form.breaks:
        return True
    order = min(moments.order, max(system.nu, system.delta - 1) + len(system.weight_roots) + 1)
    points, weights = density.quadrature()
    z = (points - float(moments.centres[0])) / float(moments.scale)
    powers = z[weights > 0, None] ** np.arange(order + 1)
    given = moments.values[:, : order + 1]
    allowed = 1e-7 * (weights[weights > 0] @ abs(powers)) + 30 * scatter(given).astype(float)
    return bool((abs(weights[weights > 0] @ powers - given[0].astype(float)) <= allowed).all())
