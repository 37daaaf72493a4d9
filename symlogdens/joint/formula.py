"""A joint density written as named pieces. Its expression, LaTeX and code all derive from these."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sympy
from sympy.logic.boolalg import Boolean

from symlogdens.density.density import Density
from symlogdens.forms.form import to_sympy


@dataclass(frozen=True)
class Definition:
    """``symbol = expr``, where `expr` holds only the columns and symbols defined earlier."""

    symbol: sympy.Symbol
    expr: sympy.Expr


@dataclass(frozen=True)
class Factor:
    """The density of one mapped variable: `function` applied to `argument` stands for `density` there."""

    function: sympy.FunctionClass
    argument: sympy.Symbol
    density: Density

    @property
    def expr(self) -> sympy.Expr:
        """The normalised density in `argument`, valid on its support."""
        return self.density.expr.xreplace({self.density.symbol: self.argument})


@dataclass(frozen=True)
class ComponentFormula:
    """One term of the mixture: `product` where `domain` and `conditions` hold, and zero elsewhere.

    `domain` holds inequalities in the columns, without which the `definitions` may not be real. `conditions`
    holds inequalities in the mapped variables: the supports of the factors. `product` is a constant (the
    weight over the mass) times each factor's function at its argument, the adjustment and the Jacobian.
    """

    domain: tuple[Boolean, ...]
    definitions: tuple[Definition, ...]
    conditions: tuple[Boolean, ...]
    factors: tuple[Factor, ...]
    product: sympy.Expr

    def expand(self, with_domain: bool = False) -> sympy.Expr:
        """The term as one expression in the columns."""
        known: dict[sympy.Expr, sympy.Expr] = {}
        for definition in self.definitions:
            expr = definition.expr
            # Left to itself, Max spends seconds on trying to order 0 and a long polynomial.
            lazy = isinstance(expr, sympy.Max)
            known[definition.symbol] = (
                sympy.Max(*(part.xreplace(known) for part in expr.args), evaluate=False)
                if lazy
                else expr.xreplace(known)
            )
        applied = {factor.function(factor.argument): factor.expr for factor in self.factors}
        value = self.product.xreplace(applied).xreplace(known)
        tests = [test.xreplace(known) for test in self.conditions + (self.domain if with_domain else ())]
        return sympy.Piecewise((value, sympy.And(*tests)), (0, True)) if tests else value


@dataclass(frozen=True)
class JointFormula:
    """The sum of `components`, a function of `symbols`. All pieces and columns differ in name."""

    symbols: tuple[sympy.Symbol, ...]
    components: tuple[ComponentFormula, ...]

    @property
    def definitions(self) -> tuple[Definition, ...]:
        """The definitions of all components in order. One that several of them share stands once."""
        return tuple(dict.fromkeys(piece for part in self.components for piece in part.definitions))

    @property
    def factors(self) -> tuple[Factor, ...]:
        """The first use of each function."""
        first: dict[sympy.FunctionClass, Factor] = {}
        for factor in (factor for part in self.components for factor in part.factors):
            first.setdefault(factor.function, factor)
        return tuple(first.values())

    @property
    def expr(self) -> sympy.Expr:
        """The density as one expression, valid wherever the columns are within their bounds."""
        differ = len({component.domain for component in self.components}) > 1
        return sympy.Add(*(component.expand(with_domain=differ) for component in self.components))


@dataclass
class Sheet:
    """Where the parts of one component write their definitions, in order.

    Names are ASCII identifiers such as ``y_2``; in a mixture the component's number `label` comes last,
    ``y_2_1``.
    """

    taken: set[str]
    label: int | None = None
    shared: dict[sympy.Expr | Density, str] = field(default_factory=dict)
    definitions: list[Definition] = field(default_factory=list)
    domain: list[Boolean] = field(default_factory=list)

    def name(self, letter: str, number: int | None = None, labelled: bool = True) -> str:
        """A new name. It gets further subscripts 0 until no column or earlier piece has it."""
        name = "_".join(str(part) for part in (letter, number, self.label if labelled else None) if part)
        while name in self.taken:
            name += "_0"
        self.taken.add(name)
        return name

    def define(self, letter: str, number: int | None, expr: sympy.Expr) -> sympy.Symbol:
        """Give `expr` a name, and return its symbol."""
        symbol = sympy.Symbol(self.name(letter, number), real=True)
        self.definitions.append(Definition(symbol, sympy.sympify(expr, strict=True)))
        return symbol

    def share(self, letter: str, number: int | None, expr: sympy.Expr) -> sympy.Symbol:
        """Like `define`, but all components that share an equal expression give it the same name."""
        if expr not in self.shared:
            self.shared[expr] = self.name(letter, number, labelled=False)
        definition = Definition(sympy.Symbol(self.shared[expr], real=True), expr)
        if definition not in self.definitions:
            self.definitions.append(definition)
        return definition.symbol

    def apply(self, density: Density, argument: sympy.Symbol) -> Factor:
        """Name the density of a mapped variable. Equal densities get the same name."""
        if density not in self.shared:
            number = 1 + sum(isinstance(piece, Density) for piece in self.shared)
            self.shared[density] = self.name("g", number, labelled=False)
        return Factor(sympy.Function(self.shared[density]), argument, density)

    def require(self, column: sympy.Expr, lower: float, upper: float) -> None:
        """Restrict a column to an open interval, whose ends may be infinite."""
        self.domain += [test for test in between(column, (lower, upper)) if test not in self.domain]


def between(value: sympy.Expr, ends: Sequence[float]) -> list[Boolean]:
    """The inequalities that put `value` between the finite ones of two ends, less those that always hold."""
    lower, upper = map(to_sympy, ends)
    return [test for test in (value > lower, value < upper) if test is not sympy.true]


def exponential(level: float) -> sympy.Expr:
    """exp(level) as a SymPy number, which cannot overflow."""
    return sympy.exp(sympy.Float(level, 17)) if level else sympy.Integer(1)
