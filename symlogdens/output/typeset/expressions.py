"""Set any SymPy expression, broken into pieces that fit a line."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from symlogdens.output.typeset.boxes import CLOSE, EMPTY, OPEN, TIMES, Box, leading, number, plain, raised
from symlogdens.output.typeset.decimals import to_decimal
from symlogdens.output.typeset.measure import width

_WIDEST_PIECE = 190.0


class Setter:
    """Prints `names` in place of symbols and functions, and `decimals` in place of positive numbers."""

    def __init__(self, names: Mapping[Any, Box], decimals: Mapping[sympy.Expr, Decimal]) -> None:
        def printer(base: Any, side: str, **settings: Any) -> Any:
            class Printer(base):
                def _print(self, expr: Any, **options: Any) -> str:
                    if isinstance(expr, sympy.Number) and (expr.is_Float or abs(expr) in decimals):
                        size = decimals.get(abs(expr)) or to_decimal(abs(expr))
                        return getattr(number(size.copy_negate() if expr < 0 else size), side)
                    if isinstance(expr, sympy.Symbol) and expr in names:
                        return getattr(names[expr], side)
                    if isinstance(expr, sympy.Function) and expr.func in names:
                        return f"{getattr(names[expr.func], side)}({self._print(expr.args[0])})"
                    if isinstance(expr, sympy.Pow) and isinstance(expr.base, sympy.log) and side == "latex":
                        return rf"\left({self._print(expr.base)}\right)^{{{self._print(expr.exp)}}}"
                    return super()._print(expr, **options)

                def _print_ExpBase(self, expr: Any, exp: Any = None) -> str:
                    inner = self._print(expr.exp)
                    if side == "text":
                        return f"exp({inner})"
                    whole = (
                        f"e^{{{inner}}}"
                        if width(inner) < 45 and "frac" not in inner
                        else rf"\exp\left({inner}\right)"
                    )
                    return self._do_exponent(whole, exp)

            return Printer(settings)

        self._decimals = decimals
        self._latex = printer(LatexPrinter, "latex", inv_trig_style="full", mul_symbol=r" \, ")
        self._latex._settings["mul_symbol_latex_numbers"] = r" \cdot "
        self._text = printer(StrPrinter, "text")

    def whole(self, expr: sympy.Basic) -> Box:
        """The expression on one line."""
        expr = self._with_floats(expr)
        return Box(self._latex.doprint(expr), self._text.doprint(expr).replace("**", "^"))

    def _with_floats(self, expr: sympy.Basic) -> sympy.Basic:
        """SymPy's printers take fractions apart, so those that are to be rounded become floats first."""
        long = {
            r: sympy.Float(str(self._decimals[abs(r)])) * sympy.sign(r)
            for r in expr.atoms(sympy.Rational)
            if abs(r) in self._decimals
        }
        if not long:
            return expr
        with sympy.evaluate(False):
            return expr.xreplace(long)

    def pieces(self, expr: sympy.Basic) -> list[Box]:
        """The expression in pieces, between which a line may end."""
        box = self.whole(expr)
        if width(box.latex) <= _WIDEST_PIECE or expr.is_Atom:
            return [box]
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul:
            return self._product(expr)
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sympy.Piecewise):
            return self._cases(expr)
        if isinstance(expr, sympy.Integral):
            return self._integral(expr)
        if isinstance(expr, sympy.And | sympy.Or):
            word = type(expr).__name__.lower()
            return _joined(
                [self._grouped(part) for part in expr.args], Box(rf"\text{{ {word} }}", f" {word} ")
            )
        if expr.is_Relational:
            return _joined(
                [self.pieces(side) for side in expr.args], Box(_RELATIONS[expr.rel_op], f" {expr.rel_op} ")
            )
        arguments = _joined([self.pieces(argument) for argument in expr.args], plain(", "))
        return _wrapped(_function_name(type(expr).__name__) + OPEN, arguments, CLOSE)

    def _sum(self, expr: sympy.Add) -> list[Box]:
        pieces: list[Box] = []
        for term in expr.as_ordered_terms():
            negative = term.as_coeff_Mul()[0] < 0
            if negative:
                size, rest = term.as_coeff_Mul()
                term = (
                    -size
                    if rest == 1
                    else rest
                    if size == -1
                    else sympy.Mul(-size, *sympy.Mul.make_args(rest), evaluate=False)
                )
            pieces += _wrapped(plain(" - " if negative else " + "), self._grouped(term), EMPTY)
        return [leading(pieces[0]), *pieces[1:]]

    def product(self, expr: sympy.Expr, variable: sympy.Symbol) -> list[Box]:
        """A density as a constant, then its powers, then its exponentials."""
        constant, rest = expr.as_independent(variable, as_Add=False)
        factors = sorted(sympy.Mul.make_args(rest), key=lambda f: (isinstance(f, sympy.exp), f.count_ops()))
        return self.factors([factor for factor in (constant, *factors) if factor != 1] or [constant])

    def factors(self, factors: list[sympy.Expr]) -> list[Box]:
        """A product in the order given."""
        groups = [self._factor(factor) for factor in factors]
        for index in range(1, len(groups)):
            if re.match(r"[-\d]", groups[index][0].latex):
                groups[index] = _wrapped(OPEN, groups[index], CLOSE)
        return _joined(groups, Box(TIMES.latex, " * "))

    def _factor(self, expr: sympy.Expr) -> list[Box]:
        if not expr.is_Pow or expr.is_number:
            return self._grouped(expr)
        base, exponent = self.pieces(expr.base), self.whole(expr.exp)
        if len(base) > 1 or width(base[0].latex + exponent.latex) > _WIDEST_PIECE:
            return self._power(expr)
        bare = expr.base.is_Symbol or isinstance(expr.base, sympy.Abs)
        exponent = plain(exponent.text) if re.fullmatch(r"-?\d+/\d+", exponent.text) else exponent
        return [raised(base[0] if bare else Box(r"\left(@\right)", "(@)").format(base[0]), exponent)]

    def _product(self, expr: sympy.Mul) -> list[Box]:
        factors = sorted(expr.args, key=lambda f: (not f.is_number, isinstance(f, sympy.exp)))
        if factors[0] == -1:
            return _wrapped(plain("-"), self.factors(factors[1:]), EMPTY)
        return self.factors(factors)

    def _power(self, expr: sympy.Pow) -> list[Box]:
        exponent = self.whole(expr.exp)
        if width(exponent.latex) > _WIDEST_PIECE * 0.8:
            return self.pieces(
                sympy.exp(
                    sympy.Mul(expr.exp, sympy.log(expr.base, evaluate=False), evaluate=False), evaluate=False
                )
            )
        return _wrapped(OPEN, self.pieces(expr.base), CLOSE + Box("^{@}", "^(@)").format(exponent))

    def _cases(self, expr: sympy.Piecewise) -> list[Box]:
        cases = [(self.pieces(value), self._condition(where)) for value, where in expr.args]
        rows = [(sum(value, EMPTY), sum(where, EMPTY)) for value, where in cases]
        if sum(max(width(box.latex) for box in column) for column in zip(*rows, strict=True)) < _WIDEST_PIECE:
            latex = r" \\ ".join(f"{value.latex} & {where.latex}" for value, where in rows)
            text = "; ".join(value.text + where.text for value, where in rows)
            return [Box(rf"\begin{{cases}} {latex} \end{{cases}}", f"{{{text}}}")]
        *earlier, last = [value + where for value, where in cases]
        pieces = [piece for case in earlier for piece in _wrapped(EMPTY, case, Box(r";\ ", "; "))]
        return _wrapped(Box(r"\Bigl\{", "{"), pieces + last, Box(r"\Bigr\}", "}"))

    def _condition(self, where: sympy.Basic) -> list[Box]:
        if where is sympy.true:
            return [Box(r"\text{ otherwise}", " otherwise")]
        return _wrapped(Box(r"\text{ if }", " if "), self.pieces(where), EMPTY)

    def _integral(self, expr: sympy.Integral) -> list[Box]:
        pieces = self._grouped(expr.function)
        for variable, lower, upper in expr.limits:
            sign = Box(r"\int_{@}^{@} ", "integral from @ to @ of ").format(
                self.whole(lower), self.whole(upper)
            )
            pieces = _wrapped(sign, pieces, Box(r"\,d", " d") + self.whole(variable))
        return pieces

    def _grouped(self, expr: sympy.Basic) -> list[Box]:
        loose = expr.is_Add or isinstance(expr, sympy.And | sympy.Or)
        return _wrapped(OPEN, self.pieces(expr), CLOSE) if loose else self.pieces(expr)


_RELATIONS = {"<": " < ", ">": " > ", "<=": r" \le ", ">=": r" \ge ", "==": " = ", "!=": r" \ne "}


def _function_name(name: str) -> Box:
    """The name that SymPy's printers give a function on one line: arctan, but arsinh."""
    spelled = re.sub("^a(?=sin|cos|tan)", "ar" if name.endswith("h") else "arc", name.lower())
    return Box(rf"\operatorname{{{spelled}}}", name)


def _wrapped(before: Box, pieces: list[Box], after: Box) -> list[Box]:
    pieces = [before + pieces[0], *pieces[1:]]
    return [*pieces[:-1], pieces[-1] + after]


def _joined(groups: list[list[Box]], between: Box) -> list[Box]:
    return groups[0] + [piece for group in groups[1:] for piece in _wrapped(between, group, EMPTY)]
