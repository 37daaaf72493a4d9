"""The average of the estimates that the data support, and the short formula closest to it.

Picking the one best-scoring model wastes accuracy when several score alike. Their weighted average is
better, but it is no short formula, so the family is fitted a second time, to that average.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells
from symlogdens.estimators.likelihood.mesh import End, Mesh, make_mesh
from symlogdens.estimators.likelihood.mixture import fit_mixtures
from symlogdens.estimators.likelihood.rational import Fit, evaluate
from symlogdens.estimators.likelihood.scoring import Estimate
from symlogdens.estimators.likelihood.search import classical_fits, grow, settle
from symlogdens.estimators.likelihood.smooth import fit_smooth

by_score = attrgetter("score")

_TEMPERATURE = 2.2  # nats by which a score may trail for a weight 1/e of the best one's
_AVERAGE_ROWS = 14.0  # the average has no noise, so it is fitted as if it were this many times the rows
_CLASSICAL_GRACE = 1.3  # nats by which a classical law may trail, and as much again for each decade of rows
_MEAN_POWER = 0.35  # of the power mean; at 1 the heaviest tail among the voters would rule
_PARSIMONY = 0.7  # nats a parameter and decade of rows, between classical laws
_CLOSING_MARGIN = 1.5  # a false hard end costs more than a false open one
_POOR_IMITATION = 25.0
_SEARCHED_PARAMETERS = 30


class Outcome(NamedTuple):
    """The `chosen` fit, the `rivals` of the last round (itself among them), and its mesh of the real rows."""

    chosen: Fit
    rivals: list[Fit]
    mesh: Mesh


def search(cells: Cells, lower_ends: list[End], upper_ends: list[End], most: int) -> Outcome:
    """Choose the ends and a formula of at most `most` parameters."""
    meshes = [make_mesh(cells, (lower, upper)) for lower in lower_ends for upper in upper_ends]
    classical = [classical_fits(mesh) for mesh in meshes]
    fits = [fit for found in classical for fit in found]
    longest = max(most, _SEARCHED_PARAMETERS)
    fits += grow([min(found, key=by_score) for found in classical], longest)
    best = min(fits, key=by_score)
    if best.parameters <= longest - 3 and best.excess > 2 * len(best.mesh.counts):
        # The search stalled far from the data, so each start is followed on its own.
        for start in classical[meshes.index(best.mesh)]:
            fits += grow([start], longest, thorough=True)
    voters = [*fits, *_outsiders(meshes, min(fits, key=by_score))]
    voters = [voter for voter in voters if np.isfinite(voter.score)]
    fits = [fit for fit in fits if fit.parameters <= most]

    if law := _sufficient_law(fits, min(voter.score + _closing_price(voter.mesh) for voter in voters)):
        return Outcome(law, [fit for fit in fits if fit.mesh is law.mesh], law.mesh)
    voting = [voter for voter in voters if any(fit.mesh is voter.mesh for fit in fits)]
    mesh = min(voting, key=lambda voter: voter.score + _closing_price(voter.mesh)).mesh
    start = min((fit for fit in fits if fit.mesh is mesh), key=by_score)
    path = _imitate(mesh.with_shares(_average(voters), _AVERAGE_ROWS), start, most) or [start]
    return Outcome(min(path, key=by_score), path, mesh)


def _closing_price(mesh: Mesh) -> float:
    return _CLOSING_MARGIN * sum(end.estimated for end in mesh.ends)


def _sufficient_law(fits: list[Fit], best_score: float) -> Fit | None:
    """The simplest law of up to three parameters that nothing else beats by more than chance allows."""
    laws = [fit for fit in fits if fit.problem.structure.parameters <= 3]
    if not laws:
        return None
    decades = max(np.log10(laws[0].mesh.rows / 100), 0)
    law = min(
        laws, key=lambda fit: fit.score + _closing_price(fit.mesh) + _PARSIMONY * decades * fit.parameters
    )
    shortfall = law.score + _closing_price(law.mesh) - best_score
    return law if shortfall < _CLASSICAL_GRACE * (1 + decades) else None


def _outsiders(meshes: list[Mesh], best: Fit) -> list[Estimate]:
    """Estimates from outside the family."""
    found: list[Estimate] = []
    for mesh in meshes:
        if all(end.singular for end in mesh.ends):
            found += fit_smooth(mesh, best)
        if not mesh.distances or (mesh is best.mesh and all(other.distances for other in meshes)):
            found += fit_mixtures(mesh, best)
    return found


def _average(voters: list[Estimate]) -> np.ndarray:
    """The voters' shares of the padded cells, weighted by their scores."""
    scores = np.array([voter.score for voter in voters])
    weights = np.exp((scores.min() - scores) / _TEMPERATURE)
    heard = np.flatnonzero(weights > 1e-4)
    shares = np.array([voters[k].mesh.cell_shares(voters[k].expected) for k in heard])
    return (weights[heard] @ shares**_MEAN_POWER) ** (1 / _MEAN_POWER)


def _imitate(target: Mesh, start: Fit, most: int) -> list[Fit]:
    """Fits to the average, grown from `start` and, if that leads nowhere near it, from a classical law."""
    path = [settle(moved)] if (moved := evaluate(target, start.model)) else []
    path += grow(path, most, thorough=True)
    closest = min(path, key=by_score, default=None)
    if closest is None or closest.excess > _POOR_IMITATION + closest.parameters:
        afresh = classical_fits(target)[:1]
        path += afresh + grow(afresh, most, thorough=True)
    return [fit for fit in path if fit.parameters <= most]
