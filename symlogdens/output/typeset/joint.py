"""The equations that state a joint density, piece by named piece."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import sympy

from symlogdens.joint.formula import ComponentFormula, Definition, JointFormula
from symlogdens.output.typeset.boxes import EMPTY, Box, plain, subscripted
from symlogdens.output.typeset.expressions import Setter
from symlogdens.output.typeset.layout import Equation, name_legend
from symlogdens.output.typeset.sensitivity import round_numbers
from symlogdens.output.typeset.univariate import TOLERANCE, check_digits, formula_equations, make_namer

_SAMPLE = 2000


def joint_equations(joint: Any, digits: int | None, function: str = "f") -> list[Equation]:
    """The density, its components, their named pieces, their factors, and the columns' names.

    Half of the tolerance goes to the factors, and half to the other numbers.
    """
    check_digits(digits)
    formula: JointFormula = joint.formula()
    columns = [subscripted("x", index + 1) for index in range(len(formula.symbols))]
    names: dict[Any, Box] = dict(zip(formula.symbols, columns, strict=True))
    for component in formula.components:
        pieces = [*(d.symbol for d in component.definitions), *(f.function for f in component.factors)]
        names |= {piece: _piece_name(piece.name) for piece in pieces}
    # A piece that only renames a column is printed as that column.
    for piece in formula.definitions:
        if piece.expr.is_Symbol:
            names[piece.symbol] = names[piece.expr]
    setter = Setter(names, _round(formula, joint, digits))
    fresh = make_namer({box.text[0] for box in names.values()}, always_number=True)
    shown = columns if len(columns) <= 3 else [columns[0], Box(r"\dots", "..."), columns[-1]]
    head = plain(function if len(columns) > 2 else f"{function}(@)")
    head = head.format(Box(", ".join(c.latex for c in shown), ", ".join(c.text for c in shown)))
    several = len(formula.components) > 1
    terms = [subscripted("f", index + 1) for index in range(len(formula.components))] if several else [head]
    equations = [Equation(head, [terms[0], *(plain(" + ") + term for term in terms[1:])])] if several else []
    equations += _component_equations(formula, terms, names, setter)
    share = TOLERANCE / (2 * len(formula.components[0].factors))
    uses = Counter(factor.function for component in formula.components for factor in component.factors)
    for factor in formula.factors:
        argument = plain("y") if several or uses[factor.function] > 1 else names[factor.argument]
        equations += formula_equations(factor.density, names[factor.function], argument, fresh, digits, share)
    legend = zip(columns, formula.symbols, strict=True)
    return equations + [name_legend(box, symbol.name) for box, symbol in legend if symbol.name != box.text]


def marginal_equations(form: Any, digits: int | None) -> list[Equation]:
    """A marginal density as an integral of the joint one, which is called p."""
    columns = [subscripted("x", index + 1) for index in range(form.joint.dim)]
    own = columns.pop(form.index)
    joint = joint_equations(form.joint, digits, "p")
    pieces = [
        Box(r"\int ", "integral of ") + joint[0].left,
        *(Box(r"\,d", " d") + other for other in columns),
    ]
    return [Equation(plain("f(@)").format(own), pieces), *joint]


def _component_equations(
    formula: JointFormula, terms: list[Box], names: dict[Any, Box], setter: Setter
) -> list[Equation]:
    """Each component with its own pieces below it. The warps z, which a mixture shares, come first."""

    def state(pieces: Iterable[Definition]) -> list[Equation]:
        return [Equation(names[d.symbol], setter.pieces(d.expr)) for d in pieces if not d.expr.is_Symbol]

    warps = [d for d in formula.definitions if d.symbol.name.startswith(("z_", "dz_"))]
    warps.sort(key=lambda d: int(d.symbol.name.split("_")[1]))
    equations = []
    for term, component in zip(terms, formula.components, strict=True):
        equations.append(Equation(term, _product(component, setter)))
        equations += state(d for d in component.definitions if d not in warps)
    place = int(len(terms) == 1)
    return equations[:place] + state(warps) + equations[place:]


def _piece_name(name: str) -> Box:
    """``y_1_2`` as y with the subscripts 1, 2, and the derivative ``dz_1`` as z' with the subscript 1."""
    letters, *indices = name.split("_")
    return subscripted("z'" if letters == "dz" else letters, *indices)


def _product(component: ComponentFormula, setter: Setter) -> list[Box]:
    """Constant, factors, then the rest. The factors state their own supports, so only the domain follows."""
    constant, rest = component.product.as_coeff_Mul()
    applied = [factor.function(factor.argument) for factor in component.factors]
    others = [part for part in sympy.Mul.make_args(rest) if part not in applied]
    pieces = setter.factors([*([constant] if constant != 1 else []), *applied, *others])
    for test in component.domain:
        pieces = [*pieces[:-1], pieces[-1] + plain(","), Box(r"\quad ", "   ") + setter.whole(test)]
    return [piece for piece in pieces if piece != EMPTY]


def _round(formula: JointFormula, joint: Any, digits: int | None) -> dict[sympy.Expr, Decimal]:
    program = [(d.symbol, d.expr) for d in formula.definitions]
    functions = {factor.function.name: factor.density.pdf for factor in formula.factors}
    total = sympy.Add(
        *(
            sympy.Piecewise(
                (part.product, sympy.And(*part.domain, *part.conditions)), (0, True), evaluate=False
            )
            if len(formula.components) > 1
            else part.product
            for part in formula.components
        )
    )
    points = dict(zip(formula.symbols, joint.rvs(_SAMPLE, random_state=0).T, strict=True))
    decimals = round_numbers(
        [*program, (sympy.Dummy(), total)], points, functions, digits, lambda e: e.mean() <= 0.4 * TOLERANCE
    )
    # A column's declared bound is printed as it was given, wherever it stands.
    bounds = {abs(n) for part in formula.components for test in part.domain for n in test.atoms(sympy.Float)}
    exact = {float(bound): Decimal(repr(float(bound))) for bound in bounds}
    return decimals | {size: exact[float(size)] for size in (*bounds, *decimals) if float(size) in exact}
