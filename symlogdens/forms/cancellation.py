"""Evaluate terms that are huge one by one and small in sum.

Far roots of a high-degree denominator can have residues of 10¹⁰ and more, which cancel against the
polynomial. Their sum is smooth, so it is computed once in high precision and interpolated.
"""

import math
from collections.abc import Sequence
from typing import Any

import gmpy2
import numpy as np
import sympy
from numpy.polynomial import chebyshev

from symlogdens.forms.arithmetic import FLOATS, MPFR
from symlogdens.forms.form import Array, Form, to_sympy
from symlogdens.forms.terms import Minus, Pole, Power, Term

# A float sum of terms this large is still good to about 1e-12.
_HARMLESS = 1e4
_NODES = chebyshev.chebpts1(20)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1))
# First panels, in asinh((x - centre) / scale).
_EDGES = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512.0])
_NARROWEST = 1e-9
_PROBES = np.array([-2.47, -1.43, -0.53, 0.011, 0.47, 1.51, 2.53])
# The powers of a polynomial can cancel among themselves.
_SIZES = FLOATS._replace(series=lambda coefficients, z: FLOATS.series(np.abs(coefficients), abs(z)))


def _size(terms: Sequence[Term], x: Array) -> Array:
    """The scale of the rounding error, over epsilon, in the float sum of the terms."""
    with np.errstate(all="ignore"):
        values = [abs(term.value(lambda point: x - point, _SIZES)) for term in terms]
    exponents = sum(abs(getattr(term, "exponent", 0)) for term in terms)
    return np.nan_to_num(sum(values) + exponents + 0 * x, nan=np.inf, posinf=np.inf)


def find_cancelling(terms: Sequence[Term], form: Form) -> list[Term]:
    """The terms that floats cannot sum where the mass is; most often none."""
    lower, upper = form.ends
    x = float(form.centre) + float(form.scale) * _PROBES
    x = x[(x > lower) & (x < upper)]
    floats = [term.convert(float) for term in terms]
    with np.errstate(all="ignore"):
        total = sum(term.value(lambda point: x - point, FLOATS) for term in floats) + 0 * x
        # An error matters less where the density has already fallen.
        depth = np.fmax(1, total.max(initial=-np.inf) - total).clip(max=100)
    sizes = [np.max(_size([term], x) / depth, where=np.isfinite(total), initial=0) for term in floats]
    if sum(sizes) < _HARMLESS:
        return []

    def is_small_and_singular(term: Term, size: float) -> bool:
        return isinstance(term, Power | Pole) and lower <= float(term.root) <= upper and size < _HARMLESS

    return [term for term, size in zip(terms, sizes, strict=True) if not is_small_and_singular(term, size)]


class Interpolant:
    """The sum of some terms less its value `shift` near the centre, as piecewise Chebyshev series."""

    def __init__(self, terms: Sequence[Term], form: Form) -> None:
        self._centre, self._scale = float(form.centre), float(form.scale)
        self._floats = [term.convert(float) for term in terms]
        largest = max(abs(number) for term in self._floats for number in term.numbers())
        digits = 40 + math.ceil(math.log10(1 + largest))
        self._context = gmpy2.context(precision=math.ceil(3.33 * digits))
        with self._context:
            self._terms = [t.convert(lambda n: gmpy2.mpfr(str(to_sympy(n).evalf(digits)))) for t in terms]
            self._shift = 0
            self._shift = self._precise(0.011 * self._scale)
        self.shift = sympy.Float(str(self._shift), digits)
        self._tabulate(np.arcsinh((np.array(form.ends) - self._centre) / self._scale))

    def _precise(self, offset: float) -> Any:
        x = gmpy2.mpfr(self._centre) + offset
        return sum(term.value(lambda point: x - point, MPFR) for term in self._terms) - self._shift

    def _sum_floats(self, minus: Minus) -> Any:
        return sum(term.value(minus, FLOATS) for term in self._floats) - float(self._shift)

    def _tabulate(self, ends: Array) -> None:
        edges = np.unique(np.clip(np.concatenate([-_EDGES, _EDGES]), *ends))
        pending, panels = list(zip(edges, edges[1:], strict=False)), []
        while pending:
            start, stop = pending.pop()
            series = self._interpolate(start, stop)
            if series is None:
                pending += [(start, (start + stop) / 2), ((start + stop) / 2, stop)]
            else:
                panels.append((start, stop, *series))
        self._panels = np.array(sorted(panels)).T

    def _interpolate(self, start: float, stop: float) -> Array | None:
        """The series on one panel: NaN where floats suffice, None where the panel must be halved."""
        with np.errstate(all="ignore"):
            offsets = self._scale * np.sinh((start + stop) / 2 + (stop - start) / 2 * _NODES)
            rough = abs(self._sum_floats(lambda point: (self._centre - point) + offsets))
            size = _size(self._floats, self._centre + offsets)
            # Where the density has underflowed, only the leading digits of its logarithm matter.
            if not np.any(size > _HARMLESS * np.maximum(rough, 1) * np.where(rough > 1e4, 1e3, 1)):
                return np.full(_NODES.size, np.nan)
            with self._context:
                values = np.array([float(self._precise(offset)) for offset in offsets.tolist()])
            series = _TO_SERIES @ values
        tolerance = 1e-13 * max(1, abs(values).min()) * (1e3 if abs(values).min() > 1e4 else 1)
        # The nodes are rounded too, and no halving removes what that does to a steep function.
        tolerance += 1e-15 * abs(offsets).max() * np.ptp(values) / np.ptp(offsets)
        return series if abs(series[-2:]).max() < tolerance or stop - start < _NARROWEST else None

    def __call__(self, minus: Minus) -> Any:
        position = np.arcsinh(minus(self._centre) / self._scale)
        index = np.maximum(self._panels[0].searchsorted(position, side="right") - 1, 0)
        start, stop, *series = self._panels[:, index]
        u = (2 * position - start - stop) / (stop - start)
        value = chebyshev.chebval(u, np.array(series), tensor=False)
        direct = np.isnan(value) | (abs(u) > 1.001)
        return np.where(direct, self._sum_floats(minus), value) if direct.any() else value
