"""The search over structures: classical laws first, then terms added and dropped while that pays."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.model import EMPTY, Basis, Model, Shape, Site
from symlogdens.estimators.likelihood.moves import Dictionary, additions, removals
from symlogdens.estimators.likelihood.rational import Fit, count_parameters, evaluate, price
from symlogdens.estimators.likelihood.scoring import improve
from symlogdens.estimators.likelihood.tune import T


def _classical_laws(mesh: Mesh) -> Iterator[Model]:
    """Starting points on this support: a light-tailed law and a heavy-tailed one."""
    shares = mesh.shares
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
        end = mesh.standardise(mesh.ends[side].position)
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
        if shares @ (mesh.z - mean) ** 4 < 2.8 * variance**2:
            quartic = EMPTY
            for degree, size in enumerate((4 * mean**3, -6 * mean**2, 4 * mean, -1), 1):
                quartic = quartic.with_basis(Basis("monomial", degree), 0.11 * size / variance**2)
            yield quartic
        heavy = EMPTY.with_site(Site((Shape("log"),)), 0.0, max(2.0, mesh.narrowest(np.zeros(1))[0]))
        heavy.coefficients[:] = -3
        yield heavy


def classical_fits(mesh: Mesh) -> list[Fit]:
    """The classical laws on this support, fitted."""
    starts = [fit for model in _classical_laws(mesh) if (fit := evaluate(mesh, model))]
    return [settle(fit) for fit in starts[:2]]


def settle(fit: Fit) -> Fit:
    """Fit the numbers, and drop the terms that do not pay."""
    fit = improve(fit)
    moves = [(fit.loss + move.change + price(move.model, fit.mesh), move.model) for move in removals(fit)]
    for predicted, model in sorted(moves, key=lambda pair: pair[0])[:2]:
        if predicted < fit.score + T["pr"] and (smaller := evaluate(fit.mesh, model, imitate=fit)):
            smaller = improve(smaller, T["quick"])
            if smaller.score < fit.score:
                return settle(smaller)
    return fit


def _extend(fit: Fit, dictionary: Dictionary, most: int, goal: float, tries: int) -> list[Fit]:
    """Fits with one more term, the best first. A move with no hope of a score below `goal` is not tried."""
    mesh = fit.mesh
    moves = [
        (fit.loss + price(move.model, mesh), move)
        for move in additions(fit, dictionary, tries)
        if count_parameters(move.model.structure, mesh) <= most
    ]
    moves = [(base, move) for base, move in moves if base + move.change / T["hope"] < goal]
    moves.sort(key=lambda pair: pair[0] + pair[1].change)
    tried = [improve(trial, T["quick"]) for _, move in moves[:tries] if (trial := evaluate(mesh, move.model))]
    tried.sort(key=lambda trial: trial.score)
    return [settle(tried[0]), *tried[1:]] if tried else []


def grow(starts: list[Fit], most: int, tries: int, patience: int) -> list[Fit]:
    """Extend the starts side by side, up to `most` parameters, and return every fit made on the way."""
    dictionary = cache(Dictionary)
    found: list[Fit] = []
    runners = [(fit, 0) for fit in starts]
    best = min(fit.score for fit in starts)
    for _ in range(2 * most):
        advanced = []
        for fit, misses in sorted(runners, key=lambda runner: runner[0].score):
            tried = _extend(
                fit, dictionary(fit.mesh), most, min(fit.score + T["over"], best + T.get("lag", 4)), tries
            )
            found += tried if T["all"] else tried[:1]
            for grown in tried[:1]:
                best = min(best, grown.score)
                if grown.score < fit.score - 0.1:
                    advanced.append((grown, misses))
                elif misses < patience and grown.parameters > fit.parameters:
                    advanced.append((grown, misses + 1))
        runners = advanced
    return found
