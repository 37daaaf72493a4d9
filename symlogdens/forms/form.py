"""What every kind of log-density offers to the numeric engine and to the printers."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import mpmath
import numpy as np
import sympy
from numpy.typing import NDArray

from symlogdens.errors import SymlogdensError
from symlogdens.forms.compiling import mpmath_function

Array: TypeAlias = NDArray[np.float64]
# A float or a SymPy expression. SymPy is untyped, so only the loader of saved files can check this.
if TYPE_CHECKING:
    Number: TypeAlias = Any
else:
    Number = float | sympy.Expr


class Form:
    """A log-density up to a constant, on an interval.

    `centre` and `scale` say roughly where the mass is. `breaks` are the points inside the support
    where the density is not smooth.
    """

    support: tuple[Number, Number]
    centre: Number
    scale: Number
    breaks: Any = ()

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        """Evaluate at x = anchor + offset. Given apart, a tiny offset from an end keeps its digits."""
        raise NotImplementedError

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        """The density up to a constant, valid on the support."""
        raise NotImplementedError

    def log_expression(self, symbol: sympy.Expr) -> sympy.Expr:
        """The logarithm of `kernel`, as a sum that does not overflow."""
        return split_logarithm(self.kernel(symbol))

    def precise_log_kernel(self) -> Callable[[Any], Any]:
        """`log_expression` as a function of an mpmath number, at the working precision of its caller."""
        symbol = sympy.Dummy("x", real=True)
        return mpmath_function(symbol, self.log_expression(symbol))

    @property
    def free_symbols(self) -> set[sympy.Symbol]:
        """The parameters that have no value yet."""
        return set()

    @property
    def landmarks(self) -> list[tuple[float, float]]:
        """The position and width of each feature that quadrature must not step over."""
        return [(float(self.centre), float(self.scale))]

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The support in floats."""
        return float(self.support[0]), float(self.support[1])

    def __getstate__(self) -> dict[str, Any]:
        """Leave the private caches, which hold compiled functions, out of a pickle."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def check_placement(self) -> None:
        """Refuse a support, centre or scale that no density has."""
        lower, upper = self.ends
        if not (lower < upper and math.isfinite(self.centre) and 0 < float(self.scale) < math.inf):
            raise SymlogdensError(
                f"No density has the support ({lower}, {upper}), centre {self.centre} and scale "
                f"{self.scale}; give ends in increasing order and a positive scale."
            )


def split_logarithm(product: sympy.Expr) -> sympy.Expr:
    """Take the logarithm of a positive product factor by factor, whatever the factors' signs."""
    if isinstance(product, sympy.Piecewise):
        return sympy.Piecewise(*[(split_logarithm(piece), where) for piece, where in product.args])
    if product.is_zero:
        return -sympy.oo
    if product.is_Mul:
        return sympy.Add(*map(split_logarithm, product.args))
    if isinstance(product, sympy.exp):
        return product.exp
    if product.is_Pow:
        return product.exp * split_logarithm(product.base)
    return sympy.log(sympy.Abs(product, evaluate=bool(product.is_number)))


def to_sympy(number: Number) -> sympy.Expr:
    """Convert a stored number. A float keeps all its digits, and a small whole one becomes an integer."""
    if isinstance(number, sympy.Basic):
        return number
    if abs(number) < 1e6 and number == int(number):
        return sympy.Integer(int(number))
    return sympy.Float(repr(float(number)), 17) if math.isfinite(number) else sympy.sympify(float(number))


def to_mpf(number: Number) -> Any:
    """Convert a stored number at mpmath's working precision."""
    return mpmath.mpf(to_sympy(number).evalf(mpmath.mp.dps + 5)._to_mpmath(mpmath.mp.prec))


def digits_of(number: sympy.Expr) -> int:
    """How many digits the longest whole number in an exact expression has."""
    bits = [max(part.p.bit_length(), part.q.bit_length()) for part in number.atoms(sympy.Rational)]
    return math.ceil(max(bits, default=0) * math.log10(2))
