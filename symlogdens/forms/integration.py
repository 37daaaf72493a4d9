"""Solve f'/f = N/D: from the two polynomials to the terms and the support of the density."""

import math
from collections.abc import Sequence
from typing import Any

import mpmath
import sympy

from symlogdens.forms.form import Number, digits_of, to_sympy
from symlogdens.forms.integrability import find_divergence
from symlogdens.forms.partial_fractions import LONGEST_EXACT, integrate_factor
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.roots import split_factors
from symlogdens.forms.terms import Pole, Polynomial, Power, Term

DIGITS = 30


def closed_form(
    numerator: sympy.Poly,
    denominator: sympy.Poly,
    support: tuple[Number, Number],
    centre: Number,
    scale: Number,
    fixed_roots: Sequence[Number] = (),
    digits: int = DIGITS,
) -> RationalForm:
    """Integrate N/D. Constants that are not kept exact give the log-density to `digits` decimals.

    Where the result is not integrable on `support`, it ends at the real roots of the uncancelled D
    that are nearest to `centre`.
    """
    ratio = tuple(numerator.all_coeffs()), tuple(denominator.all_coeffs())
    floats = set().union(*(c.atoms(sympy.Float) for c in (*ratio[0], *ratio[1])))
    centre, scale = float(centre), float(scale)
    ends = tuple(e if isinstance(e, sympy.Basic) else sympy.sympify(e) for e in support)
    known = {_rational(r, digits): r for r in map(sympy.sympify, (*fixed_roots, *ends)) if r.is_finite}
    top, bottom = (
        sympy.Poly([_rational(c, digits) for c in cs], denominator.gen, domain="QQ") for cs in ratio
    )
    exact = all(c.is_Rational for c in (*ratio[0], *ratio[1]))
    if not exact:
        noise = sympy.Rational(1, 2 ** (3 * min((f._prec for f in floats), default=6 * digits) // 4))
        top, bottom = (_restore_roots(p, list(known), sympy.Rational(scale), noise) for p in (top, bottom))

    def finish(number: sympy.Expr) -> sympy.Expr:
        if number in known:
            return known[number]
        keep = (exact and digits_of(number) <= LONGEST_EXACT) or number.is_Integer and abs(number) < 100
        return number if keep else number.evalf(working)

    working = digits + 5 + max(0, math.ceil(math.log10(1 + abs(centre) / scale)))
    common = top.gcd(bottom)
    terms = _integrate(top.quo(common), bottom.quo(common), list(known), ends, centre, scale, working)
    if lost := _cancelled_digits(terms):
        working += lost
        terms = _integrate(top.quo(common), bottom.quo(common), list(known), ends, centre, scale, working)
    terms = [term.convert(finish) for term in terms]
    roots = [term.root for term in terms if isinstance(term, Power | Pole)]
    # An end that was taken from a root at a lower precision moves with that root.
    ends = tuple(next((r for r in roots if end.is_Float and float(r) == float(end)), end) for end in ends)
    if find_divergence(terms, ends):
        hidden = _integrate(common.one, common, list(known), ends, centre, scale, working)
        roots += [finish(term.root) for term in hidden if isinstance(term, Power)]
        lower = max([ends[0], *(root for root in roots if float(root) < centre)], key=float)
        upper = min([ends[1], *(root for root in roots if float(root) > centre)], key=float)
        ends = lower, upper
    return RationalForm(tuple(terms), (ends[0], ends[1]), centre, scale, ratio)


def refine(form: RationalForm, digits: int) -> RationalForm:
    """The same form with its constants good to `digits` decimals, if it came from N and D."""
    if form.ratio is None or digits <= DIGITS:
        return form
    x = sympy.Dummy("x")
    numerator, denominator = (sympy.Poly(list(c), x, domain="EX") for c in form.ratio)
    return closed_form(numerator, denominator, form.support, form.centre, form.scale, form.breaks, digits)


def _rational(number: Any, digits: int) -> sympy.Rational:
    return sympy.Rational(number if number.is_Number else number.evalf(2 * digits + 20))


def _restore_roots(
    polynomial: sympy.Poly, roots: list[sympy.Rational], scale: sympy.Rational, noise: sympy.Rational
) -> sympy.Poly:
    """Make exact, with their multiplicities, the known roots that rounding has moved."""
    restored = polynomial.one
    for root in roots:
        linear = sympy.Poly([1, -root], polynomial.gen, domain="QQ")
        while polynomial.degree() > 0:
            size = sum(abs(c) * (abs(root) + scale) ** k for (k,), c in polynomial.terms())
            near = sum(abs(c) * scale**k for (k,), c in polynomial.shift(root).terms())
            if abs(polynomial.eval(root)) > min(noise * size, near / 10**6):
                break
            polynomial, restored = polynomial.quo(linear), restored * linear
    return polynomial * restored


def _integrate(
    top: sympy.Poly,
    bottom: sympy.Poly,
    known: list[sympy.Rational],
    ends: tuple[sympy.Expr, ...],
    centre: float,
    scale: float,
    digits: int,
) -> list[Term]:
    quotient, remainder = top.div(bottom)
    terms: list[Term] = []
    with mpmath.workdps(2 * digits + 20 + round(bottom.degree() * math.log10(2 + abs(centre) / scale))):
        for factor in split_factors(bottom, known):
            terms += integrate_factor(remainder, bottom, factor, centre, scale, digits)
    return [*terms, _polynomial_term(quotient.integrate(), ends, centre, scale)]


def _polynomial_term(
    integral: sympy.Poly, ends: tuple[sympy.Expr, ...], centre: float, scale: float
) -> Polynomial:
    """Write the polynomial about the point that a reader expects: a normal's mean, 0, or a round centre."""
    decade = sympy.Integer(10) ** math.floor(math.log10(scale))
    vertex = -integral.nth(1) / (2 * integral.nth(2)) if integral.degree() == 2 else None
    if vertex is not None and abs(vertex - centre) < 3 * scale:
        origin = vertex
    elif abs(centre) < 10 * scale:
        origin = sympy.S.Zero
    else:
        near = [end for end in ends if end.is_Rational and abs(end - centre) < 10 * scale]
        origin = near[0] if near else round(centre / float(decade)) * decade
    unit = decade if abs(math.log10(scale)) > 4 else sympy.S.One
    coefficients = integral.shift(origin).all_coeffs()[-2::-1]
    return Polynomial(tuple(c * unit**k for k, c in enumerate(coefficients, start=1)), origin, unit)


def _cancelled_digits(terms: list[Term]) -> int:
    """How many digits the terms lose against each other, beyond the spare ones."""
    largest = max(abs(to_sympy(number).evalf(5)) for term in terms for number in term.numbers())
    return int(mpmath.log10(largest)) if largest > 1e5 else 0
