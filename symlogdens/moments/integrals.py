"""Moments from the formula of a density.

Pearson's laws have a recurrence and polynomial pieces have exact integrals. Other formulas are integrated
numerically, or by SymPy if they hold symbols. The tails decide beforehand which moments exist.
"""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.moments.quadrature import DIGITS, integrate_powers
from symlogdens.moments.rounding import rationalise, read_entry
from symlogdens.moments.rules import Rule
from symlogdens.moments.supports import Support

Piece = tuple[sympy.Expr, sympy.Expr, sympy.Expr]


def pdf_moments(formula: sympy.Expr, variable: sympy.Symbol, support: Support) -> tuple[Rule, bool]:
    """The rule for the moments of `formula`, normalised on the support, and whether they are rounded."""
    x = sympy.Dummy(variable.name, real=True)
    pieces = _split(formula.xreplace({variable: x}), x, support)
    if not pieces:
        raise SymlogdensError(f"{formula} is 0 on the support {support}; give a density.")
    if len(pieces) == 1 and (rule := _pearson_rule(*pieces[0], x)):
        return rule, False
    is_symbolic = bool(sympy.Tuple(*pieces).free_symbols - {x})
    is_exact = is_symbolic or all(f.is_polynomial(x) and (b - a).is_finite for f, a, b in pieces)
    integral = cache(lambda k: _integrate_exactly(pieces, x, k)) if is_exact else integrate_powers(pieces, x)
    if integral(0) is None or integral(0) == 0:
        raise SymlogdensError(f"{formula} has no finite integral on {support}; declare its support.")

    def moment(known: Sequence[sympy.Expr], twin: int) -> sympy.Expr | None:
        if (value := integral(len(known))) is None:
            return None
        value = value / integral(0)
        return value if is_exact else read_entry(sympy.Float(value, DIGITS)).moved(len(known), twin)

    return moment, not is_exact


def _split(formula: sympy.Expr, x: sympy.Symbol, support: Support) -> list[Piece]:
    """The smooth pieces (formula, start, stop) that are not 0."""
    cases = formula.replace(sympy.Abs, lambda u: sympy.Piecewise((u, u >= 0), (-u, True)))
    for kind in (sympy.Heaviside, sympy.Max, sympy.Min, sympy.sign):
        cases = cases.replace(kind, lambda *u, kind=kind: kind(*u).rewrite(sympy.Piecewise))
    tests = [test.lhs - test.rhs for test in cases.atoms(sympy.core.relational.Relational) if test.has(x)]
    points = {point for test in tests for point in sympy.solve(test, x)} | set(support)
    if len(points) > 2 and not all(point.is_number for point in points):
        return [(formula, *support)]
    edges = support if len(points) == 2 else sorted(p for p in points if support[0] <= p <= support[1])
    pieces = []
    for start, stop in pairwise(edges):
        inside = sympy.S.Zero if start.is_infinite else start + 1
        inside = inside if stop.is_infinite else stop - 1 if start.is_infinite else (start + stop) / 2
        truths = {test: test.subs(x, inside) for test in cases.atoms(sympy.core.relational.Relational)}
        piece = cases.xreplace(truths)
        if (value := piece.subs(x, inside)).is_negative or (value.is_number and value.is_real is False):
            raise SymlogdensError(f"{formula} is not positive at {inside}; declare its support.")
        if (point := _find_negative(piece, x, start, stop)) is not None:
            raise SymlogdensError(f"{formula} is negative at {point:.6g}; declare its support.")
        if piece != 0:
            pieces.append((piece, start, stop))
    return pieces


def _find_negative(formula: sympy.Expr, x: sympy.Symbol, start: sympy.Expr, stop: sympy.Expr) -> float | None:
    """A point at which a polynomial is negative: the exact integrals evaluate it nowhere."""
    if sympy.Tuple(formula, start, stop).free_symbols != {x} or not formula.is_polynomial(x):
        return None
    polynomial = sympy.Poly(rationalise(formula.evalf(50)), x)
    inner = [root.evalf(50) for root in polynomial.sqf_part().real_roots()]
    edges = [start, *(root for root in inner if start + 1e-30 < root < stop - 1e-30), stop]
    middles = [(a + b) / 2 for a, b in pairwise(edges) if b - a > 1e-15 and (b - a).is_finite]
    return next((float(point) for point in middles if formula.subs(x, point) < 0), None)


def _pearson_rule(formula: sympy.Expr, start: sympy.Expr, stop: sympy.Expr, x: sympy.Symbol) -> Rule | None:
    """E[(x^h D)' + x^h N] = 0, if f'/f = N/D has degrees up to (1, 2) and D·f vanishes at both ends."""
    ratio = sympy.Add(*(_log_derivative(factor, x) for factor in sympy.Mul.make_args(formula)))
    if not ratio.is_rational_function(x):
        return None
    top, bottom = (sympy.Poly(part, x) for part in sympy.fraction(sympy.cancel(ratio)))
    for end in (start, stop):
        if not end.is_infinite and sympy.factor(bottom.as_expr().subs(x, end)) != 0:
            top, bottom = (sympy.Poly(part.as_expr() * (x - end), x) for part in (top, bottom))
    if top.degree() > 1 or bottom.degree() > 2 or not _is_proper(top, bottom, start, stop):
        return None
    (a0, a1), (c0, c1, c2) = (top.nth(k) for k in range(2)), (bottom.nth(k) for k in range(3))
    has_power_tail = c2 != 0 and (stop - start).is_infinite

    def moment(known: Sequence[sympy.Expr], _: int) -> sympy.Expr | None:
        h = len(known) - 1
        if has_power_tail and (a1 / c2 + h + 2).is_nonnegative:
            return None
        return -((a0 + (h + 1) * c1) * known[h] + h * c0 * known[h - 1]) / (a1 + (h + 2) * c2)

    return moment


def _log_derivative(factor: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    base, power = factor.as_base_exp()
    if power.has(x):
        return (power * sympy.log(base)).diff(x)
    if base.is_Mul:
        return power * sympy.Add(*(_log_derivative(part, x) for part in base.args))
    return power * base.diff(x) / base


def _is_proper(top: sympy.Poly, bottom: sympy.Poly, start: sympy.Expr, stop: sympy.Expr) -> bool:
    """Whether, as far as the assumptions tell, D has no root inside and f is integrable at each end."""
    x, n, d = top.gen, top.as_expr(), bottom.as_expr()
    if any(
        root.is_real and (root - start).is_extended_positive and (stop - root).is_extended_positive
        for root in sympy.roots(bottom)
    ):
        return False
    for end, side in ((start, -1), (stop, 1)):
        if end.is_infinite:
            gap = (top.degree() if n != 0 else -2) - bottom.degree()
            leading = top.LC() / bottom.LC()
            excess = leading * side ** (gap + 1) if gap >= 0 else leading * int(gap == -1) + 1
        elif (slope := d.diff(x).subs(x, end)) != 0:
            excess = -1 - n.subs(x, end) / slope
        else:
            excess = side * n.subs(x, end) / bottom.LC()
        if sympy.factor(excess).is_nonnegative:
            return False
    return True


def _integrate_exactly(pieces: list[Piece], x: sympy.Symbol, order: int) -> sympy.Expr | None:
    total = sympy.S.Zero
    for formula, start, stop in pieces:
        if formula.is_polynomial(x):
            primitive = sympy.Poly(x**order * formula, x).integrate().as_expr()
            total += primitive.subs(x, stop) - primitive.subs(x, start)
        else:
            total += sympy.simplify(sympy.integrate(x**order * formula, (x, start, stop)))
    if total.has(sympy.Integral, sympy.Piecewise):
        raise SymlogdensError(
            f"SymPy finds no formula for the moment of order {order} under these assumptions; "
            "declare the symbols positive=True, or give them values."
        )
    return None if total.has(sympy.oo, -sympy.oo, sympy.nan, sympy.zoo) else total
