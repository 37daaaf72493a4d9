"""The normalised SymPy formula of a density."""

import math
from collections.abc import Callable

import sympy

from symlogdens.forms.form import Form, to_sympy
from symlogdens.forms.normaliser import classical_mass
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Power, Term

# Past exp(±150), a constant and the powers beside it risk overflow when the formula is run in floats.
_LARGEST_LOGARITHM = 150


def normalise(form: Form, symbol: sympy.Symbol, log_constant: Callable[[], sympy.Float]) -> sympy.Expr:
    """The formula, with an exact constant where one is known and else with exp(`log_constant()`).

    The root of a whole number past 64 bits becomes a decimal, since NumPy could not evaluate it.
    """
    formula = _normalise(form, symbol, log_constant)
    roots = [p for p in formula.atoms(sympy.Pow) if p.is_number and p.base.is_Integer and p.base >= 2**63]
    return formula.xreplace({root: root.evalf(40) for root in roots})


def _normalise(form: Form, symbol: sympy.Symbol, log_constant: Callable[[], sympy.Float]) -> sympy.Expr:
    if not isinstance(form, RationalForm):
        return form.kernel(symbol) * sympy.exp(log_constant())
    mass = classical_mass(form)
    if form.free_symbols:
        dummy = sympy.Dummy("t", real=True)
        mass = sympy.Integral(form.product(dummy), (dummy, *form.support)) if mass is None else mass
        return form.product(symbol) / mass
    if mass is not None and not mass.has(sympy.Float):
        return form.product(symbol) / mass
    logarithm = log_constant() - form.log_shift if mass is None else -sympy.log(mass.evalf(40))
    powers = [term for term in form.terms if isinstance(term, Power)]
    if abs(logarithm) < _LARGEST_LOGARITHM or not powers:
        return sympy.exp(logarithm) * form.product(symbol)
    units: dict[Term, sympy.Expr] = {}
    for term in powers:
        distance = max(abs(float(form.centre) - float(term.root)), float(form.scale))
        units[term] = sympy.Float(f"{distance:.{2 + int(math.log10(1 + abs(term.exponent)))}g}", 40)
        logarithm += to_sympy(term.exponent) * sympy.log(units[term])
    return sympy.Mul(sympy.exp(logarithm), *form.product(symbol, units).args, evaluate=False)


def is_exact(form: Form) -> bool:
    """Whether the form came from exact or high-precision numbers, and so deserves a constant to match."""
    return isinstance(form, RationalForm) and form.ratio is not None
