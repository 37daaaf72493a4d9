"""The paper's polynomial adjustment moved into the exponent, where it cannot make a density negative."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import sympy
from numpy.polynomial.polynomial import polygrid2d, polyvander

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import times
from symlogdens.forms.form import Array, to_sympy
from symlogdens.joint.formula import Sheet
from symlogdens.joint.parts import Adjustment


@dataclass(frozen=True, eq=False)
class ExponentialAdjustment(Adjustment):
    """A(y) = exp(Σ coefficients[i, j] v₁^i v₂^j), where v_k = atan((y_k − centres[k]) / widths[k]).

    It is positive and bounded, so the adjusted density keeps the tails of its base.
    """

    coefficients: Array
    centres: Array
    widths: Array

    def __post_init__(self) -> None:
        shaped = self.coefficients.ndim == 2 and self.centres.shape == self.widths.shape == (2,)
        finite = all(np.isfinite(part).all() for part in (self.coefficients, self.centres, self.widths))
        if not (shaped and finite and self.coefficients.size and (self.widths > 0).all()):
            raise SymlogdensError("An adjustment needs a matrix of coefficients, two centres and two widths.")

    def _bounded(self, k: int, y: Array) -> Array:
        return np.arctan((y - self.centres[k]) / self.widths[k])

    def values(self, y: Array) -> Array:
        first, second = (
            polyvander(self._bounded(k, y[:, k]), self.coefficients.shape[k] - 1) for k in (0, 1)
        )
        return np.exp(np.einsum("in,in->n", self.coefficients.T @ first.T, second.T))

    def on_grid(self, axes: Sequence[Array]) -> Array:
        return np.exp(polygrid2d(self._bounded(0, axes[0]), self._bounded(1, axes[1]), self.coefficients))

    def write(self, sheet: Sheet, mapped: Sequence[sympy.Symbol]) -> sympy.Expr:
        first, second = (
            sheet.define(
                "v", k + 1, sympy.atan(times(1 / to_sympy(width), y - to_sympy(centre)), evaluate=False)
            )
            for k, (y, centre, width) in enumerate(zip(mapped, self.centres, self.widths, strict=True))
        )
        terms = (to_sympy(c) * first**i * second**j for (i, j), c in np.ndenumerate(self.coefficients))
        return sympy.exp(sympy.Add(*terms), evaluate=False)
