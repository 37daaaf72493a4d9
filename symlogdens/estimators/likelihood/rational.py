"""A model of the rational family as an estimate: its priors, its price, and how it moves."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh, narrowness
from symlogdens.estimators.likelihood.model import Model, Structure, constraints, site_variables
from symlogdens.estimators.likelihood.scoring import Estimate, solve

_BARRIER, _POWER_TAIL_BARRIER = 0.2, 3.5
_PRIOR_WEIGHT, _PRIOR_SCALE, _RIDGE_SCALE = 1.3, 2.0, 30.0
# Prices, in nats.
_COEFFICIENT, _FREE_SITE, _ANCHORED_SITE, _NARROWNESS, _POLE = 1.8, 2.5, 1.5, 1.8, 1.0
_LEAST_DAMPING = 0.3


def price(model: Model, mesh: Mesh) -> float:
    """What a model must gain in log-likelihood, in nats, to be worth its terms."""
    structure = model.structure
    cost = mesh.price + _COEFFICIENT * (len(structure.backbone) + len(structure.shapes))
    cost += sum(_FREE_SITE if site.anchor is None else _ANCHORED_SITE for site in structure.sites)
    cost += _NARROWNESS * narrowness(model.places)
    cost += _POLE * sum(basis.kind == "pole" for basis in structure.backbone)
    return cost + (0, 0, 0, 0.6, 1)[min(structure.parameters, 4)] * mesh.departure_price


def count_parameters(structure: Structure, mesh: Mesh) -> int:
    return structure.parameters + sum(end.estimated for end in mesh.ends)


def prior_precision(coefficients: np.ndarray | float) -> np.ndarray:
    """The slope of the prior's penalty on a site's coefficient, divided by that coefficient."""
    return _PRIOR_WEIGHT / (_PRIOR_SCALE**2 + np.square(coefficients)) + _RIDGE_SCALE**-2


class Design(NamedTuple):
    """The terms' `values` (terms, nodes) with the sites at `places`, and each site's (t, q)."""

    places: np.ndarray
    variables: list[tuple[np.ndarray, np.ndarray]]
    values: np.ndarray


class Problem:
    """What stays fixed while the numbers of one structure are fitted on one mesh."""

    def __init__(self, mesh: Mesh, structure: Structure) -> None:
        self.mesh, self.structure = mesh, structure
        self.backbone = [basis.values(mesh) for basis in structure.backbone]
        self.guards, self.guard_offsets = constraints(structure, mesh)
        self.barrier = np.full(len(self.guards), _BARRIER / max(1, len(self.guards) - 1))
        if len(mesh.distances) < 2 and not structure.degree:
            self.barrier[-1] = _POWER_TAIL_BARRIER
        self.shrunk = np.arange(self.guards.shape[1]) >= len(self.backbone)

    def slack(self, coefficients: np.ndarray) -> np.ndarray:
        """Positive throughout exactly when the model is integrable."""
        return self.guards @ coefficients + self.guard_offsets

    def design(self, places: np.ndarray) -> Design:
        variables = [
            site_variables(self.mesh, site.anchor, centre, np.exp(log_width))
            for site, (centre, log_width) in zip(self.structure.sites, places.tolist(), strict=True)
        ]
        rows = self.backbone + [shape.values(*variables[k]) for k, shape in self.structure.shapes]
        return Design(places, variables, np.array(rows).reshape(len(rows), len(self.mesh.z)))

    def project(
        self, design: Design, coefficients: np.ndarray, target: np.ndarray, rows: np.ndarray
    ) -> np.ndarray:
        """Coefficients near the given ones that best match the log-density `target`, weighted by `rows`."""
        centred = design.values - (design.values @ rows / self.mesh.rows)[:, None]
        weighted = centred * rows
        normal = weighted @ centred.T + np.diag(prior_precision(coefficients) * self.shrunk)
        return coefficients + solve(normal, weighted @ (target - coefficients @ centred))


class Fit(Estimate):
    """An integrable model. Its parameters are the coefficients, then each site's centre and log width.

    `loss` is the misfit plus a heavy-tailed prior on the sites' coefficients, which keeps terms from
    cancelling. The objective adds a weak barrier at the edge of integrability.
    """

    def __init__(self, problem: Problem, design: Design, coefficients: np.ndarray) -> None:
        self.problem, self.design, self.coefficients = problem, design, coefficients
        self.linear = len(coefficients)
        self.slack = problem.slack(coefficients)
        squares = np.square(coefficients[len(problem.backbone) :])
        prior = (
            float((_PRIOR_WEIGHT * np.log1p(squares / _PRIOR_SCALE**2) + squares / _RIDGE_SCALE**2).sum()) / 2
        )
        barrier = -float(problem.barrier @ np.log(self.slack))
        super().__init__(problem.mesh, coefficients @ design.values, prior + barrier)
        self.loss = self.misfit + prior
        if not (np.isfinite(self.objective) and self.mesh.tails_fall(self.log_kernel)):
            self.objective = self.loss = np.inf

    @cached_property
    def model(self) -> Model:
        return Model(self.problem.structure, self.coefficients, self.design.places)

    @property
    def parameters(self) -> int:
        return count_parameters(self.problem.structure, self.mesh)

    @cached_property
    def score(self) -> float:
        return self.loss + price(self.model, self.mesh)

    def derivatives(self) -> np.ndarray:
        rows = [self.design.values]
        coefficients = iter(self.coefficients[len(self.problem.backbone) :].tolist())
        for site, (t, q) in zip(self.problem.structure.sites, self.design.variables, strict=True):
            slope = -next(coefficients) * site.shapes[0].slopes(t, q)
            for shape in site.shapes[1:]:
                slope -= next(coefficients) * shape.slopes(t, q)
            rows += [slope[None] * (site.anchor is None), (slope * t)[None]]
        return np.concatenate(rows)

    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        precision = prior_precision(self.coefficients) * self.problem.shrunk
        pushes = self.problem.guards / self.slack[:, None]
        size = self.linear + self.design.places.size
        gradient, diagonal = np.zeros(size), np.full(size, _LEAST_DAMPING)
        gradient[: self.linear] = precision * self.coefficients - self.problem.barrier @ pushes
        diagonal[: self.linear] = precision
        curvature = np.diag(diagonal)
        curvature[: self.linear, : self.linear] += (pushes.T * self.problem.barrier) @ pushes
        return gradient, curvature

    def stiffness(self) -> np.ndarray:
        """A site that is as narrow as the data allow is held from narrowing."""
        stiffness = super().stiffness()
        if len(places := self.design.places):
            narrowest = places[:, 1] < np.log(self.mesh.narrowest(places[:, 0])) + 1e-6
            stiffness[self.linear + 1 :: 2] = 1e12 * (narrowest & (self.descent[self.linear + 1 :: 2] < 0))
        return stiffness

    def longest(self, step: np.ndarray) -> float:
        used = -(self.problem.guards @ step[: self.linear]) / (0.9 * self.slack)
        return min(super().longest(step), 1 / max([1.0, *used.tolist()]))

    def moved(self, step: np.ndarray) -> "Fit":
        problem, coefficients = self.problem, self.coefficients + step[: self.linear]
        if self.linear == len(step):
            return Fit(problem, self.design, coefficients)
        places = self.design.places.copy()
        places[:, 0] += step[self.linear :: 2] * np.exp(places[:, 1])
        places[:, 1] = np.maximum(
            places[:, 1] + step[self.linear + 1 :: 2], np.log(self.mesh.narrowest(places[:, 0]))
        )
        design = problem.design(places)
        # Moving a site is not linear. Refitting to the linear prediction follows the curved valley.
        projected = problem.project(
            design, coefficients, self.log_kernel + step @ self.jacobian, self.expected
        )
        integrable = (problem.slack(projected) > 0.3 * problem.slack(coefficients)).all()
        return Fit(problem, design, projected if integrable else coefficients)


def evaluate(mesh: Mesh, model: Model, imitate: Fit | None = None) -> Fit | None:
    """A model as a fit, its coefficients first changed to `imitate` another. None if not integrable."""
    problem = Problem(mesh, model.structure)
    design, coefficients = problem.design(model.places), model.coefficients
    if imitate is not None:
        coefficients = problem.project(design, coefficients, imitate.log_kernel, imitate.expected)
    fit = Fit(problem, design, coefficients)
    return fit if np.isfinite(fit.objective) else None
