"""A trial density in floats: a polynomial plus logarithms at the ends and at the other roots of D."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from symlogdens.estimators.moment_equations.grid import Grid
from symlogdens.forms.form import Array

# The mass at the rule's last points, above which it has not seen the whole density.
_NEGLIGIBLE = 1e-14
# The error of the rule is about the square of the gap between its odd and even points.
_SPIKED = 1e-4
_FULL_SWING = 0.5
_FAR_TAIL = 1e-7


def logarithms(w: Array, roots: Array) -> Array:
    """log|1 − w/root| for each root, then arg(1 − w/root) for the complex ones: (terms, points)."""
    inverse = -1 / (roots[:, None] + 0j)
    real, imaginary = inverse.real * w, inverse.imag * w
    excess = real * (2 + real) + imaginary**2
    moduli = np.where(excess > -0.5, np.log1p(excess), np.log((1 + real) ** 2 + imaginary**2)) / 2
    paired = roots.imag > 0
    return np.vstack([moduli, np.arctan2(imaginary[paired], 1 + real[paired])])


def features(grid: Grid, degree: int, roots: Array) -> Array:
    """The functions that a log-density is linear in: powers of w, the ends, then `logarithms`."""
    powers = np.cumprod(np.broadcast_to(grid.w, (degree, grid.z.size)), axis=0)
    return np.vstack([powers, grid.at_ends, logarithms(grid.w, roots)])


@dataclass(frozen=True, eq=False)
class Shape:
    """The log-density `coefficients @ features`. Of a complex pair, `roots` holds the upper one."""

    grid: Grid
    degree: int
    roots: Array
    features: Array
    coefficients: Array

    @cached_property
    def log_density(self) -> Array:
        return self.coefficients @ self.features

    @cached_property
    def mass(self) -> Array:
        """The probability at each point of the grid."""
        logs = self.log_density + self.grid.log_weights
        logs -= logs.max()
        # Subnormal numbers would slow every product that they enter.
        mass = np.exp(np.maximum(logs, -600)) * (logs > -600)
        return mass / mass.sum()

    @property
    def parameters(self) -> int:
        return self.coefficients.size + self.roots.size + int((self.roots.imag > 0).sum())

    @property
    def degrees(self) -> dict[str, Any]:
        """`nu` and `delta`."""
        fold = 1 + self.grid.is_even
        ends = int(np.count_nonzero(self.coefficients[self.degree :][: self.grid.end_roots.size]))
        delta = fold * (self.parameters - self.coefficients.size + ends)
        return {"nu": max(delta + fold * self.degree - 1, 0), "delta": delta}

    @property
    def is_valid(self) -> bool:
        """Whether the polynomial falls toward each infinite end, and the grid holds and resolves the mass."""
        if self.degree:
            leading = self.coefficients[self.degree - 1]
            for side, end in zip((-1, 1), self.grid.ends, strict=True):
                if np.isinf(end) and leading * side ** (self.degree * (1 + self.grid.is_even)) >= 0:
                    return False
        alternating = abs(self.mass[::2].sum() - self.mass[1::2].sum())
        return bool(self.mass[0] + self.mass[-1] < _NEGLIGIBLE and alternating < _SPIKED)

    @property
    def swings(self) -> float:
        """How often the density moves between a peak and a trough. A ripple counts by its depth."""
        slopes = np.diff(self.log_density)
        moving = np.flatnonzero(abs(slopes) > 1e-3)
        turns = moving[1:][np.diff(np.sign(slopes[moving])) != 0]
        return float(np.minimum(abs(np.diff(self.log_density[turns])) / _FULL_SWING, 1).sum())

    @property
    def log_tails(self) -> Array:
        """The logarithms of the mass below, and then above, each point, down to `_FAR_TAIL`."""
        return np.log(np.append(self.mass.cumsum(), self.mass[::-1].cumsum()) + _FAR_TAIL)

    def distance(self, other: "Shape") -> float:
        """The largest difference between the distribution functions of two shapes on one grid."""
        return float(abs(np.cumsum(self.mass - other.mass)).max())
