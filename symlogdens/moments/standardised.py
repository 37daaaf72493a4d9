"""Moments of (X − mean) / scale in high precision, each beside its twins."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gmpy2
import numpy as np
import sympy

from symlogdens.moments.rounding import TWINS, Entry

# A result within this many times the scatter of its twins cannot be told from zero.
_SIGNIFICANT = 3


@dataclass(frozen=True, eq=False)
class Standardised:
    """`values` (1 + twins, order + 1) are mpfr moments of z = (x − centre) / scale; row 0 is unmoved.

    Each twin is centred on its own mean, `centres` (1 + twins,). Compute inside ``with s.context:``.
    """

    values: Any
    centres: Any
    scale: Any
    support: tuple[sympy.Expr, sympy.Expr]
    bits: int

    @property
    def order(self) -> int:
        return self.values.shape[1] - 1

    @property
    def context(self) -> Any:
        return gmpy2.context(precision=self.bits)

    @property
    def placement(self) -> tuple[sympy.Rational, sympy.Rational]:
        """The unmoved centre and the scale."""
        return to_rational(self.centres[0]), to_rational(self.scale)

    def locate(self, point: sympy.Expr) -> Any:
        """z at a finite x, in each twin."""
        with self.context:
            return (to_mpq(point, 2 * self.bits) - self.centres) / self.scale * gmpy2.mpfr(1)

    @property
    def ends(self) -> tuple[float, float]:
        """The support in z."""
        lower, upper = (float(self.locate(end)[0] if end.is_finite else end) for end in self.support)
        return lower, upper

    @property
    def is_even(self) -> bool:
        """Whether the support and the moments are symmetric about the mean, as far as floats can tell."""
        odd, even = self.values[:, 3::2], self.values[0, 2:-1:2]
        vanishes = (abs(odd[0]) < 1e-13 * even) | (is_noise(odd) & (abs(odd[0]) < 1e-4 * even))
        return math.isclose(-self.ends[0], self.ends[1], rel_tol=1e-9) and bool(vanishes.all())

    def up_to(self, order: int) -> "Standardised":
        return Standardised(self.values[:, : order + 1], self.centres, self.scale, self.support, self.bits)


def standardise(
    raw: Callable[[int], Sequence[sympy.Expr]], support: tuple[sympy.Expr, sympy.Expr], rounded: bool
) -> Standardised:
    """Centre exactly, then round. `raw(twin)` lists the raw moments from order 0.

    Every twin is also moved in the middle of the working digits, so that a result that rounding in the
    arithmetic could explain is seen to be unsettled.
    """
    order = len(raw(0)) - 1
    bits = 320 + 24 * order
    mean, square = (to_mpq(raw(0)[k], 4 * bits) if k <= order else 0 for k in (1, 2))
    variance = abs(square - mean**2) or gmpy2.mpq(1)
    scale = gmpy2.mpq(gmpy2.sqrt(variance))
    cancelled = order * math.ceil(gmpy2.log2(2 + abs(mean) / scale))
    rows = [centre_moments(raw(twin), bits + cancelled) for twin in range(1 + TWINS * rounded)]
    rows = rows if rounded else rows * 2
    with gmpy2.context(precision=bits):
        values = np.array([[gmpy2.mpfr(m / scale**k) for k, m in enumerate(row)] for _, row in rows])
        shake = Entry(sympy.S.Zero, sympy.S.One)
        for twin in range(1, len(values)):
            for k in range(2, order + 1):
                size = max(abs(values[0, k]), abs(values[0, k - 1])) / 2 ** (bits // 2)
                values[twin, k] += size * float(shake.moved(k, twin))
    return Standardised(values, np.array([centre for centre, _ in rows]), scale, support, bits)


def centre_moments(raw: Sequence[sympy.Expr], bits: int) -> tuple[Any, list[Any]]:
    """The mean and the central moments as mpq: exact, once irrational moments are cut to `bits`."""
    row = np.array([to_mpq(value, bits) for value in raw])
    mean, central = row[1] if row.size > 1 else gmpy2.mpq(0), []
    while row.size:
        central.append(row[0])
        row = row[1:] - mean * row[:-1]
    return mean, central


def to_mpq(number: sympy.Expr, bits: int) -> Any:
    """A rational as it is, and any other number to `bits` binary digits."""
    if not number.is_Rational:
        number = sympy.Rational(sympy.re(number.evalf(math.ceil(bits * math.log10(2)))))
    return gmpy2.mpq(number.p, number.q)


def to_rational(number: Any) -> sympy.Rational:
    """The inverse of `to_mpq`."""
    return sympy.Rational(number.numerator, number.denominator)


def scatter(values: Any) -> Any:
    """How far the twins, along the first axis, lie from the unmoved value."""
    return abs(values[1:] - values[0]).max(axis=0)


def is_noise(values: Any) -> Any:
    """Whether a result cannot be told from zero; the twins lie along the first axis."""
    return abs(values[0]) <= _SIGNIFICANT * scatter(values)


def times_linear(moments: Any, root: Any) -> Any:
    """E[(z − root) z^k] from E[z^k]: (twins, n) and (twins,) to (twins, n − 1)."""
    return moments[:, 1:] - root[:, None] * moments[:, :-1]
