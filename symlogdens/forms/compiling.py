"""SymPy expressions as numeric functions, with guards where `lambdify` alone fails."""

from collections.abc import Callable
from typing import Any

import mpmath
import sympy


def numpy_function(symbol: sympy.Symbol, expression: sympy.Basic) -> Callable[[Any], Any]:
    """The expression on arrays. Its long numbers become doubles, since NumPy cannot take a huge integer."""
    safe = sympy.Dummy("x", real=True)
    numbers = expression.atoms(sympy.Float, sympy.Rational)
    exact = {n: sympy.Float(n, 17) for n in numbers if n.is_Float or max(abs(n.p), n.q) > 2**53}
    return sympy.lambdify(safe, expression.xreplace({symbol: safe, **exact}), ["scipy", "numpy"], cse=True)


def mpmath_function(symbol: sympy.Symbol, expression: sympy.Expr) -> Callable[[Any], Any]:
    """The expression on mpmath numbers. Exponents are capped, or mpmath would write down exp(exp(10¹⁰⁰))."""

    def exp(power: Any) -> Any:
        return mpmath.exp(power if abs(power) < 1e12 else 1e12 * mpmath.sign(power.real))

    return sympy.lambdify(symbol, expression, [{"exp": exp}, "mpmath"])
