"""Penalised maximum likelihood for one structure, by Fisher scoring with variable projection."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.model import Model, Structure, integrability, site_variables
from symlogdens.estimators.likelihood.tune import T

_BARRIER = T["barrier"]
_PRIOR_WEIGHT, _PRIOR_SCALE, _RIDGE_SCALE = T["A"], T["s"], T["ridge"]
_TOLERANCE = T["tol"]
_LEAST_DAMPING = 0.3
STATS = [0, 0]


def prior_precision(coefficients: np.ndarray | float) -> np.ndarray:
    """The slope of the prior's penalty on a site's coefficient, divided by that coefficient."""
    return _PRIOR_WEIGHT / (_PRIOR_SCALE**2 + np.square(coefficients)) + _RIDGE_SCALE**-2


def solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a positive semi-definite system, steadied against terms that repeat each other."""
    return np.linalg.solve(matrix + np.diag(1e-11 * matrix.diagonal() + 1e-200), right)


class Problem:
    """What stays fixed while the numbers of one structure are fitted on one mesh."""

    def __init__(self, mesh: Mesh, structure: Structure) -> None:
        self.mesh, self.structure = mesh, structure
        self.backbone = [basis.values(mesh) for basis in structure.backbone]
        self.guards, self.guard_offsets = integrability(structure, mesh)
        self.shrunk = np.arange(self.guards.shape[1]) >= len(self.backbone)
        self.anchored = np.array([site.anchor is not None for site in structure.sites], dtype=bool)

    def slack(self, coefficients: np.ndarray) -> np.ndarray:
        """Positive throughout exactly when the model is integrable."""
        return self.guards @ coefficients + self.guard_offsets

    def design(self, places: np.ndarray) -> "Design":
        variables = [
            site_variables(self.mesh, site.anchor, centre, np.exp(log_width))
            for site, (centre, log_width) in zip(self.structure.sites, places.tolist(), strict=True)
        ]
        rows = self.backbone + [shape.values(*variables[k]) for k, shape in self.structure.shapes]
        return Design(places, variables, np.array(rows).reshape(len(rows), len(self.mesh.z)))

    def least_log_widths(self, centres: np.ndarray) -> np.ndarray:
        return np.log(self.mesh.narrowest(centres))


@dataclass(frozen=True, eq=False)
class Design:
    """The terms' `values` (terms, nodes) with the sites at `places`, and each site's (t, q)."""

    places: np.ndarray
    variables: list[tuple[np.ndarray, np.ndarray]]
    values: np.ndarray


class Fit:
    """An integrable model evaluated on a mesh.

    `misfit` is minus the multinomial log-likelihood of the cells. `loss` adds the priors' penalty, and
    `objective` a weak barrier at the edge of integrability. `expected` and `observed` are rows per node; a
    cell's observed rows are shared among its nodes as the model shares its own.
    """

    def __init__(self, problem: Problem, design: Design, coefficients: np.ndarray) -> None:
        self.problem, self.design, self.coefficients = problem, design, coefficients
        STATS[0] += 1
        mesh = self.mesh = problem.mesh
        self.log_kernel = coefficients @ design.values
        log_mass = self.log_kernel + mesh.log_weights
        log_mass -= log_mass.max()
        peaks = np.maximum.reduceat(log_mass, mesh.starts)
        relative = np.exp(np.maximum(log_mass - peaks[mesh.cell_of_node], -200))
        sums = np.add.reduceat(relative, mesh.starts)
        heights = np.exp(np.maximum(peaks, -400)) * (peaks > -400)
        total = heights @ sums
        self.expected = relative * (heights * (mesh.rows / total))[mesh.cell_of_node]
        self.observed = relative * (mesh.counts / sums)[mesh.cell_of_node]
        self.misfit = float(mesh.rows * np.log(total) - mesh.counts @ (peaks + np.log(sums)))
        squares = np.square(coefficients[len(problem.backbone) :])
        penalty = _PRIOR_WEIGHT * np.log1p(squares / _PRIOR_SCALE**2) + squares / _RIDGE_SCALE**2
        self.loss = self.misfit + float(penalty.sum()) / 2
        self.slack = problem.slack(coefficients)
        self.objective = self.loss - _BARRIER * float(np.log(self.slack).sum())

    @property
    def model(self) -> Model:
        return Model(self.problem.structure, self.coefficients, self.design.places)

    @cached_property
    def jacobian(self) -> np.ndarray:
        """Centred derivatives of the log-density, shape (coefficients + 2 * sites, nodes).

        A site's two rows are for its centre, in units of its width, and for its log width.
        """
        rows = [self.design.values]
        index = len(self.problem.backbone)
        for site, (t, q) in zip(self.problem.structure.sites, self.design.variables, strict=True):
            slope = -self.coefficients[index] * site.shapes[0].slopes(t, q)
            for offset, shape in enumerate(site.shapes[1:], 1):
                slope -= self.coefficients[index + offset] * shape.slopes(t, q)
            index += len(site.shapes)
            rows += [slope[None] * (site.anchor is None), (slope * t)[None]]
        jacobian = np.concatenate(rows)
        return jacobian - (jacobian @ self.expected / self.mesh.rows)[:, None]

    @cached_property
    def precision(self) -> np.ndarray:
        return prior_precision(self.coefficients) * self.problem.shrunk

    @cached_property
    def curvature(self) -> np.ndarray:
        """The curvature of the priors and the barrier, in the rows of `jacobian`."""
        size = len(self.coefficients)
        curvature = np.diag(np.append(self.precision, np.full(self.design.places.size, _LEAST_DAMPING)))
        pushes = self.problem.guards / self.slack[:, None]
        curvature[:size, :size] += _BARRIER * pushes.T @ pushes
        return curvature

    @cached_property
    def information(self) -> np.ndarray:
        return (self.jacobian * self.expected) @ self.jacobian.T + self.curvature

    @cached_property
    def descent(self) -> np.ndarray:
        """Minus the gradient of `objective`."""
        descent = self.jacobian @ (self.observed - self.expected)
        descent[: len(self.coefficients)] += (
            _BARRIER / self.slack
        ) @ self.problem.guards - self.precision * self.coefficients
        return descent


def start(mesh: Mesh, model: Model, imitate: Fit | None = None) -> Fit | None:
    """Evaluate a model, with its coefficients first changed to `imitate` another fit. None if not integrable."""
    problem = Problem(mesh, model.structure)
    design, coefficients = problem.design(model.places), model.coefficients
    if imitate is not None:
        coefficients = _project(imitate, imitate.log_kernel, problem, design, coefficients)
    return Fit(problem, design, coefficients) if (problem.slack(coefficients) > 0).all() else None


def improve(fit: Fit, steps: int = T["its"]) -> Fit:
    """Take scoring steps until the next one promises a negligible gain."""
    damping = 0.0
    size = len(fit.coefficients)
    for _ in range(steps if size else 0):
        STATS[1] += 1
        stiffness = np.zeros(len(fit.descent))
        stiffness[size + 1 :: 2] = 1e12 * _held_widths(fit)
        length = 1.0
        for _ in range(8):
            stiffness[size:] += damping
            step = solve(fit.information + np.diag(stiffness), fit.descent)
            promise = float(step @ fit.descent) / 2
            if promise < _TOLERANCE and damping < 1:
                return fit
            length = min(length, _longest_step(fit, step))
            moved = _move(fit, length * step)
            if moved.objective < fit.objective:
                break
            damping = max(3 * damping, promise / max(step[size:] @ step[size:], 0.01) / 2)
            length /= 3
        else:
            return fit
        gain, fit, damping = fit.objective - moved.objective, moved, damping / 5
        if gain < _TOLERANCE and length == 1:
            break
    return fit


def _held_widths(fit: Fit) -> np.ndarray:
    """Which sites are as narrow as the data allow, and would narrow further."""
    centres, log_widths = fit.design.places.T
    narrowing = fit.descent[len(fit.coefficients) + 1 :: 2] < 0
    return narrowing & (log_widths < fit.problem.least_log_widths(centres) + 1e-6)


def _longest_step(fit: Fit, step: np.ndarray) -> float:
    """The share of a step that keeps the model integrable and moves no site by much more than its width."""
    size = len(fit.coefficients)
    used = -(fit.problem.guards @ step[:size]) / (0.9 * fit.slack)
    return 1 / max([1.0, *used.tolist(), *np.abs(step[size:]).tolist()])


def _move(fit: Fit, step: np.ndarray) -> Fit:
    problem, size = fit.problem, len(fit.coefficients)
    coefficients = fit.coefficients + step[:size]
    if size == len(step):
        return Fit(problem, fit.design, coefficients)
    places = fit.design.places.copy()
    places[:, 0] += step[size::2] * np.exp(places[:, 1])
    places[:, 1] = np.maximum(places[:, 1] + step[size + 1 :: 2], problem.least_log_widths(places[:, 0]))
    design = problem.design(places)
    if not T["vp"]:
        return Fit(problem, design, coefficients)
    # Moving a site is not linear. Refitting the coefficients to the linear prediction follows the curved valley.
    projected = _project(fit, fit.log_kernel + step @ fit.jacobian, problem, design, coefficients)
    integrable = (problem.slack(projected) > 0.3 * problem.slack(coefficients)).all()
    return Fit(problem, design, projected if integrable else coefficients)


def _project(
    fit: Fit, target: np.ndarray, problem: Problem, design: Design, coefficients: np.ndarray
) -> np.ndarray:
    """Coefficients near the given ones whose log-density best matches `target` where `fit` has its mass."""
    centred = design.values - (design.values @ fit.expected / fit.mesh.rows)[:, None]
    weighted = centred * fit.expected
    normal = weighted @ centred.T + np.diag(prior_precision(coefficients) * problem.shrunk)
    return coefficients + solve(normal, weighted @ (target - coefficients @ centred))
