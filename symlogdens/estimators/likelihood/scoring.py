"""Fisher scoring and score tests, for any smooth family of log-densities on a mesh."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh

_PER_PARAMETER, _LAG_SHARE, _EXCESS_SHARE = 0.03, 0.04, 0.01


def solve(matrix: np.ndarray, right: np.ndarray, stiffness: np.ndarray | float = 0.0) -> np.ndarray:
    """Solve a positive semi-definite system plus a diagonal, steadied against terms that repeat."""
    steadied = matrix.copy()
    steadied.ravel()[:: len(matrix) + 1] = matrix.diagonal() * (1 + 1e-11) + (stiffness + 1e-200)
    return np.linalg.solve(steadied, right)


class Estimate(ABC):
    """A log-density, known up to a constant at a mesh's nodes, with what is needed to improve it.

    `misfit` is minus the log-likelihood, and `objective` adds the penalties. `expected` and `observed` are
    rows per node. Steps and derivatives are in units in which a change of 1 is large, except for the first
    `linear` parameters, which enter the log-density linearly and may move any distance.
    """

    linear = 0

    def __init__(self, mesh: Mesh, log_kernel: np.ndarray, penalty: float) -> None:
        self.mesh, self.log_kernel = mesh, log_kernel
        self.expected, self.observed, self.misfit = mesh.weigh(log_kernel)
        self.objective = self.misfit + penalty

    @property
    @abstractmethod
    def score(self) -> float:
        """The misfit plus the price of the model's freedom, in nats. Lower is better."""

    @abstractmethod
    def derivatives(self) -> np.ndarray:
        """Those of the log-density by each parameter, shape (parameters, nodes)."""

    @abstractmethod
    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        """The gradient of the penalties, and a positive matrix for their curvature."""

    @abstractmethod
    def moved(self, step: np.ndarray) -> Self:
        """The estimate after a step."""

    def longest(self, step: np.ndarray) -> float:
        """The share of a step that may be taken."""
        return 1 / max([1.0, *np.abs(step[self.linear :]).tolist()])

    def stiffness(self) -> np.ndarray:
        """Large for the parameters that must stay where they are."""
        return np.zeros(len(self.descent))

    @property
    def excess(self) -> float:
        """How far the misfit is above that of the histogram itself."""
        return self.misfit - self.mesh.least_misfit

    @cached_property
    def jacobian(self) -> np.ndarray:
        """The derivatives of the normalised log-density."""
        derivatives = self.derivatives()
        return derivatives - (derivatives @ self.expected / self.mesh.rows)[:, None]

    @cached_property
    def _penalty(self) -> tuple[np.ndarray, np.ndarray]:
        return self.penalty_derivatives()

    @cached_property
    def descent(self) -> np.ndarray:
        """Minus the gradient of `objective`."""
        return self.jacobian @ (self.observed - self.expected) - self._penalty[0]

    @cached_property
    def weights(self) -> np.ndarray:
        """Rows per node, for variances. The observed ones keep a stray row from promising too much."""
        return (self.expected + self.observed) / 2

    @cached_property
    def information(self) -> np.ndarray:
        return (self.jacobian * self.weights) @ self.jacobian.T + self._penalty[1]


AnyEstimate = TypeVar("AnyEstimate", bound=Estimate)


def improve(estimate: AnyEstimate, steps: int = 25, rival: float = math.inf) -> AnyEstimate:
    """Take damped scoring steps until the gain is negligible.

    An estimate that is far from the data, or far behind a `rival` misfit, is not worth polishing, and the
    less so the more steps it has had.
    """
    damping, linear = 0.0, estimate.linear
    least = max(0.5 if estimate.mesh.averaged else 0.08, _PER_PARAMETER * len(estimate.descent))  # nats
    for done in range(steps):
        lag, far = max(estimate.misfit - rival, 0), max(estimate.excess - len(estimate.mesh.counts), 0)
        tolerance = least + done * (lag * _LAG_SHARE + far * _EXCESS_SHARE)
        stiffness, limit = estimate.stiffness(), 1.0
        for _ in range(8):
            stiffness[linear:] += damping
            step = solve(estimate.information, estimate.descent, stiffness)
            promise = float(step @ estimate.descent) / 2
            if not promise > tolerance / (1 + damping):
                return estimate
            length = min(limit, estimate.longest(step))
            moved = estimate.moved(length * step)
            if moved.objective < estimate.objective:
                break
            damping = max(3 * damping, promise / max(step[linear:] @ step[linear:], 0.01) / 2)
            limit = length / 3
        else:
            return estimate
        gain, estimate, damping = estimate.objective - moved.objective, moved, damping / 5
        if gain < tolerance and length == 1:
            break
    return estimate


class ScoreTest:
    """What a further linear term would gain, once all of an estimate's own parameters had adjusted to it."""

    def __init__(self, estimate: Estimate) -> None:
        self.weights = estimate.weights
        rows = np.vstack([estimate.jacobian, np.ones(len(self.weights))])
        self.weighted = rows * self.weights
        information = self.weighted @ rows.T
        information[:-1, :-1] += estimate._penalty[1]
        self.inverse = solve(information, np.eye(len(information)))
        adjusted = (self.inverse[:, :-1] @ estimate.descent) @ self.weighted
        self.residuals = estimate.observed - estimate.expected - adjusted

    def __call__(
        self, values: np.ndarray, squares: np.ndarray, precision: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The gain in nats and the coefficient of each row of `values`, under a prior of that precision."""
        overlap = values @ self.weighted.T
        total = squares @ self.weights
        explained = np.einsum("ij,ij->i", overlap @ self.inverse, overlap)
        variance = np.maximum(total - explained, 1e-10 * total) + precision
        score = values @ self.residuals
        return score**2 / variance / 2, score / variance
