"""The two of Monsalve's marginal families that lie outside the rational family."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import times
from symlogdens.forms.form import Form, to_sympy


def box_cox(logarithm: Any, power: float) -> Any:
    """(u^power - 1) / power, from log u; at power 0 it is log u."""
    return np.expm1(power * logarithm) / power if power else logarithm


@dataclass(frozen=True)
class BoxCoxForm(Form):
    """The Box-Cox transform of u = (x - origin) / unit is normal, as far as the support reaches."""

    power: float
    origin: float
    unit: float
    mean: float
    deviation: float
    support: tuple[float, float]

    def __post_init__(self) -> None:
        self.check_placement()
        if not (self.origin <= self.support[0] and self.unit > 0 and math.isfinite(self.power + self.mean)):
            raise SymlogdensError(
                "A Box-Cox normal law needs finite numbers, and a support above its origin."
            )

    @property
    def centre(self) -> float:
        return self.origin + self.unit

    @property
    def scale(self) -> float:
        return self.unit * min(self.deviation, 1.0)

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        with np.errstate(all="ignore"):
            logarithm = np.log(((anchor - self.origin) + offset) / self.unit)
            score = (box_cox(logarithm, self.power) - self.mean) / self.deviation
            return np.fmax((self.power - 1) * logarithm - score**2 / 2, -np.inf)

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        power = sympy.Rational(repr(self.power))
        u = times(to_sympy(1 / self.unit), symbol - to_sympy(self.origin))
        centred = ((u**power - 1) / power if power else sympy.log(u)) - to_sympy(self.mean)
        return u ** (power - 1) * sympy.exp(-to_sympy(0.5 / self.deviation**2) * centred**2)


@dataclass(frozen=True)
class TriangularForm(Form):
    """Straight lines from zero at both ends of the support up to the mode."""

    support: tuple[float, float]
    mode: float

    def __post_init__(self) -> None:
        self.check_placement()
        if not self.support[0] < self.mode < self.support[1]:
            raise SymlogdensError("The mode of a triangular law must lie between its ends.")

    @property
    def centre(self) -> float:
        return self.mode

    @property
    def scale(self) -> float:
        return (self.support[1] - self.support[0]) / 5

    @property
    def breaks(self) -> tuple[float]:
        return (self.mode,)

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        with np.errstate(all="ignore"):
            sides = [((anchor - end) + offset) / (self.mode - end) for end in self.support]
            return np.fmax(np.log(np.minimum(*sides)), -np.inf)

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        (start, stop), mode = map(to_sympy, self.support), to_sympy(self.mode)
        rising, falling = times(1 / (mode - start), symbol - start), times(1 / (stop - mode), stop - symbol)
        return sympy.Piecewise((rising, symbol < mode), (falling, True))
