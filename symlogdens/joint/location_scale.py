"""The nonlinear triangular map of the default fit.

Each column is warped, z_k = warp_k(x_k), and then moved and scaled by the columns before it:

    y_k = (z_k − m_k) / s_k,    m_k = a + Σ_j (b_j z_j + P_j(u_j)),    s_k = s · exp(Σ_j Q_j(u_j)),

where P_j and Q_j are polynomials in the bounded coordinate u_j = atan((z_j − centre_j) / width_j). Far from
the data the location is therefore linear and the scale constant.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import FLOATS, times
from symlogdens.forms.form import Array, to_sympy
from symlogdens.joint.formula import Sheet
from symlogdens.joint.triangular import TriangularMap
from symlogdens.joint.warp import Warp


@dataclass(frozen=True, eq=False)
class Step:
    """The location and scale of one warped column, given the k before it.

    `slopes`, shape (k,), multiply the z_j. Row j of `curves` and of `spreads`, shape (k, degree), holds the
    coefficients of u_j, u_j², ... in the location and in the logarithm of the scale.
    """

    intercept: float
    scale: float
    slopes: Array
    curves: Array
    spreads: Array

    def __post_init__(self) -> None:
        shaped = self.slopes.ndim == 1 and all(
            part.ndim == 2 and len(part) == len(self.slopes) for part in (self.curves, self.spreads)
        )
        finite = all(
            np.isfinite(part).all() for part in (self.intercept, self.slopes, self.curves, self.spreads)
        )
        if not (shaped and finite and 0 < self.scale < math.inf):
            raise SymlogdensError("A step needs a positive scale, and finite terms for each earlier column.")

    def bends_with(self, j: int) -> bool:
        """Whether the step uses u_j."""
        return j < len(self.slopes) and bool(self.curves[j].any() or self.spreads[j].any())

    def place(self, z: Sequence[Array], u: dict[int, Array]) -> tuple[Array, Array]:
        """Return m and log s from the earlier z and those of the u that the step uses."""
        location, log_scale = np.asarray(self.intercept), np.asarray(math.log(self.scale))
        for j, slope in enumerate(self.slopes):
            if slope:
                location = location + slope * z[j]
            if self.curves[j].any():
                location = location + FLOATS.series(self.curves[j], u[j])
            if self.spreads[j].any():
                log_scale = log_scale + FLOATS.series(self.spreads[j], u[j])
        return location, log_scale

    def write(self, z: Sequence[sympy.Expr], u: dict[int, sympy.Expr]) -> tuple[sympy.Expr, sympy.Expr]:
        """Return m, and the logarithm of s / `scale`, as formulas."""

        def powers(rows: Array) -> sympy.Expr:
            return sympy.Add(*(to_sympy(c) * u[j] ** (i + 1) for (j, i), c in np.ndenumerate(rows) if c))

        linear = sympy.Add(*(to_sympy(slope) * z[j] for j, slope in enumerate(self.slopes)))
        return to_sympy(self.intercept) + linear + powers(self.curves), powers(self.spreads)


@dataclass(frozen=True, eq=False)
class LocationScaleMap(TriangularMap):
    """The map of the module's formula. Every field lists the columns in `order`.

    `centres` and `widths`, shape (dim,), define the u_j. Where a step is None, y_k = x_k: the column keeps
    its own density, and its warp serves only the later steps.
    """

    order: tuple[int, ...]
    warps: tuple[Warp, ...]
    centres: Array
    widths: Array
    steps: tuple[Step | None, ...]

    def __post_init__(self) -> None:
        dim = len(self.order)
        if not (
            sorted(self.order) == list(range(dim))
            and len(self.warps) == len(self.steps) == dim
            and self.centres.shape == self.widths.shape == (dim,)
            and np.isfinite(self.centres).all()
            and ((self.widths > 0) & (self.widths < np.inf)).all()
            and all(step is None or len(step.slopes) == k for k, step in enumerate(self.steps))
        ):
            raise SymlogdensError(
                "A map needs a warp, a centre, a positive width and a step for each column."
            )

    def uses_warp(self, k: int) -> bool:
        """Whether any step uses z_k."""
        later = (step for step in self.steps[k + 1 :] if step)
        return self.steps[k] is not None or any(step.slopes[k] or step.bends_with(k) for step in later)

    def _bounded(self, z: Sequence[Array], steps: Sequence[Step | None]) -> dict[int, Array]:
        """The u_j that any of `steps` uses."""
        used = (j for j in range(len(z)) if any(step and step.bends_with(j) for step in steps))
        return {j: np.arctan((z[j] - self.centres[j]) / self.widths[j]) for j in used}

    def _place(self, step: Step, earlier: Array) -> tuple[Array, Array]:
        # An earlier column at its bound has an infinite z. Held finite, it cannot turn an infinite value into
        # NaN.
        z = [np.clip(self.warps[j].apply(earlier[..., j])[0], -1e300, 1e300) for j in range(len(step.slopes))]
        return step.place(z, self._bounded(z, [step]))

    def step(self, k: int, earlier: Array, value: Array) -> tuple[Array, Array]:
        if (step := self.steps[k]) is None:
            return value, np.zeros(())
        location, log_scale = self._place(step, earlier)
        z, log_slope = self.warps[k].apply(value)
        return (z - location) * np.exp(-log_scale), log_slope - log_scale

    def invert_step(self, k: int, earlier: Array, mapped: Array) -> Array:
        if (step := self.steps[k]) is None:
            return mapped
        location, log_scale = self._place(step, earlier)
        return self.warps[k].invert(location + np.exp(log_scale) * mapped)

    def forward(self, x: Array) -> tuple[Array, Array]:
        y, log_jacobian = x.T[list(self.order)], np.zeros(len(x))
        z, log_slopes = zip(
            *(warp.apply(column) for warp, column in zip(self.warps, y, strict=True)), strict=True
        )
        u = self._bounded(z, self.steps)
        for k, step in enumerate(self.steps):
            if step is not None:
                location, log_scale = step.place(z, u)
                y[k] = (z[k] - location) * np.exp(-log_scale)
                log_jacobian += log_slopes[k] - log_scale
        return y.T, log_jacobian

    def write(self, sheet: Sheet, columns: Sequence[sympy.Expr]) -> tuple[list[sympy.Symbol], sympy.Expr]:
        z: list[sympy.Expr] = []
        u: dict[int, sympy.Expr] = {}
        mapped, slopes, scales = [], [], []
        for k, (column, warp, step) in enumerate(zip(self.order, self.warps, self.steps, strict=True)):
            warped, slope = warp.write(columns[column])
            if self.uses_warp(k):
                sheet.require(columns[column], warp.lower, warp.upper)
                warped = sheet.share("z", column + 1, warped)
            z.append(warped)
            value = columns[column]
            if step:
                location, exponent = step.write(z, u)
                value = times(1 / to_sympy(step.scale), warped - location)
                if exponent != 0:
                    spread = sheet.define("s", k + 1, sympy.exp(exponent))
                    value = sympy.Mul(1 / (to_sympy(step.scale) * spread), warped - location, evaluate=False)
                    scales.append(spread)
                scales.append(to_sympy(step.scale))
                slopes.append(slope if slope.is_number else sheet.share("dz", column + 1, slope))
            mapped.append(sheet.define("y", k + 1, value))
            if any(other and other.bends_with(k) for other in self.steps):
                argument = times(1 / to_sympy(self.widths[k]), warped - to_sympy(self.centres[k]))
                u[k] = sheet.define("u", column + 1, sympy.atan(argument, evaluate=False))
        return mapped, sympy.Mul(*slopes) / sympy.Mul(*scales)
