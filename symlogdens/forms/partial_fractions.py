"""Integrate a proper rational function root by root, into real terms."""

from collections.abc import Sequence
from typing import Any

import sympy
from sympy.polys.agca.extensions import FiniteExtension

from symlogdens.forms.form import digits_of, to_mpf
from symlogdens.forms.roots import Factor, find_roots
from symlogdens.forms.terms import Pair, PairPole, Pole, Power, Term

# A surd with more digits than this is of no use to a reader, and slow to simplify.
LONGEST_EXACT = 60


def integrate_factor(
    numerator: sympy.Poly, denominator: sympy.Poly, factor: Factor, centre: float, scale: float, digits: int
) -> list[Term]:
    """The terms that the roots of one factor add to the integral of numerator / denominator."""
    polynomial, multiplicity = factor
    top, bottom = numerator.all_coeffs(), denominator.all_coeffs()
    if polynomial.degree() == 1:
        root = -polynomial.TC()
        return _terms(root, _laurent(top, bottom, root, multiplicity))
    if polynomial.degree() == 2 and max(map(digits_of, polynomial.coeffs())) <= LONGEST_EXACT:
        field = FiniteExtension(polynomial)
        top, bottom = [field.convert(c) for c in top], [field.convert(c) for c in bottom]
        exact = [field.to_sympy(c) for c in _laurent(top, bottom, field.generator, multiplicity)]
        _, p, q = polynomial.all_coeffs()
        surd = sympy.sqrt(p**2 / 4 - q)
        roots = [-p / 2 - surd, -p / 2 + surd] if surd.is_real else [-p / 2 + surd]
        return [
            t for r in roots for t in _terms(r, [c.xreplace({polynomial.gen: r}).expand() for c in exact])
        ]
    top, bottom = list(map(to_mpf, top)), list(map(to_mpf, bottom))

    def rounded(z: Any) -> sympy.Expr:
        return sympy.Float(z.real, digits) + (sympy.I * sympy.Float(z.imag, digits) if z.imag else 0)

    return [
        term
        for root in find_roots(polynomial, centre, scale)
        for term in _terms(rounded(root), list(map(rounded, _laurent(top, bottom, root, multiplicity))))
    ]


def _taylor(coefficients: Sequence[Any], point: Any, count: int) -> list[Any]:
    """The first Taylor coefficients at `point` of a polynomial given from its highest degree down."""
    result = [0 * point] * count
    for coefficient in coefficients:
        result = [value * point + carry for value, carry in zip(result, [coefficient, *result], strict=False)]
    return result


def _laurent(top: Sequence[Any], bottom: Sequence[Any], root: Any, multiplicity: int) -> list[Any]:
    """The coefficients of 1/(x − root), 1/(x − root)², ... in top / bottom."""
    above = _taylor(top, root, multiplicity)
    below = _taylor(bottom, root, 2 * multiplicity)[multiplicity:]
    series: list[Any] = []
    for k, value in enumerate(above):
        for j in range(k):
            value -= series[j] * below[k - j]
        series.append(value / below[0])
    return series[::-1]


def _terms(root: sympy.Expr, laurent: list[sympy.Expr]) -> list[Term]:
    """Integrate the principal part at a root, together with its conjugate if it is complex."""
    residue, *higher = laurent
    poles = {order: -coefficient / order for order, coefficient in enumerate(higher, start=1)}
    centre, width = _parts(root)
    if not width:
        return [Power(root, residue), *(Pole(root, order, value) for order, value in poles.items())]
    exponent, angle = _parts(residue)
    terms: list[Term] = [Pair(centre, width, exponent, -2 * angle)]
    # c/(x − root)^n plus its conjugate is 2 Re(c (t + i)^n) / (width (1 + t²))^n.
    t, carried = sympy.Dummy("t", real=True), sympy.S.Zero
    for order in sorted(poles, reverse=True):
        carried += 2 * _parts((poles[order] * ((t + sympy.I) / width) ** order).expand())[0]
        carried, remainder = sympy.div(carried, 1 + t**2, t)
        remainder = remainder.expand()
        terms.append(PairPole(centre, width, order, remainder.coeff(t, 0), remainder.coeff(t, 1)))
    return terms


def _parts(expanded: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    return expanded.coeff(sympy.I, 0), expanded.coeff(sympy.I, 1)
