"""The form of a monotone function of a variable."""

from typing import Any

import numpy as np
import sympy

from symlogdens.density.continuous import Continuous
from symlogdens.errors import SymlogdensError
from symlogdens.forms.compiling import numpy_function
from symlogdens.forms.form import Array, Form, to_sympy
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, PairPole, Pole, Polynomial, Power, Term
from symlogdens.forms.transformed import TransformedForm

_LEVELS = np.concatenate([10.0 ** np.arange(-15, -2), np.linspace(0.005, 0.5, 100)])


def transform_form(law: Continuous, symbol: sympy.Symbol, function: sympy.Expr) -> Form:
    """The form of y = `function`(x). An affine function keeps a form in the rational family."""
    form = law.form
    function = function.xreplace({f: sympy.Rational(str(f)) for f in function.atoms(sympy.Float)})
    x = np.unique(np.append(law.quantile(_LEVELS, 1), law.quantile(_LEVELS, -1)))
    x = x[(x > law.lower) & (x < law.upper)]
    y = _evaluate(symbol, function, x)
    increasing = _check_monotone(function, symbol, form, y)
    slope = function.diff(symbol)
    if slope.is_number and isinstance(form, RationalForm):
        return _move(form, slope, function.subs(symbol, 0))
    ends = [
        sympy.limit(function, symbol, _exact(end), way) for end, way in zip(form.support, "+-", strict=True)
    ]
    lower, upper = ends if increasing else ends[::-1]
    breaks = tuple(function.subs(symbol, _exact(point)) for point in form.breaks)
    first, middle, third = _evaluate(symbol, function, law.quantile(np.array([0.25, 0.5, 0.75]), 1))
    image = sympy.Symbol("y", real=True)
    inverse = _invert(function, symbol, image, x, y)
    return TransformedForm(
        form, inverse, image, increasing, (lower, upper), middle, abs(third - first), breaks
    )


def _exact(number: Any) -> sympy.Expr:
    number = sympy.sympify(number)
    return sympy.Rational(number) if number.is_Float else number


def _evaluate(symbol: sympy.Symbol, expression: sympy.Expr, values: Array) -> Array:
    with np.errstate(all="ignore"):
        result = np.broadcast_to(numpy_function(symbol, expression)(values), values.shape)
    return np.where(result.imag == 0, result.real, np.nan)


def _check_monotone(function: sympy.Expr, symbol: sympy.Symbol, form: Form, y: Array) -> bool:
    """Refuse a function that is not real and monotone on the support; return whether it increases."""
    with np.errstate(invalid="ignore"):
        steps = np.diff(y)
    rises, falls = (steps > 0).any(), (steps < 0).any()
    inside = sympy.Interval.open(*map(_exact, form.support))
    slope = function.diff(symbol)
    # Quantiles stop at 1e-15, so turning points farther out are looked for symbolically.
    turns = sympy.solveset(slope, symbol, inside) if slope.is_rational_function(symbol) else ()
    near = sympy.Rational(1, 10**9)
    turned = isinstance(turns, sympy.FiniteSet) and any(
        slope.subs(symbol, turn - near) * slope.subs(symbol, turn + near) < 0 for turn in turns
    )
    if np.isnan(y).any() or rises == falls or turned:
        raise SymlogdensError(
            f"{function} is not real and strictly monotone on the support {form.ends}; "
            "give a function that is, or declare a narrower support."
        )
    return bool(rises)


def _invert(
    function: sympy.Expr, symbol: sympy.Symbol, image: sympy.Symbol, x: Array, y: Array
) -> sympy.Expr:
    """The branch of the inverse that gives back the points x."""
    bulk = slice(x.size // 5, -x.size // 5)
    try:
        branches = sympy.solve(function - image, symbol, check=False)
    except NotImplementedError:
        branches = []
    for branch in branches:
        if np.allclose(_evaluate(image, branch, y[bulk]), x[bulk], rtol=1e-9, atol=1e-7 * np.ptp(x[bulk])):
            return branch
    raise SymlogdensError(f"{function} has no inverse in closed form, so its density has no formula.")


def _move(form: RationalForm, slope: sympy.Expr, shift: sympy.Expr) -> RationalForm:
    """The form of slope · x + shift."""

    def place(point: Any) -> sympy.Expr:
        return slope * to_sympy(point) + shift

    size, sign = abs(slope), sympy.sign(slope)

    def move(term: Term) -> Term:
        match term.convert(to_sympy):
            case Polynomial(coefficients, centre, scale):
                signed = tuple(c * sign**k for k, c in enumerate(coefficients, start=1))
                return Polynomial(signed, place(centre), scale * size)
            case Power(root, exponent):
                return Power(place(root), exponent)
            case Pole(root, order, coefficient):
                return Pole(place(root), order, coefficient * slope**order)
            case Pair(centre, width, exponent, angle):
                return Pair(place(centre), width * size, exponent, angle * sign)
            case PairPole(centre, width, order, constant, odd):
                return PairPole(place(centre), width * size, order, constant, odd * sign)
        raise NotImplementedError

    ratio = None
    if form.ratio is not None:
        y = sympy.Dummy("y")
        back = sympy.Poly([1 / slope, -shift / slope], y)
        top, bottom = (sympy.Poly(list(coefficients), y).compose(back) for coefficients in form.ratio)
        lead = bottom.LC()
        ratio = (
            tuple(c / (slope * lead) for c in top.all_coeffs()),
            tuple(c / lead for c in bottom.all_coeffs()),
        )
    lower, upper = sorted(map(place, form.support), key=float)
    centre, scale = float(place(form.centre)), float(size * form.scale)
    return RationalForm(tuple(map(move, form.terms)), (lower, upper), centre, scale, ratio)
