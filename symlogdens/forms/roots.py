"""The roots of a denominator: exact where they are rational or quadratic surds, else to high precision."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import mpmath
import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import digits_of, to_mpf

# Factoring takes seconds beyond this many digits, and coefficients that long do not factor anyway.
_FACTORED_DIGITS = 120


class Factor(NamedTuple):
    """A monic factor without repeated roots, and its power in the denominator."""

    polynomial: sympy.Poly
    multiplicity: int


def split_factors(denominator: sympy.Poly, known_roots: Sequence[sympy.Rational]) -> list[Factor]:
    """Split a polynomial over the rationals as far as is cheap, trying `known_roots` first."""
    factors = []
    for root in dict.fromkeys(known_roots):
        linear, multiplicity = sympy.Poly([1, -root], denominator.gen, domain=sympy.QQ), 0
        while denominator.degree() > 0 and denominator.eval(root) == 0:
            denominator, multiplicity = denominator.quo(linear), multiplicity + 1
        if multiplicity:
            factors.append(Factor(linear, multiplicity))
    short = max(map(digits_of, denominator.coeffs())) <= _FACTORED_DIGITS
    _, rest = denominator.factor_list() if short else denominator.sqf_list()
    return factors + [Factor(factor.monic(), multiplicity) for factor, multiplicity in rest]


def find_roots(polynomial: sympy.Poly, centre: float, scale: float) -> list[Any]:
    """The real roots and those above the axis, to half of mpmath's working precision or better."""
    shift, unit = sympy.Rational(centre), sympy.Rational(scale)
    standard = polynomial.shift(shift).all_coeffs()
    coefficients = [to_mpf(c) / mpmath.mpf(scale) ** k for k, c in enumerate(standard)]
    largest = max(map(abs, coefficients))
    guesses = np.roots([float(c / largest) for c in coefficients])
    # A nudge off the real axis lets a pair of guesses become two real roots, or the reverse.
    nudged = [mpmath.mpc(z) + (1 + abs(z)) * 1e-9 * (0.4 + 0.9j) ** k for k, z in enumerate(guesses)]
    digits = mpmath.mp.dps
    try:
        with mpmath.workdps(digits // 2):
            roots = mpmath.polyroots(
                coefficients, maxsteps=600, cleanup=False, extraprec=3 * digits, roots_init=nudged
            )
    except mpmath.libmp.NoConvergence:
        raise SymlogdensError("The roots of D could not be separated; choose other degrees.") from None
    noise = mpmath.mpf(10) ** (5 - digits // 2)
    cleaned = [z.real if abs(z.imag) <= noise * (1 + abs(z)) else z for z in roots]
    return [to_mpf(shift) + to_mpf(unit) * z for z in cleaned if z.imag >= 0]
