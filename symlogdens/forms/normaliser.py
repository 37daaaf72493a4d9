"""The exact mass of the classical kernels: Pearson's laws."""

import sympy

from symlogdens.forms.form import digits_of, to_sympy
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Pole, Polynomial, Power, Term


def classical_mass(form: RationalForm) -> sympy.Expr | None:
    """The integral of `form.product` in gamma functions, or None if the law is not a classical one."""
    terms = [term.convert(to_sympy) for term in form.terms]
    lower, upper = map(to_sympy, form.support)
    exponents = [term.exponent for term in terms if isinstance(term, Power | Pair)]
    # SymPy expands the factorials of large exponents, and the roots that long fractions call for.
    if any(e.is_number and (abs(e) > 200 or digits_of(e) > 4 or not e.is_Number) for e in exponents):
        digits = 40 + max(len(str(int(abs(e)))) for e in exponents if e.is_number)
        terms = [term.convert(lambda number: number.evalf(digits)) for term in terms]
        lower, upper = lower.evalf(digits), upper.evalf(digits)
    if lower.is_infinite and upper.is_infinite:
        return _on_line(terms)
    at_lower, terms = _take_power(terms, lower)
    at_upper, terms = _take_power(terms, upper)
    if upper.is_infinite:
        return _on_half_line(terms, lower, _collect(at_lower + 1), 1)
    if lower.is_infinite:
        return _on_half_line(terms, upper, _collect(at_upper + 1), -1)
    if terms:
        return None
    return (upper - lower) ** _collect(at_lower + at_upper + 1) * _beta(at_lower + 1, at_upper + 1)


def _beta(a: sympy.Expr, b: sympy.Expr) -> sympy.Expr:
    if a == 1 or b == 1:
        return 1 / (a * b)
    return sympy.gamma(_collect(a)) * sympy.gamma(_collect(b)) / sympy.gamma(_collect(a + b))


def _collect(number: sympy.Expr) -> sympy.Expr:
    """Write a symbolic (n − 2)/2 + 1 as n/2."""
    return sympy.factor(number) if number.free_symbols else number


def _take_power(terms: list[Term], end: sympy.Expr) -> tuple[sympy.Expr, list[Term]]:
    here = [term for term in terms if isinstance(term, Power) and (term.root - end).is_zero]
    return sympy.Add(*(term.exponent for term in here)), [term for term in terms if term not in here]


def _on_line(terms: list[Term]) -> sympy.Expr | None:
    match terms:
        case [Polynomial(coefficients=(linear, square), scale=scale)]:
            return scale * sympy.sqrt(sympy.pi / -square) * sympy.exp(-(linear**2) / (4 * square))
        case [Pair(width=width, exponent=exponent, angle=angle)] if not angle:
            return width * _beta(sympy.S.Half, -exponent - sympy.S.Half)
        case [Pair(width=width, exponent=exponent, angle=angle)] if sympy.Tuple(exponent, angle).free_symbols:
            modulus = sympy.Abs(sympy.gamma(-exponent + sympy.I * angle / 2), evaluate=False)
            return width * sympy.pi * 4 ** (1 + exponent) * sympy.gamma(-2 * exponent - 1) / modulus**2
    return None


def _on_half_line(terms: list[Term], end: sympy.Expr, shape: sympy.Expr, side: int) -> sympy.Expr | None:
    match terms:
        case [Polynomial(coefficients=(linear,), centre=centre, scale=scale)]:
            at_end = sympy.exp(linear * (end - centre) / scale)
            return at_end * sympy.gamma(shape) * (-side * scale / linear) ** shape
        case [Pole(root=root, order=1, coefficient=coefficient)] if (root - end).is_zero:
            return sympy.gamma(-shape) * (-side * coefficient) ** shape
        case [Power(root=root, exponent=exponent)] if not (side * (end - root)).is_negative:
            return (side * (end - root)) ** (shape + exponent) * _beta(shape, -shape - exponent)
    return None
