"""Give values to the parameters of a symbolic form."""

from typing import Any

import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact
from symlogdens.forms.form import Form, to_sympy
from symlogdens.forms.rational import RationalForm


def substitute(form: Form, values: dict[Any, Any]) -> Form:
    """Replace parameters, given as symbols or by name. Values must keep the symbols' assumptions."""
    by_name = {symbol.name: symbol for symbol in form.free_symbols}
    replacements = {}
    for key, value in values.items():
        if str(key) not in by_name:
            known = ", ".join(sorted(by_name)) or "none"
            raise SymlogdensError(f"{key} is not a parameter of this density; its parameters are: {known}.")
        symbol, number = by_name[str(key)], to_exact(value)
        tested = sympy.Rational(number) if number.is_Float else number
        if sympy.check_assumptions(tested, **symbol.assumptions0) is False:
            raise SymlogdensError(
                f"{symbol} = {number} breaks the assumptions under which the formula holds."
            )
        replacements[symbol] = number
    if not isinstance(form, RationalForm):
        return form

    def replace(number: Any) -> sympy.Expr:
        value = to_sympy(number).subs(replacements)
        if value.has(sympy.nan, sympy.zoo) or (value.is_number and not value.is_extended_real):
            raise SymlogdensError(
                f"The formula does not hold at {replacements}: {number} is not real there. "
                "Put the values into the moments and approximate again."
            )
        return value

    ratio = form.ratio and (tuple(map(replace, form.ratio[0])), tuple(map(replace, form.ratio[1])))
    terms = tuple(term.convert(replace) for term in form.terms)
    lower, upper = map(replace, form.support)
    return RationalForm(terms, (lower, upper), replace(form.centre), replace(form.scale), ratio)
