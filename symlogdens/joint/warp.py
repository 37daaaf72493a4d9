"""An increasing map of one column onto the whole line, with a closed-form inverse."""

import math
from dataclasses import dataclass

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import times
from symlogdens.forms.form import to_sympy
from symlogdens.joint.parts import Array

_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class Warp:
    """z(x), in two stages.

    The first opens the finite ones of the bounds: v = log(x − lower) − log(upper − x), or v = x if there is
    none. The second is z = Σ asinh((v − centre) / width) over one or two `knees` (centre, width). One knee
    acts as a logarithm on either side of it, and two as a logit between them, but no value is ruled out. If
    `straight`, z = (v − centre) / width.

    >>> warp = Warp(((0.0, 1.0),), lower=0.0, straight=True)
    >>> warp.apply(np.array([1.0, math.e]))[0]
    array([0., 1.])
    """

    knees: tuple[tuple[float, float], ...]
    lower: float = -math.inf
    upper: float = math.inf
    straight: bool = False

    def __post_init__(self) -> None:
        placed = all(math.isfinite(centre) and 0 < width < math.inf for centre, width in self.knees)
        if not (placed and 1 <= len(self.knees) <= 2 - self.straight and self.lower < self.upper):
            raise SymlogdensError("A warp needs increasing bounds, and one or two knees of positive width.")

    @property
    def parameters(self) -> int:
        """How many fitted numbers it holds. A straight one only repeats a location and a scale."""
        return 0 if self.straight else 2 * len(self.knees)

    @property
    def logarithmic(self) -> bool:
        """Whether z grows only like log |x| towards an infinite end, so that x is exponential in z."""
        bounds = math.isfinite(self.lower) + math.isfinite(self.upper)
        return bounds == 1 or (bounds == 0 and not self.straight)

    def apply(self, x: Array) -> tuple[Array, Array]:
        """Return z, which is ∓inf at or past a bound, and log dz/dx, or an array that broadcasts to it."""
        v, log_slope = open_bounds(x, self.lower, self.upper)
        if self.straight:
            ((centre, width),) = self.knees
            return (v - centre) / width, log_slope - math.log(width)
        z, slope = np.zeros(()), np.zeros(())
        for centre, width in self.knees:
            t = (v - centre) / width
            z = z + np.arcsinh(t)
            slope = slope + (1 / width) / np.sqrt(1 + t * t)
        return z, log_slope + np.log(slope)

    def invert(self, z: Array) -> Array:
        """Return the x that is mapped to z."""
        centre, width = self.knees[0]
        bend = np.sinh if len(self.knees) == 1 else self._invert_two_knees
        return _close_bounds(centre + width * (z if self.straight else bend(z)), self.lower, self.upper)

    def _invert_two_knees(self, z: Array) -> Array:
        """Solve asinh t + asinh(ratio · t + shift) = z, which is a quadratic equation in t."""
        (centre, width), (other_centre, other_width) = self.knees
        ratio, shift = width / other_width, (centre - other_centre) / other_width
        held = np.clip(z, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
        cosh = np.cosh(held)
        leading = 1 + ratio * (ratio + 2 * cosh)
        t = np.sinh(held) / leading * np.sqrt(shift**2 + leading) - (ratio + cosh) / leading * shift
        return np.where(np.isinf(z), z, t)

    def write(self, x: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
        """Return z and dz/dx as formulas in x."""
        above, below = x - to_sympy(self.lower), to_sympy(self.upper) - x
        v, slope = x, sympy.S.One
        if math.isfinite(self.lower) and math.isfinite(self.upper):
            v, slope = sympy.log(above / below), to_sympy(self.upper - self.lower) / (above * below)
        elif math.isfinite(self.lower):
            v, slope = sympy.log(above), 1 / above
        elif math.isfinite(self.upper):
            v, slope = -sympy.log(below), 1 / below
        knees = [(v - to_sympy(centre), to_sympy(width)) for centre, width in self.knees]
        if self.straight:
            ((difference, width),) = knees
            return times(1 / width, difference), slope / width
        z = sympy.Add(
            *(sympy.asinh(times(1 / width, difference), evaluate=False) for difference, width in knees)
        )
        return z, slope * sympy.Add(
            *(1 / sympy.sqrt(difference**2 + width**2) for difference, width in knees)
        )


def open_bounds(x: Array, lower: float, upper: float) -> tuple[Array, Array]:
    """Return the first stage v of a `Warp`, and log dv/dx."""
    if math.isinf(lower) and math.isinf(upper):
        return x, np.zeros(())
    above = np.log(np.maximum(x - lower, 0)) if math.isfinite(lower) else np.zeros(())
    below = np.log(np.maximum(upper - x, 0)) if math.isfinite(upper) else np.zeros(())
    return above - below, (math.log(upper - lower) if math.isfinite(upper - lower) else 0.0) - above - below


def _close_bounds(v: Array, lower: float, upper: float) -> Array:
    if math.isfinite(lower) and math.isfinite(upper):
        from_end = (upper - lower) / (1 + np.exp(np.abs(v)))
        return np.where(v < 0, lower + from_end, upper - from_end)
    if math.isfinite(lower):
        return lower + np.exp(v)
    return upper - np.exp(-v) if math.isfinite(upper) else v
