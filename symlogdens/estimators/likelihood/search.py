"""The search over structures: classical laws first, then terms added and dropped while that pays."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.model import EMPTY, Basis, Model, Shape, Site
from symlogdens.estimators.likelihood.moves import Dictionary, additions, removals
from symlogdens.estimators.likelihood.rational import Fit, count_parameters, evaluate, price
from symlogdens.estimators.likelihood.scoring import improve

_TRIAL_STEPS = 3
_LEAST_FORECAST = 0.5  # a score test is taken to foresee at least this share of a move's gain
_LAG = 4.0  # nats by which one start may trail the best and still be extended


def _classical_laws(mesh: Mesh) -> Iterator[Model]:
    """Starting points on this support: a light-tailed law, then heavy-tailed or flat-topped ones."""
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
        if mesh.ends[side].singular:
            inverse = logs.with_basis(Basis("pole", side=side), -mean * (shape + 1))
            inverse.coefficients[1] = -shape - 3
            yield inverse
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
            return
        heavy = EMPTY.with_site(Site((Shape("log"),)), 0.0, max(2.0, mesh.narrowest(np.zeros(1))[0]))
        heavy.coefficients[:] = -3
        yield heavy


def classical_fits(mesh: Mesh) -> list[Fit]:
    """The classical laws on this support, fitted."""
    return [settle(fit) for model in _classical_laws(mesh) if (fit := evaluate(mesh, model))]


def settle(fit: Fit) -> Fit:
    """Fit the numbers, and drop the terms that do not pay."""
    fit = improve(fit)
    moves = [(fit.loss + move.change + price(move.model, fit.mesh), move.model) for move in removals(fit)]
    for predicted, model in sorted(moves, key=lambda pair: pair[0])[:2]:
        if predicted < fit.score and (smaller := evaluate(fit.mesh, model, imitate=fit)):
            smaller = improve(smaller, _TRIAL_STEPS)
            if smaller.score < fit.score:
                return settle(smaller)
    return fit


def _extend(fit: Fit, dictionary: Dictionary, most: int, goal: float, tries: int) -> Fit | None:
    """The best of `tries` fits with one more term. No move is tried without hope of a score below `goal`."""
    mesh = fit.mesh
    moves = [
        (fit.loss + price(move.model, mesh), move)
        for move in additions(fit, dictionary, tries)
        if count_parameters(move.model.structure, mesh) <= most
    ]
    moves = [(base, move) for base, move in moves if base + move.change / _LEAST_FORECAST < goal]
    moves.sort(key=lambda pair: pair[0] + pair[1].change)
    tried = [
        improve(trial, _TRIAL_STEPS) for _, move in moves[:tries] if (trial := evaluate(mesh, move.model))
    ]
    return settle(min(tried, key=lambda trial: trial.score)) if tried else None


def grow(starts: list[Fit], most: int, thorough: bool = False) -> list[Fit]:
    """Extend the starts side by side, up to `most` parameters, and return the fit made at each step.

    A `thorough` search tries two moves a step, and goes on past one step that does not pay.
    """
    dictionary = cache(Dictionary)
    found: list[Fit] = []
    runners = [(fit, thorough) for fit in starts]
    best = min((fit.score for fit in starts), default=0.0)
    for _ in range(2 * most):
        advanced = []
        for fit, patient in sorted(runners, key=lambda runner: runner[0].score):
            grown = _extend(fit, dictionary(fit.mesh), most, min(fit.score, best + _LAG), 1 + thorough)
            if grown is None:
                continue
            found.append(grown)
            best = min(best, grown.score)
            if grown.score < fit.score - 0.1:
                advanced.append((grown, patient))
            elif patient and grown.parameters > fit.parameters:
                advanced.append((grown, False))
        runners = advanced
    return found
