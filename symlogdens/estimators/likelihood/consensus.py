"""The average of the estimates that the data support, and the short formula closest to it."""

from typing import NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells
from symlogdens.estimators.likelihood.mesh import End, Mesh, make_mesh
from symlogdens.estimators.likelihood.mixture import fit_mixtures
from symlogdens.estimators.likelihood.rational import Fit, evaluate
from symlogdens.estimators.likelihood.scoring import Estimate
from symlogdens.estimators.likelihood.search import classical_fits, grow, settle
from symlogdens.estimators.likelihood.smooth import fit_rippled, fit_warped
from symlogdens.estimators.likelihood.tune import T

DEBUG = {}


def by_score(e):
    return e.score


def choose(
    cells: Cells, lower_ends: list[End], upper_ends: list[End], most: int
) -> tuple[list[Fit], list[Fit]]:
    meshes = [make_mesh(cells, (lower, upper)) for lower in lower_ends for upper in upper_ends]
    classical = {mesh: classical_fits(mesh) for mesh in meshes}
    fits = [fit for found in classical.values() for fit in found]
    fits += grow(
        [min(found, key=by_score) for found in classical.values()] if not T.get("both") else fits,
        max(most, 30),
        T["tries"],
        T["patience"],
    )
    best = min(fits, key=by_score)
    voters: list[Estimate] = list(fits)
    for mesh in meshes:
        if T["W"] and all(end.singular for end in mesh.ends):
            voters.append(fit_warped(mesh))
        if T["M"] and (not mesh.distances or (mesh is best.mesh and all(m.distances for m in meshes))):
            voters += fit_mixtures(mesh, best.score)
    top = min(voters, key=by_score)
    if T["G1"] > 0.5:
        voters.append(fit_rippled(min(classical[best.mesh], key=by_score)))
    if T["G2"] > 0.5:
        voters.append(fit_rippled(top))
    if T["G"] & 4:
        voters.append(fit_rippled(classical[meshes[-1]][0]))
    voters = [v for v in voters if np.isfinite(v.score)]
    scores = np.array([voter.score for voter in voters])
    tau = T["tau"] * (1000 / best.mesh.rows) ** T["taun"] if best.mesh.rows < 1000 else T["tau"]
    weights = np.exp((scores.min() - scores) / tau)
    weights /= weights.sum()
    DEBUG.update(voters=voters, weights=weights)
    shares = sum(
        w * voter.mesh.cell_shares(voter.expected) ** T["pm"]
        for w, voter in zip(weights, voters, strict=True)
        if w > 1e-4
    ) ** (1 / T["pm"])

    ends = []
    for side, options in enumerate((lower_ends, upper_ends)):
        ends.append(
            min(
                options,
                key=lambda end: (
                    min(v.score for v in voters if v.mesh.ends[side] is end)
                    + (T["safe"] if end.estimated else 0)
                ),
            )
        )
    mesh = next(mesh for mesh in meshes if mesh.ends == tuple(ends))
    if (
        best.mesh is mesh
        and best.problem.structure.parameters <= min(3, most)
        and best.score < scores.min() + T["keep"] + T["keepn"] * np.log10(mesh.rows / 100)
    ):
        return fits, [best]
    target = mesh.with_shares(shares, T["K"])
    starts = sorted((fit for fit in fits if fit.mesh is mesh and fit.parameters <= most), key=by_score)
    starts = [fit for fit in (evaluate(target, fit.model) for fit in starts[: T["st"]]) if fit]
    path = [settle(min(starts, key=by_score))]
    path += grow(path, most, T["tries2"], T["patience2"])
    closest = min(path, key=by_score)
    if (
        closest.misfit + target.counts @ np.log(target.counts / target.rows + 1e-300)
        > T["redo"] + closest.parameters
    ):
        afresh = [min(classical_fits(target)[: T["nredo"]], key=by_score)]
        path += afresh + grow(afresh, most, T["tries2"], T["patience2"])
    return fits, path
