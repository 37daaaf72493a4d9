"""The image of a form under a monotone function."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import mpmath
import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.compiling import numpy_function
from symlogdens.forms.form import Array, Form, Number, split_logarithm, to_mpf, to_sympy

# Within this many scales of an end, floats lose the digits of terms such as 1 - exp(-x).
_DELICATE = 1e-4
# Enough digits to add the smallest float to 1.
_DIGITS = 350


@dataclass(frozen=True)
class TransformedForm(Form):
    """The law of y, where x = `inverse`(y) is monotone and has the form `base`.

    It is evaluated in floats, and again in mpmath at the points where floats fail.
    """

    base: Form
    inverse: sympy.Expr
    symbol: sympy.Symbol
    increasing: bool
    support: tuple[Number, Number]
    centre: Number
    scale: Number
    breaks: tuple[Number, ...] = ()

    def __post_init__(self) -> None:
        self.check_placement()
        if self.inverse.free_symbols != {self.symbol}:
            raise SymlogdensError(f"A transform must be a function of {self.symbol} alone.")

    @cached_property
    def _slope(self) -> sympy.Expr:
        return sympy.factor_terms(self.inverse.diff(self.symbol) * (1 if self.increasing else -1))

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        inverse, slope = (part.xreplace({self.symbol: symbol}) for part in (self.inverse, self._slope))
        return _float_exponents(self.base.kernel(self.symbol)).xreplace({self.symbol: inverse}) * slope

    def log_expression(self, symbol: sympy.Expr) -> sympy.Expr:
        inverse, slope = (part.xreplace({self.symbol: symbol}) for part in (self.inverse, self._slope))
        return self.base.log_expression(inverse) + split_logarithm(slope)

    @cached_property
    def _functions(self) -> list[Callable[[Array], Any]]:
        return [numpy_function(self.symbol, part) for part in (self.inverse, split_logarithm(self._slope))]

    def _rough(self, x: Array) -> Any:
        """The log-kernel in floats, or NaN where they cannot give it."""
        inverse, log_slope = self._functions
        original = inverse(x)
        points = [float(p) for p in (*self.base.support, *self.base.breaks) if float(p) != 0]
        lost = _near_any(original, points, float(self.base.scale)) | (abs(original) < 1e-300)
        return np.where(lost, np.nan, self.base.log_kernel(original) + log_slope(x))

    @cached_property
    def _precise(self) -> Callable[[Any], Any]:
        return self.precise_log_kernel()

    @cached_property
    def _points(self) -> dict[float, Any]:
        with mpmath.workdps(_DIGITS):
            return {float(p): to_mpf(p) for p in (*self.support, *self.breaks) if math.isfinite(p)}

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        anchor, offset = np.broadcast_arrays(np.float64(anchor), offset)
        scale = float(self.scale)
        with np.errstate(all="ignore"):
            x = anchor + offset
            result = np.array(np.broadcast_to(self._rough(x), x.shape), dtype=float)
            inside = (x >= self.ends[0]) & (x <= self.ends[1])
            again = np.isnan(result) | (np.isinf(result) & (abs(x - float(self.centre)) < 1e3 * scale))
            again |= _near_any(x, list(self._points), scale) & (
                (offset != 0) | ~np.isin(x, list(self._points))
            )
        with mpmath.workdps(_DIGITS):
            for index in map(tuple, np.argwhere(again & inside)):
                start = self._points.get(anchor[index], mpmath.mpf(anchor[index]))
                result[index] = self._evaluate(start + offset[index], result[index])
        return np.fmax(result, -np.inf)

    def _evaluate(self, x: Any, rough: float) -> float:
        try:
            value = mpmath.mpmathify(self._precise(x))
        except (ArithmeticError, TypeError):  # exactly at a pole, or in a piece that is not real there
            return rough
        # Away from the singular points, only a lack of digits can give an infinite density.
        return (
            -math.inf
            if value.imag or (value == mpmath.inf and x not in self._points.values())
            else float(value)
        )


def _near_any(x: Array, points: Sequence[float], scale: float) -> Any:
    """Whether x is so near to one of the points that floats cannot be trusted."""
    return (abs(np.subtract.outer(x, np.array(points))) < _DELICATE * scale).any(axis=-1)


def _float_exponents(expression: sympy.Expr) -> sympy.Expr:
    """SymPy does not finish raising a number to a long fraction, so such exponents become decimals."""
    long = [p.exp for p in expression.atoms(sympy.Pow) if p.exp.is_Rational and p.exp.q > 1000]
    return expression.xreplace({exponent: to_sympy(exponent).evalf(40) for exponent in long})
