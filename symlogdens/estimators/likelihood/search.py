"""The search over structures: classical laws first, then terms added and dropped while that pays."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np

from symlogdens.estimators.likelihood.cells import Cells
from symlogdens.estimators.likelihood.mesh import End, Mesh, make_mesh
from symlogdens.estimators.likelihood.model import EMPTY, Basis, Model, Shape, Site, Structure
from symlogdens.estimators.likelihood.moves import Dictionary, additions, removals
from symlogdens.estimators.likelihood.optimise import Fit, improve, start
from symlogdens.estimators.likelihood.tune import T


def price(structure: Structure, mesh: Mesh) -> float:
    """What a structure must gain in log-likelihood, in nats, to be worth its terms."""
    cost = (
        mesh.ends[0].cost
        + mesh.ends[1].cost
        + T["cb"] * len(structure.backbone)
        + T["cs"] * len(structure.shapes)
    )
    cost += sum(T["site"] if site.anchor is None else T["anch"] for site in structure.sites)
    cost += T["pole"] * sum(basis.kind == "pole" for basis in structure.backbone)
    if structure.degree > 2 and len(mesh.distances) < 2:
        cost += T["quartic"]
    if structure.parameters > 2:
        cost += T["first"] * np.log10(mesh.rows) / 3
    return cost


def score(fit: Fit) -> float:
    return fit.loss + price(fit.problem.structure, fit.mesh)


def count_parameters(structure: Structure, mesh: Mesh) -> int:
    return structure.parameters + sum(end.cost > T["zero"] for end in mesh.ends)


def _classical_laws(mesh: Mesh) -> Iterator[Model]:
    """Starting points on this support: a light-tailed law and a heavy-tailed one."""
    shares = (mesh.counts / np.diff(np.r_[mesh.starts, len(mesh.z)]))[mesh.cell_of_node] / mesh.rows
    logs = EMPTY
    for side in mesh.distances:
        if mesh.ends[side].singular:
            logs = logs.with_basis(Basis("log", side=side), 0.0)
    if len(mesh.distances) == 2:
        yield logs
    elif mesh.distances:
        ((side, distance),) = mesh.distances.items()
        mean = shares @ distance
        shape = max(mean**2 / (shares @ (distance - mean) ** 2), 1) if mesh.ends[side].singular else 1.0
        yield Model(logs.structure, logs.coefficients + shape - 1, logs.places).with_basis(
            Basis("monomial", 1), -shape / mean
        )
        end = (mesh.ends[side].position - mesh.cells.centre) / mesh.cells.scale
        width = max(2 * abs(end), 1.01 * mesh.narrowest(np.array([end]))[0])
        heavy = logs.with_site(Site((Shape("root"),), side), end, width)
        heavy.coefficients[:] = [shape - 1, -3 * shape][-len(heavy.coefficients) :]
        yield heavy
    else:
        mean = shares @ mesh.z
        variance = shares @ (mesh.z - mean) ** 2
        yield EMPTY.with_basis(Basis("monomial", 1), mean / variance).with_basis(
            Basis("monomial", 2), -0.5 / variance
        )
        heavy = EMPTY.with_site(Site((Shape("log"),)), 0.0, max(2.0, mesh.narrowest(np.zeros(1))[0]))
        heavy.coefficients[:] = -3
        yield heavy


def _prune(fit: Fit) -> Fit:
    while True:
        current = score(fit)
        moves = [
            (fit.loss + move.change + price(move.model.structure, fit.mesh), move.model)
            for move in removals(fit)
        ]
        for predicted, model in sorted(moves, key=lambda pair: pair[0])[:2]:
            if predicted > current:
                return fit
            smaller = start(fit.mesh, model, imitate=fit)
            if smaller is not None and smaller.loss < fit.loss + 50 + 0.002 * fit.mesh.rows:
                smaller = improve(smaller, T["quick"])
                if score(smaller) < current:
                    fit = improve(smaller)
                    break
        else:
            return fit


def _extend(fit: Fit, dictionary: Dictionary, most: int, goal: float) -> Fit | None:
    """The best fit with one more term, or None if none has hope of leading to a score below `goal`."""
    mesh = fit.mesh
    moves = [
        (fit.loss + price(move.model.structure, mesh), move)
        for move in additions(fit, dictionary, T["tries"])
        if count_parameters(move.model.structure, mesh) <= most
    ]
    moves = [(base, move) for base, move in moves if base + move.change / T["hope"] < goal]
    moves.sort(key=lambda pair: pair[0] + pair[1].change)
    tried = [start(mesh, move.model) for _, move in moves[: T["tries"]]]
    fits = [improve(trial, T["quick"]) for trial in tried if trial is not None]
    return _prune(improve(min(fits, key=score))) if fits else None


def search(cells: Cells, lower_ends: list[End], upper_ends: list[End], most: int) -> list[Fit]:
    """Every fit that the search settled on, in order. The one with the lowest `score` is the result."""
    dictionary = cache(Dictionary)
    history, runners = [], []
    for ends in product(lower_ends, upper_ends):
        mesh = make_mesh(cells, ends)
        starts = [
            start(mesh, model)
            for model in _classical_laws(mesh)
            if count_parameters(model.structure, mesh) <= most
        ]
        fits = [_prune(improve(fit)) for fit in starts if fit is not None]
        history += fits
        runners += [(fit, 0) for fit in (fits if T.get("both") else sorted(fits, key=score)[:1])]
    best = min(map(score, history))
    for _ in range(2 * most):
        advanced = []
        for fit, misses in sorted(runners, key=lambda runner: score(runner[0])):
            grown = _extend(fit, dictionary(fit.mesh), most, min(score(fit), best + T.get("lag", 4)))
            if grown is None:
                continue
            history.append(grown)
            best = min(best, score(grown))
            if score(grown) < score(fit) - 0.1:
                advanced.append((grown, misses))
            elif (
                misses < T["patience"]
                and grown.problem.structure.parameters > fit.problem.structure.parameters
            ):
                advanced.append((grown, misses + 1))
        runners = advanced
    return history
