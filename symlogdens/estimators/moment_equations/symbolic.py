"""The density of moments that hold symbols. Its shape must follow from the symbols' assumptions."""

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.moment_equations.system import System, build_matrices
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Pole, Polynomial, Power, Term
from symlogdens.moments.moments import Moments
from symlogdens.moments.supports import Support

_X = sympy.Dummy("x")
# Elimination over a field of rational functions swells beyond use past this size.
_MOST_UNKNOWNS = 8


def solve_symbolic(moments: Moments, system: System) -> Density:
    """Solve the equations over the parameters, and integrate N/D by its linear and quadratic factors."""
    if system.unknowns > _MOST_UNKNOWNS:
        raise SymlogdensError(
            f"With symbols, the degrees may have {_MOST_UNKNOWNS} unknowns and these have {system.unknowns}; "
            "lower them, or give the parameters values."
        )
    top, bottom = _solve(moments, system)
    mean = moments.raw(1)[1]
    variance = sympy.factor(moments.raw(2)[2] - mean**2) if moments.available(2) == 2 else sympy.S.One
    if variance.is_nonpositive:
        raise SymlogdensError(f"No density has these moments: order 2 fails, as the variance is {variance}.")
    numerator, denominator = (
        sympy.Poly(part, _X, field=True)
        for part in sympy.fraction(sympy.cancel(top.as_expr() / bottom.as_expr()))
    )
    terms = _integrate(numerator, denominator)
    used = System(max(top.degree(), 0), bottom.degree(), system.roots, system.weight_roots)
    support = _pearson_support(bottom, mean, moments.support) if used.is_pearson else moments.support
    if not used.is_pearson:
        _check_integrable(terms, support)
    ratio = tuple(map(sympy.factor, top.all_coeffs())), tuple(map(sympy.factor, bottom.all_coeffs()))
    form = RationalForm(
        tuple(t.convert(sympy.factor) for t in terms), support, mean, sympy.sqrt(variance), ratio
    )
    return Density(form, details={"nu": max(numerator.degree(), 0), "delta": denominator.degree()})


def _solve(moments: Moments, system: System) -> tuple[sympy.Poly, sympy.Poly]:
    raw = np.array([moments.raw(system.order)], object)
    rows = build_matrices(system, raw, lambda root: np.array([root], object), system.unknowns)[0]
    reduced, pivots = DomainMatrix.from_Matrix(sympy.Matrix(rows)).to_field().rref()
    first = next(column for column in range(system.unknowns + 1) if column not in pivots)
    top, free = system.split([*-reduced.to_Matrix()[:first, first], sympy.S.One])
    fixed = sympy.prod(_X - root for root in system.roots)
    return sympy.Poly(top[::-1], _X), sympy.Poly(sympy.Poly(free[::-1], _X).as_expr() * fixed, _X)


def _sign(value: sympy.Expr, decides: str) -> int:
    """The sign that the assumptions give, or a refusal that names the factors whose sign is open."""
    value = sympy.factor(value)
    # SymPy knows more of 1 + n for n from 0 than of n from 1.
    counts = {
        n: sympy.Dummy(nonnegative=True) + 1 for n in value.free_symbols if n.is_integer and n.is_positive
    }

    def known(part: sympy.Expr) -> int | None:
        for form in (part, sympy.expand(part.xreplace(counts))):
            if form.is_positive or form.is_negative or form.is_zero:
                return int(sympy.sign(form))
        return None

    if (sign := known(value)) is not None:
        return sign
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(value)]
    signs = [1 if power.is_even else known(base) for base, power in factors]
    open_part = sympy.Mul(*(base for (base, _), sign in zip(factors, signs, strict=True) if sign is None))
    if open_part != 1:
        raise SymlogdensError(
            f"An assumption is needed: the sign of {open_part} decides {decides}. Declare the symbols "
            "positive=True (and integer=True if they are), or write a parameter as its bound plus a positive "
            "symbol, such as n = 4 + m."
        )
    return sympy.prod(signs)


def _integrate(numerator: sympy.Poly, denominator: sympy.Poly) -> list[Term]:
    quotient, _ = numerator.div(denominator)
    ratio = numerator.as_expr() / denominator.as_expr()
    terms: list[Term] = []
    for factor, multiplicity in sympy.factor_list(sympy.numer(sympy.together(denominator.as_expr())))[1]:
        factor = sympy.Poly(factor, _X, field=True).monic()
        if factor.degree() == 1:
            root = -factor.TC()
            regular = sympy.cancel(ratio * factor.as_expr() ** multiplicity)
            taylor = [regular.diff(_X, k).subs(_X, root) / sympy.factorial(k) for k in range(multiplicity)]
            terms.append(Power(root, taylor[-1]))
            terms += [Pole(root, order, -taylor[-1 - order] / order) for order in range(1, multiplicity)]
        elif factor.degree() == 2 and multiplicity == 1:
            others = denominator.quo(factor)
            slope, constant = ([0] + (numerator * others.invert(factor)).rem(factor).all_coeffs())[-2:]
            terms += _integrate_quadratic(factor, slope, constant)
        elif factor.degree():
            raise SymlogdensError(
                "With symbols, the roots of D have no usable formula; take delta at most 2."
            )
    integral = quotient.integrate()
    origin = (
        sympy.cancel(-integral.nth(1) / (2 * integral.nth(2))) if integral.degree() == 2 else sympy.S.Zero
    )
    shifted = sympy.Poly(integral.as_expr().subs(_X, _X + origin), _X)
    return [*terms, Polynomial(tuple(map(sympy.factor, shifted.all_coeffs()[-2::-1])), origin)]


def _integrate_quadratic(factor: sympy.Poly, slope: sympy.Expr, constant: sympy.Expr) -> list[Term]:
    """The integral of (slope·x + constant) / factor, for a monic factor with two distinct roots."""
    vertex = -factor.nth(1) / 2
    depth, height = sympy.factor(vertex**2 - factor.TC()), sympy.factor(slope * vertex + constant)
    if _sign(depth, "whether the roots of D are real or complex") < 0:
        width = sympy.sqrt(sympy.factor(-depth))
        return [Pair(vertex, width, sympy.S.Half * slope, height / width)]
    half = sympy.sqrt(depth)
    return [Power(vertex + side * half, (slope + side * height / half) / 2) for side in (-1, 1)]


def _pearson_support(bottom: sympy.Poly, mean: sympy.Expr, declared: Support) -> Support:
    """The interval between roots of D that holds the mean. Finite declared ends are roots already."""
    lower, upper = declared
    if not (lower.is_infinite or upper.is_infinite) or not bottom.degree():
        return declared
    decides = "where the support ends"
    if not (lower.is_infinite and upper.is_infinite):
        end, side = (upper, -1) if lower.is_infinite else (lower, 1)
        other = sympy.factor(-bottom.nth(1) - end)
        if bottom.degree() == 1 or _sign(side * (other - end), decides) <= 0:
            return declared
        return (end, other) if side > 0 else (other, end)
    vertex = sympy.factor(-bottom.nth(bottom.degree() - 1) / bottom.degree())
    depth = sympy.factor(-bottom.as_expr().subs(_X, vertex))
    if _sign(depth, "whether the roots of D are real or complex") < 0:
        return declared
    left, right = (sympy.factor(vertex + side * sympy.sqrt(depth)) for side in (-1, 1))
    if depth and _sign(bottom.as_expr().subs(_X, mean), decides) < 0:
        return left, right
    return (right, upper) if _sign(mean - vertex, decides) > 0 else (lower, left)


def _check_integrable(terms: list[Term], support: Support) -> None:
    """Refuse terms unless each root keeps outside the support, and each end has a finite integral."""
    decides = "whether the result is integrable"
    fine = []
    for end, side in zip(support, (-1, 1), strict=True):
        if end.is_infinite:
            powers = [
                c * side**k
                for t in terms
                if isinstance(t, Polynomial)
                for k, c in enumerate(t.coefficients, 1)
            ]
            total = sum(t.exponent * (1 + isinstance(t, Pair)) for t in terms if isinstance(t, Power | Pair))
            fine.append(_sign(powers[-1] if powers else sympy.S.One + total, decides) < 0)
            continue
        here = [t for t in terms if isinstance(t, Power | Pole) and sympy.factor(t.root - end) == 0]
        if here and isinstance(last := here[-1], Pole):
            fine.append(_sign(last.coefficient * (-side) ** last.order, decides) < 0)
        elif here and isinstance(last := here[-1], Power):
            fine.append(_sign(last.exponent + 1, decides) > 0)
    finite = [(end, side) for end, side in zip(support, (-1, 1), strict=True) if not end.is_infinite]
    for term in terms:
        if isinstance(term, Power):
            fine.append(any(_sign(side * (term.root - end), decides) >= 0 for end, side in finite))
    if not all(fine):
        raise SymlogdensError(
            "The result is not integrable, or D has a root inside the support. Choose other degrees, "
            "or declare the support."
        )
