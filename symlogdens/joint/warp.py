"""An increasing map of one column onto the whole line, with a closed-form inverse."""

import math
from dataclasses import dataclass

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import times
from symlogdens.forms.form import Array, to_sympy

Knees = tuple[tuple[float, float], ...]

_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class Warp:
    """z(x), of one of three kinds, set by its bounds and its `knees` (centre, width).

    - If `straight`, z = (v − centre) / width, where v opens the finite ones of the bounds:
      v = log(x − lower) − log(upper − x), or v = x if there is none.
    - Without bounds, z = Σ asinh((x − centre) / width) over one or two knees. One knee acts as a logarithm on
      either side of it, and two as a logit between them, but no value is ruled out.
    - With a knee on its one bound, z = ±log(exp(|x − bound| / width) − 1): a logarithm near the bound, and a
      straight line beyond.

    No kind takes a logarithm twice, which would give a pole at a bound, or a column without a mean.

    >>> warp = Warp(((0.0, 1.0),), lower=0.0, straight=True)
    >>> warp.apply(np.array([1.0, math.e]))[0]
    array([0., 1.])
    """

    knees: Knees
    lower: float = -math.inf
    upper: float = math.inf
    straight: bool = False

    def __post_init__(self) -> None:
        placed = all(math.isfinite(centre) and 0 < width < math.inf for centre, width in self.knees)
        if not (placed and 1 <= len(self.knees) <= 2 - self.straight and self.lower < self.upper):
            raise SymlogdensError("A warp needs increasing bounds, and one or two knees of positive width.")
        if self._side and (len(self.knees) > 1 or self._bounds != [self.knees[0][0]]):
            raise SymlogdensError("A warp with bounds must be straight, or have one knee on its one bound.")

    @property
    def _bounds(self) -> list[float]:
        return [end for end in (self.lower, self.upper) if math.isfinite(end)]

    @property
    def _side(self) -> int:
        """For a knee on a bound, 1 if the column lies above it and -1 if below; for the other kinds 0."""
        return 0 if self.straight or not self._bounds else 1 if math.isfinite(self.lower) else -1

    @property
    def parameters(self) -> int:
        """How many fitted numbers it holds. A straight one only repeats a location and a scale."""
        return 0 if self.straight else 2 * len(self.knees) - len(self._bounds)

    @property
    def logarithmic(self) -> bool:
        """Whether z grows only like log |x| towards an infinite end, so that x is exponential in z."""
        return len(self._bounds) == (1 if self.straight else 0)

    def apply(self, x: Array) -> tuple[Array, Array]:
        """Return z, which is ∓inf at or past a bound, and log dz/dx, or an array that broadcasts to it."""
        centre, width = self.knees[0]
        if self.straight:
            v, log_slope = open_bounds(x, self.lower, self.upper)
            return (v - centre) / width, log_slope - math.log(width)
        if side := self._side:
            t = np.maximum(side * (x - centre) / width, 0)
            bend = np.log(-np.expm1(-t))
            return side * (t + bend), -bend - math.log(width)
        z, slope = np.zeros(()), np.zeros(())
        for centre, width in self.knees:
            t = (x - centre) / width
            z = z + np.arcsinh(t)
            slope = slope + (1 / width) / np.sqrt(1 + t * t)
        return z, np.log(slope)

    def invert(self, z: Array) -> Array:
        """Return the x that is mapped to z."""
        centre, width = self.knees[0]
        if self.straight:
            return _close_bounds(centre + width * z, self.lower, self.upper)
        if side := self._side:
            return centre + side * width * np.logaddexp(0, side * z)
        return centre + width * (np.sinh(z) if len(self.knees) == 1 else self._invert_two_knees(z))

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
        knees = [(to_sympy(centre), to_sympy(width)) for centre, width in self.knees]
        centre, width = knees[0]
        if self.straight:
            v, slope = _write_opening(x, self.lower, self.upper)
            return times(1 / width, v - centre), slope / width
        if side := self._side:
            t = times(1 / width, side * (x - centre))
            bend = 1 - sympy.exp(times(-1 / width, side * (x - centre)), evaluate=False)
            return side * (t + sympy.log(bend)), 1 / width / bend
        z = sympy.Add(*(sympy.asinh(times(1 / width, x - centre), evaluate=False) for centre, width in knees))
        return z, sympy.Add(*(1 / sympy.sqrt((x - centre) ** 2 + width**2) for centre, width in knees))


def open_bounds(x: Array, lower: float, upper: float) -> tuple[Array, Array]:
    """Return the v of a straight `Warp`, and log dv/dx."""
    if math.isinf(lower) and math.isinf(upper):
        return x, np.zeros(())
    above = np.log(np.maximum(x - lower, 0)) if math.isfinite(lower) else np.zeros(())
    below = np.log(np.maximum(upper - x, 0)) if math.isfinite(upper) else np.zeros(())
    return above - below, (math.log(upper - lower) if math.isfinite(upper - lower) else 0.0) - above - below


def _write_opening(x: sympy.Expr, lower: float, upper: float) -> tuple[sympy.Expr, sympy.Expr]:
    above, below = x - to_sympy(lower), to_sympy(upper) - x
    if math.isfinite(lower) and math.isfinite(upper):
        return sympy.log(above / below), to_sympy(upper - lower) / (above * below)
    if math.isfinite(lower):
        return sympy.log(above), 1 / above
    return (-sympy.log(below), 1 / below) if math.isfinite(upper) else (x, sympy.S.One)


def _close_bounds(v: Array, lower: float, upper: float) -> Array:
    if math.isfinite(lower) and math.isfinite(upper):
        from_end = (upper - lower) / (1 + np.exp(np.abs(v)))
        return np.where(v < 0, lower + from_end, upper - from_end)
    if math.isfinite(lower):
        return lower + np.exp(v)
    return upper - np.exp(-v) if math.isfinite(upper) else v
