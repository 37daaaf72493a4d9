"""The kinds of number in which terms are evaluated."""

import operator
from typing import Any

import gmpy2
import numpy as np
import sympy

from symlogdens.forms.terms import Arithmetic


def _horner(coefficients: Any, z: Any) -> Any:
    total = 0
    for coefficient in reversed(coefficients):
        total += coefficient
        total *= z
    return total


def _log1p_square(t: Any) -> Any:
    result = np.log1p(t * t)
    overflowed = result == np.inf
    return 2 * np.log(np.hypot(1, t)) if (overflowed.any() if result.ndim else overflowed) else result


def times(factor: sympy.Expr, expression: sympy.Expr) -> sympy.Expr:
    """Multiply without spreading the factor over a sum, which would cancel digits in x − 10⁹."""
    if factor.is_Number and expression.is_Add and factor not in (0, 1):
        return sympy.Mul(factor, expression, evaluate=False)
    return factor * expression


def _symbolic_series(coefficients: Any, z: sympy.Expr) -> sympy.Expr:
    factor, difference = z.as_coeff_Mul()
    return sympy.Add(*[times(c * factor**j, difference**j) for j, c in enumerate(coefficients, start=1)])


FLOATS = Arithmetic(
    log_abs=lambda d: np.log(abs(d)),
    log1p_square=_log1p_square,
    atan=np.arctan,
    series=_horner,
    over=lambda difference, scale: difference * (1 / scale),
)
MPFR = Arithmetic(
    log_abs=lambda d: gmpy2.log(abs(d)),
    log1p_square=lambda t: gmpy2.log(1 + t * t),
    atan=gmpy2.atan,
    series=_horner,
    over=operator.truediv,
)
SYMBOLS = Arithmetic(
    log_abs=lambda d: sympy.log(sympy.Abs(d, evaluate=False), evaluate=False),
    log1p_square=lambda t: sympy.log(1 + t**2, evaluate=False),
    atan=lambda t: sympy.atan(t, evaluate=False),
    series=_symbolic_series,
    over=lambda difference, scale: times(1 / scale, difference),
)
