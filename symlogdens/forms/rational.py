"""The rational family: densities with f'/f = N/D."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.arithmetic import FLOATS, SYMBOLS, times
from symlogdens.forms.cancellation import Interpolant, find_cancelling
from symlogdens.forms.form import Form, Number, to_sympy
from symlogdens.forms.integrability import find_divergence
from symlogdens.forms.terms import Pair, PairPole, Pole, Polynomial, Power, Term


@dataclass(frozen=True)
class RationalForm(Form):
    """A sum of terms, integrable on its support.

    `ratio` holds the coefficients of N and D, highest degree first, when the terms came from them.
    """

    terms: tuple[Term, ...]
    support: tuple[Number, Number]
    centre: Number
    scale: Number
    ratio: tuple[tuple[sympy.Expr, ...], tuple[sympy.Expr, ...]] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(filter(_contributes, self.terms)))
        object.__setattr__(self, "support", tuple(self.support))
        if self.free_symbols:
            return
        self.check_placement()
        if sum(isinstance(term, Polynomial) for term in self.terms) > 1:
            raise SymlogdensError("A log-density has one polynomial term; add the polynomials up first.")
        if not all(math.isfinite(number) for term in self.terms for number in term.numbers()):
            raise SymlogdensError("A coefficient of the density is beyond floating point; rescale x.")
        if reason := find_divergence(self.terms, self.support):
            raise SymlogdensError(
                f"The result is not integrable: {reason}. Choose other degrees, or declare a finite support."
            )

    @cached_property
    def free_symbols(self) -> set[sympy.Symbol]:
        numbers = [*self.support, *(number for term in self.terms for number in term.numbers())]
        return set().union(*(getattr(number, "free_symbols", ()) for number in numbers))

    @cached_property
    def breaks(self) -> tuple[Number, ...]:
        roots = {float(term.root): term.root for term in self.terms if isinstance(term, Power | Pole)}
        return tuple(roots[root] for root in sorted(roots) if self.ends[0] < root < self.ends[1])

    @property
    def landmarks(self) -> list[tuple[float, float]]:
        pairs = [term for term in self.terms if isinstance(term, Pair | PairPole)]
        narrow = [pair for pair in pairs if float(pair.width) < float(self.scale) / 8]
        return super().landmarks + [(float(pair.centre), float(pair.width)) for pair in narrow]

    @cached_property
    def _floats(self) -> tuple[list[Term], Interpolant | None, list[float]]:
        """The terms that floats can sum, a stand-in for those that cancel, and the roots of poles."""
        cancelling = find_cancelling(self.terms, self)
        plain = [term.convert(float) for term in self.terms if term not in cancelling]
        poles = [float(term.root) for term in self.terms if isinstance(term, Pole)]
        return plain, Interpolant(cancelling, self) if cancelling else None, poles

    @cached_property
    def log_shift(self) -> sympy.Expr:
        """What `log_kernel` leaves out of `log_expression`: the large constant of terms that cancel."""
        interpolant = None if self.free_symbols else self._floats[1]
        return interpolant.shift if interpolant else sympy.S.Zero

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        plain, interpolant, poles = self._floats
        moved = isinstance(offset, np.ndarray) or offset

        def minus(point: float) -> Any:
            return (anchor - point) + offset if moved else anchor - point

        with np.errstate(all="ignore"):
            anchor = np.float64(anchor)
            total = interpolant(minus) if interpolant else 0.0 * minus(0.0)
            for term in plain:
                total += term.value(minus, FLOATS)
            for root in poles:
                total = np.where(minus(root) == 0, -np.inf, total)
            # Overflow can give inf - inf, and only where an integrable density vanishes.
            return np.fmax(total, -np.inf)

    def log_expression(self, symbol: sympy.Expr) -> sympy.Expr:
        values = [term.convert(to_sympy).value(lambda p: symbol - p, SYMBOLS) for term in self.terms]
        return sympy.Add(*values) - self.log_shift

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        return self.product(symbol) * sympy.exp(-self.log_shift)

    def product(self, symbol: sympy.Expr, units: dict[Term, sympy.Expr] | None = None) -> sympy.Expr:
        """The exponential of the terms: powers times one exponential. `units` divide the bases of powers."""
        factors, exponent = [], []
        for stored in self.terms:
            term = stored.convert(to_sympy)
            if isinstance(term, Power):
                base = self.distance(symbol, term.root)
                if units:
                    base = sympy.Mul(1 / units[stored], base, evaluate=False)
                factors.append(sympy.Pow(base, term.exponent, evaluate=not units))
            elif isinstance(term, Pair):
                t = times(1 / term.width, symbol - term.centre)
                factors.append((1 + t**2) ** term.exponent)
                exponent.append(term.angle * SYMBOLS.atan(t))
            else:
                exponent.append(term.value(lambda p: symbol - p, SYMBOLS))
        return sympy.Mul(*factors, sympy.exp(sympy.Add(*exponent)), evaluate=not units)

    def side_of(self, root: Number) -> int:
        """1 if the support lies above the root, -1 if below, 0 if on both sides or unknown."""
        if not self.free_symbols:
            return int(float(root) <= self.ends[0]) - int(float(root) >= self.ends[1])
        lower, upper = (sympy.factor(to_sympy(end) - to_sympy(root)) for end in self.support)
        return 1 if lower.is_extended_nonnegative else -1 if upper.is_extended_nonpositive else 0

    def distance(self, symbol: sympy.Expr, root: sympy.Expr) -> sympy.Expr:
        """|x − root|, without the bars where the support fixes the sign."""
        side = self.side_of(root)
        return side * (symbol - root) if side else sympy.Abs(symbol - root)


def _contributes(term: Term) -> bool:
    match term:
        case Polynomial():
            return any(term.coefficients)
        case Power():
            return bool(term.exponent)
        case Pole():
            return bool(term.coefficient)
        case Pair():
            return bool(term.exponent or term.angle)
        case PairPole():
            return bool(term.constant or term.slope)
    raise SymlogdensError(f"{term!r} is not a term of the rational family.")
