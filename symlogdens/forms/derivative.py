"""The polynomials N and D of a form of the rational family."""

import sympy

from symlogdens.forms.arithmetic import SYMBOLS
from symlogdens.forms.form import Number, to_sympy
from symlogdens.forms.rational import RationalForm

_LOGARITHMS = SYMBOLS._replace(log_abs=sympy.log)


def log_derivative(form: RationalForm, symbol: sympy.Symbol) -> tuple[sympy.Poly, sympy.Poly]:
    """N and monic D with f'/f = N/D."""
    if form.ratio is not None:
        numerator, denominator = (sympy.Poly(list(c), symbol) for c in form.ratio)
        return numerator, denominator
    numbers = [to_sympy(number) for term in form.terms for number in term.numbers()]
    terms = [term.convert(_rational) for term in form.terms]
    slopes = [term.value(lambda point: symbol - point, _LOGARITHMS).diff(symbol) for term in terms]
    top, bottom = sympy.Poly(0, symbol, domain="QQ"), sympy.Poly(1, symbol, domain="QQ")
    for slope in slopes:
        above, below = (sympy.Poly(part, symbol) for part in slope.as_numer_denom())
        top, bottom = (top * below + above * bottom).cancel(bottom * below, include=True)
    top, bottom = top.to_field().quo_ground(bottom.LC()), bottom.to_field().monic()
    if not any(number.has(sympy.Float) for number in numbers):
        return top, bottom
    # Expanding about 0 cancels digits, so the coefficients carry more of them than the terms do.
    numerator, denominator = (
        sympy.Poly([c.evalf(50) for c in p.all_coeffs()], symbol) for p in (top, bottom)
    )
    return numerator, denominator


def _rational(number: Number) -> sympy.Expr:
    exact = to_sympy(number)
    return exact.xreplace({part: sympy.Rational(part) for part in exact.atoms(sympy.Float)})
