"""The numeric engine of one component: its mass, the mass of boxes, and samples.

Two columns are integrated by adaptive quadrature, and more by scrambled Sobol points that all integrals
share. The methods expect NumPy's floating-point warnings to be off.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symlogdens.density.density import Density
from symlogdens.forms.form import Array
from symlogdens.joint.dominance import sum_in_boxes
from symlogdens.joint.parts import Coordinates, Weighting
from symlogdens.joint.proposal import REPLICATES, Proposal, adapt_proposal, sobol_points
from symlogdens.joint.quadrature import Index, edges_within, integrate, value_at
from symlogdens.joint.strips import Strip, StripTable, adaptive_strip, plain_strip

PLANE_ERROR = 1e-6
# Student's t for 99.9% with 15 degrees of freedom.
_STANDARD_ERRORS = 4.07
_BOXES_A_BLOCK = 256
_MOST_TURNS = 40
_LARGEST_BATCH = 2**17


class Draws(NamedTuple):
    """Weighted points, as mapped variables and as columns."""

    y: Array
    x: Array
    weights: Array


@dataclass(frozen=True, eq=False)
class Law:
    """The measure g_1(y_1) ... g_d(y_d) A(y) dy, seen in the columns and cut to `bounds`, shape (2, dim)."""

    coordinates: Coordinates
    factors: tuple[Density, ...]
    weighting: Weighting | None
    bounds: Array | None

    @property
    def dim(self) -> int:
        return len(self.factors)

    @cached_property
    def mass(self) -> tuple[float, float]:
        """The total, and a bound on its error where it comes from Sobol points."""
        if self.bounds is None and (known := self._known_mass) is not None:
            return known, 0.0
        if self.dim > 2:
            means = self.draws.weights.reshape(REPLICATES, -1).mean(axis=1)
            return float(means.mean()), float(_error(means))
        if self.bounds is None:
            return self.uncut_mass, 0.0
        return float(
            self._plane_masses(self._strip, self.bounds[:1], self.bounds[1:], relative=1e-10)[0]
        ), 0.0

    @cached_property
    def _known_mass(self) -> float | None:
        return 1.0 if self.weighting is None else self.weighting.integral(self.factors)

    @cached_property
    def uncut_mass(self) -> float:
        """The total without the bounds, where it is known or there are two columns."""
        if self._known_mass is not None or self.weighting is None:
            return self._known_mass or 1.0
        return self._strip_total(adaptive_strip(self.factors[1], self.weighting, 1e-8))

    def _strip_total(self, strip: Strip) -> float:
        def integrand(_: Index, first: Array) -> tuple[Array, None]:
            return strip(first, np.full_like(first, -np.inf), np.full_like(first, np.inf)), None

        edges = edges_within(self.factors[0], np.array([[-np.inf, np.inf]]))
        return float(integrate(self.factors[0], integrand, edges, relative=1e-8)[0])

    @cached_property
    def _strip(self) -> Strip:
        """The fastest inner integral that gives the right total."""
        if self.weighting is None:
            return plain_strip(self.factors[1])
        for count in (400, 1200):
            table = StripTable(self.factors, self.weighting, count)
            if abs(self._strip_total(table) - self.uncut_mass) < PLANE_ERROR / 4 * self.uncut_mass:
                return table
        return adaptive_strip(self.factors[1], self.weighting, PLANE_ERROR / 30)

    @cached_property
    def turns(self) -> Array:
        """For two columns, the log-odds of y_1 at which a curved ridge turns back.

        A line that only just cuts a narrow ridge does so there, and quadrature must not step over that place.
        """
        odds = np.linspace(-14, 14, 2801)
        y = np.column_stack([value_at(self.factors[0], odds), np.full(odds.size, self.factors[1].median())])
        steps = np.diff(self.coordinates.inverse(y), axis=0)
        return odds[1:-1][(steps[1:] * steps[:-1] < 0).any(axis=1)][:_MOST_TURNS]

    def _plane_masses(
        self, strip: Strip, lower: Array, upper: Array, absolute: float = 0.0, relative: float = 0.0
    ) -> Array:
        def integrand(owner: Index, first: Array) -> tuple[Array, None]:
            low, high = self.coordinates.section(first, lower[owner], upper[owner])
            return strip(*np.broadcast_arrays(first, low, np.maximum(low, high))), None

        edges = edges_within(self.factors[0], self.coordinates.span(lower, upper), self.turns)
        return integrate(self.factors[0], integrand, edges, absolute, relative)

    def probability(self, lower: Array, upper: Array, tolerance: float = PLANE_ERROR) -> tuple[Array, Array]:
        """The share of the mass in each box, and a bound on its error; the corners have shape (n, dim)."""
        if self.dim > 2:
            return self._sobol_probability(lower, upper)
        if self.bounds is not None:
            lower, upper = lower.clip(*self.bounds), upper.clip(*self.bounds)
        shares, mass = np.zeros(len(lower)), self.mass[0]
        boxes = np.flatnonzero((lower < upper).all(axis=1))
        for start in range(0, boxes.size, _BOXES_A_BLOCK):
            block = boxes[start : start + _BOXES_A_BLOCK]
            shares[block] = (
                self._plane_masses(self._strip, lower[block], upper[block], mass * tolerance / 20) / mass
            )
        return shares, np.full(len(lower), tolerance)

    def _sobol_probability(self, lower: Array, upper: Array) -> tuple[Array, Array]:
        points, weights = np.split(self.draws.x, REPLICATES), np.split(self.draws.weights, REPLICATES)
        sums = np.array([sum_in_boxes(x, w, lower, upper) for x, w in zip(points, weights, strict=True)])
        totals = np.sum(weights, axis=1)
        shares = sums.sum(axis=0) / totals.sum()
        # The replicates cannot show mass that all of them miss; the total can, where it is known.
        unseen = abs(self.draws.weights.mean() / self.mass[0] - 1) + 7 / self.draws.weights.size
        return shares, _error((sums - np.outer(totals, shares)) / totals.mean()) + unseen

    @cached_property
    def proposal(self) -> Proposal:
        """Where points are drawn."""
        return (
            Proposal(self.factors) if self.weighting is None else adapt_proposal(self.factors, self.weighting)
        )

    def draw(self, uniform: Array) -> Draws:
        """Turn points of the unit cube, shape (n, dim), into weighted points of the measure."""
        y, weights = self.proposal.draw(uniform)
        if self.weighting is not None:
            weights = weights * self.weighting.values(y)
        x = self.coordinates.inverse(y)
        return Draws(y, x, np.where(self.holds(x) & np.isfinite(weights), weights, 0.0))

    def holds(self, x: Array) -> Array:
        """Whether each point is strictly within the bounds."""
        if self.bounds is None:
            return np.full(x.shape[:-1], True)
        return ((x > self.bounds[0]) & (x < self.bounds[1])).all(axis=-1)

    @cached_property
    def draws(self) -> Draws:
        """The shared points."""
        return self.draw(sobol_points(self.dim, REPLICATES))

    def sample(self, count: int, generator: np.random.Generator | np.random.RandomState) -> Array:
        """Independent points, shape (count, dim), by rejection under the largest weight seen so far."""
        if self.weighting is None and self.bounds is None:
            return self.draw(generator.random((count, self.dim))).x
        points, keys, ceiling = np.empty((0, self.dim)), np.empty(0), self._ceiling
        while len(points) < count:
            size = min(_LARGEST_BATCH, int(1.1 * (count - len(points)) * ceiling / self.mass[0]) + 64)
            batch = self.draw(generator.random((size, self.dim)))
            new_keys, highest = batch.weights / generator.random(size), batch.weights.max()
            if highest > ceiling:
                points, keys, ceiling = points[keys > highest], keys[keys > highest], highest
            accepted = new_keys > ceiling
            points, keys = np.vstack([points, batch.x[accepted]]), np.append(keys, new_keys[accepted])
        return points[:count]

    @cached_property
    def _ceiling(self) -> float:
        return max(float(self.pilot.weights.max()), self.mass[0])

    @cached_property
    def pilot(self) -> Draws:
        """Pseudo-random points that show where the mass is."""
        return self.draw(np.random.default_rng(0).random((2**15, self.dim)))


def _error(replicates: Array) -> Array:
    """A bound, at 99.9%, on the error of the mean of independent replicates."""
    return _STANDARD_ERRORS * replicates.std(axis=0, ddof=1) / np.sqrt(REPLICATES)
