"""Write a trial density as terms in the user's variable."""

import math

import numpy as np
import sympy

from symlogdens.estimators.moment_equations.shape import Shape
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Polynomial, Power, Term
from symlogdens.moments.standardised import Standardised


def to_form(shape: Shape, moments: Standardised, support: tuple[sympy.Expr, sympy.Expr]) -> RationalForm:
    """The form on `support`. Roots keep the digits that a far mean or large exponents call for."""
    centre, scale = moments.placement
    digits = 17 + int(math.log10(1 + abs(centre) / scale) + math.log10(1 + abs(shape.coefficients).max()))

    def number(value: float, unit: sympy.Expr = sympy.S.One, origin: sympy.Expr = sympy.S.Zero) -> sympy.Expr:
        return (origin + unit * sympy.Rational(float(value))).evalf(digits)

    def root_term(root: complex, exponent: float, angle: float) -> Term:
        place = number(root.real, scale, centre) if root.real else _shorten(centre, digits)
        if not root.imag:
            return Power(place, number(exponent))
        return Pair(place, number(root.imag, scale), number(exponent / 2), number(angle))

    grid = shape.grid
    sizes = np.cumsum([shape.degree, grid.end_roots.size, shape.roots.size])
    powers, at_ends, exponents, paired = np.split(shape.coefficients, sizes)
    angles = np.zeros(shape.roots.size)
    angles[shape.roots.imag > 0] = paired
    if grid.is_even:
        powers, at_ends = np.column_stack([0 * powers, powers]).ravel(), np.tile(at_ends, 2)
    ends = [end for end in moments.support if end.is_finite]
    terms: list[Term] = [Power(end, number(exponent)) for end, exponent in zip(ends, at_ends, strict=True)]
    for root, exponent, angle in zip(shape.roots, exponents, angles, strict=True):
        root = np.sqrt(complex(root.real, abs(root.imag))) if grid.is_even else root
        if grid.is_even and root.real:
            terms += [root_term(root, exponent, angle), root_term(-root.conjugate(), exponent, -angle)]
        else:
            # In an even law, an imaginary root is its own mirror image, and counts twice.
            terms.append(root_term(root, exponent * (1 + grid.is_even), angle))
    coefficients = tuple(number(c, scale**-k) for k, c in enumerate(powers, start=1))
    terms.append(Polynomial(coefficients, _shorten(centre, digits)))
    return RationalForm(tuple(terms), support, float(centre), float(scale))


def _shorten(number: sympy.Rational, digits: int) -> sympy.Expr:
    return number if number.q < 1000 else number.evalf(digits)
