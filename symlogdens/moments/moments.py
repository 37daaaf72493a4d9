"""The moments of one variable: where they come from, and their algebra."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact, to_support
from symlogdens.limits import MAX_MOMENT_ORDER, whole_number
from symlogdens.moments import rules, supports
from symlogdens.moments.feasibility import examine
from symlogdens.moments.given import Given, read_given, read_parameter, read_parameters
from symlogdens.moments.rounding import floats, rationalise
from symlogdens.moments.standardised import Standardised, standardise

# A list is checked this far when it is given, and further when more of it is used.
_CHECKED_AT_ONCE = 40


class Moments:
    """The raw moments of a variable, computed on demand and kept, with its support.

    ``m[k]`` is E[X^k]. Arithmetic treats every operand as independent of the others, so ``m + m`` is the
    sum of two copies and ``2 * m`` is one copy doubled. `count` is how many moments were given (infinite
    for an endless sequence), and `available` says how many of them exist. `is_rounded` tells that they
    carry only so many digits.

    >>> uniform = Moments.from_raw(lambda k: sympy.Rational(1, k + 1), support=(0, 1))
    >>> m = 2 * (uniform + uniform) - 2
    >>> m[2], m.support
    (2/3, (-2, 2))
    """

    __array_ufunc__ = None
    __iter__ = None

    def __init__(
        self, rule: rules.Rule, support: supports.Support, count: float = math.inf, is_rounded: bool = False
    ) -> None:
        self._rule, self.support, self.count, self.is_rounded = rule, support, count, is_rounded
        self._known: dict[int, list[sympy.Expr]] = {}

    @classmethod
    def from_raw(cls, values: Any, support: Any = None) -> "Moments":
        """From E[X], E[X²], ..., or a function of the order that is infinite where none exists.

        Decimals, as text or floats, carry only the digits they show; write exact ones as fractions.
        """
        return cls._from_given(rules.by_order, values, support)

    @classmethod
    def from_central(cls, values: Any, support: Any = None) -> "Moments":
        """From the mean and then the central moments of orders 2, 3, ..."""
        return cls._from_given(lambda given: rules.by_order(rules.from_central(given)), values, support)

    @classmethod
    def from_cumulants(cls, values: Any, support: Any = None) -> "Moments":
        """From the cumulants of orders 1, 2, ..."""
        return cls._from_given(rules.from_cumulants, values, support)

    @classmethod
    def _from_given(
        cls, convert: Callable[[rules.Lookup], rules.Rule], values: Any, support: Any
    ) -> "Moments":
        def build(given: Given) -> Moments:
            return cls(convert(given.lookup), _read_support(support), given.length, given.is_rounded)

        values = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else values
        moments = build(read_given(values))
        if isinstance(values, list) and (fault := moments._find_fault()):
            starts_with_one = len(values) > 1 and rationalise(to_exact(values[0])) == 1
            if starts_with_one and not build(read_given(values[1:]))._find_fault():
                fault += " If the leading 1 is the moment of order 0, leave it out: lists start at order 1."
            raise SymlogdensError(fault)
        return moments

    def _find_fault(self) -> str | None:
        """Why no law has these moments. A discrete law passes: it may still enter a sum or a product."""
        order = self.available(_CHECKED_AT_ONCE)
        if self.free_symbols(order):
            return None
        verdict = examine(self.standardised(order))
        return None if verdict.is_discrete else verdict.fault

    @classmethod
    def from_mgf(cls, expr: sympy.Expr, t: sympy.Symbol, support: Any = None) -> "Moments":
        """From the moment generating function E[exp(tX)], a SymPy expression in `t`.

        >>> t = sympy.Symbol("t")
        >>> Moments.from_mgf((sympy.exp(t) - 1) / t, t)[4]
        1/5
        """
        from symlogdens.moments.generating import mgf_moments

        return cls(rules.by_order(mgf_moments(_read_formula(expr, t), t)), _read_support(support))

    @classmethod
    def from_pdf(cls, expr: sympy.Expr, x: sympy.Symbol, support: Any = None) -> "Moments":
        """From a density, a SymPy expression in `x`, whose constant factor does not matter."""
        from symlogdens.moments.integrals import pdf_moments

        ends = _read_support(support)
        rule, is_rounded = pdf_moments(_read_formula(expr, x), x, ends)
        return cls(rule, ends, is_rounded=is_rounded)

    @classmethod
    def from_distribution(cls, variable: sympy.Expr) -> "Moments":
        """From a continuous `sympy.stats` variable, or sums, products and powers of distinct ones."""
        from symlogdens.moments.variables import variable_moments

        return variable_moments(variable, cls.from_pdf)

    @classmethod
    def from_sample(cls, data: Any, support: Any = None, **options: Any) -> "Moments":
        """The sample moments of one column: any source of `summarize`, with its options, or a Summary."""
        from symlogdens.moments.sample import sample_moments

        given = sample_moments(data, options)
        return cls(
            rules.by_order(rules.from_central(given.lookup)), _read_support(support), given.length, True
        )

    @classmethod
    def mixture(cls, components: Sequence["Moments"], weights: Any = None) -> "Moments":
        """The law that is each component with the probability of its weight. Weights are relative."""
        if not isinstance(components, Sequence) or {type(part) for part in components} != {cls}:
            raise SymlogdensError("The components of a mixture must be a list of Moments.")
        shares = read_parameters(1 if weights is None else weights, "weights", len(components), least=0)
        if (total := sum(shares)) == 0:
            raise SymlogdensError("The weights are all 0; give at least one positive weight.")
        kept = [(share / total, part) for share, part in zip(shares, components, strict=True) if share]
        parts = [part for _, part in kept]
        moment = rules.combine(
            lambda *values: sum(share * value for (share, _), value in zip(kept, values, strict=True)),
            *(part._moment for part in parts),
        )
        return _derive(rules.by_order(moment), supports.span([e for p in parts for e in p.support]), *parts)

    @classmethod
    def quadratic_form(cls, weights: Any, dof: Any = 1, noncentrality: Any = 0) -> "Moments":
        """Σ wᵢ χ²(dofᵢ, noncentralityᵢ) of independent terms; a noncentrality is a sum of squared means.

        >>> Moments.quadratic_form([0.6, 0.3, 0.1])[2]
        48/25
        """
        scales = read_parameters(weights, "weights")
        freedoms = read_parameters(dof, "dof", len(scales), least=0)
        shifts = read_parameters(noncentrality, "noncentrality", len(scales), least=0)
        if 0 in freedoms or not any(scales):
            raise SymlogdensError("A quadratic form needs positive dof and a weight that is not 0.")
        support = supports.span([end for w in scales for end in supports.multiply((w, w), _HALF_LINE)])
        working = [w if w.free_symbols or w.is_Rational else w.evalf(rules.WORKING_DIGITS) for w in scales]
        cumulants = rules.quadratic_cumulants(list(zip(working, freedoms, shifts, strict=True)))
        return cls(rules.from_cumulants(cumulants), support)

    @classmethod
    def quadratic_ratio(cls, weights: Any) -> "Moments":
        """Σ wᵢ Zᵢ² / Σ Zᵢ² for standard normal Zᵢ, such as Durbin and Watson's statistic.

        The ratio is independent of its denominator, so its moments are ratios of moments.
        """
        scales = read_parameters(weights, "weights")
        if len(set(scales)) == 1:
            raise SymlogdensError(f"The ratio is the constant {scales[0]}; give weights that differ.")
        top, bottom = cls.quadratic_form(scales), cls.quadratic_form([1], len(scales))
        moment = rules.combine(lambda above, below: above / below, top._moment, bottom._moment)
        return cls(rules.by_order(moment), supports.span(scales))

    def with_support(self, support: Any) -> "Moments":
        """The same moments on another support."""
        return _derive(rules.by_order(self._moment), _read_support(support), self)

    def sum_of_copies(self, n: Any) -> "Moments":
        """The sum of `n` independent copies; `n` may be a symbol."""
        copies = read_parameter(n, "n")
        if copies.is_number and not (copies.is_Integer and copies > 0):
            raise SymlogdensError(f"n is {n!r}; give a whole number of copies from 1 up, or a symbol.")
        cumulant = rules.combine(lambda value: copies * value, rules.cumulants_of(self._moment))
        lower, upper = (end if end.is_infinite else copies * end for end in self.support)
        return _derive(rules.from_cumulants(cumulant), (lower, upper), self)

    def __add__(self, other: Any) -> "Moments":
        other = _lift(other)
        moment = rules.sum_of(self._moment, other._moment)
        return _derive(rules.by_order(moment), supports.add(self.support, other.support), self, other)

    def __mul__(self, other: Any) -> "Moments":
        other = _lift(other)
        if other.support == (0, 0):
            raise SymlogdensError("A variable times 0 is a constant, with no density; use another factor.")
        moment = rules.combine(sympy.Mul, self._moment, other._moment)
        return _derive(rules.by_order(moment), supports.multiply(self.support, other.support), self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Moments":
        return self * -1

    def __sub__(self, other: Any) -> "Moments":
        return self + -_lift(other)

    def __rsub__(self, other: Any) -> "Moments":
        return -self + other

    def __truediv__(self, other: Any) -> "Moments":
        if isinstance(other, Moments) or not (divisor := read_parameter(other, "The divisor")):
            raise SymlogdensError("Divide by a number other than 0, or multiply by the moments of 1/Y.")
        return self * (1 / divisor)

    def __pow__(self, exponent: int) -> "Moments":
        power = whole_number(exponent, "The exponent", 1, MAX_MOMENT_ORDER)
        rule = rules.by_order(lambda k, twin: self._moment(k * power, twin))
        count = self.count if math.isinf(self.count) else self.count // power
        return Moments(rule, supports.power(self.support, power), count, self.is_rounded)

    def __getitem__(self, order: int) -> sympy.Expr:
        value = self.raw(whole_number(order, "The order", 0, MAX_MOMENT_ORDER))[-1]
        return value.evalf(17) if value.is_number and (self.is_rounded or floats(value)) else value

    def available(self, up_to: int = MAX_MOMENT_ORDER) -> int:
        """How many of the moments of orders 1 to `up_to` are given and exist."""
        self._moment(up_to, 0)
        return min(up_to, len(self._known[0]) - 1)

    def raw(self, order: int, twin: int = 0) -> list[sympy.Expr]:
        """The moments of orders 0 to `order`, with all the digits that are held."""
        if self._moment(order, twin) is None:
            known = len(self._known[twin]) - 1
            cause = f"only {known} are given" if known == self.count else f"only {known} exist"
            raise SymlogdensError(f"Moments up to order {order} are needed, but {cause}.")
        return self._known[twin][: order + 1]

    def free_symbols(self, order: int) -> set[sympy.Symbol]:
        """The parameters in the support and in the moments up to `order`."""
        return sympy.Tuple(*self.support, *self.raw(order)).free_symbols

    def standardised(self, order: int) -> Standardised:
        """The moments up to `order` of the standardised variable, in high precision."""
        return standardise(lambda twin: self.raw(order, twin), self.support, self.is_rounded)

    def _moment(self, order: int, twin: int) -> sympy.Expr | None:
        twin = twin if self.is_rounded else 0
        known = self._known.setdefault(twin, [sympy.S.One])
        while len(known) <= min(order, self.count):
            if (value := self._rule(known, twin)) is None:
                break
            known.append(rules.tidy(value))
        return known[order] if order < len(known) else None

    def __repr__(self) -> str:
        values = [self[k] for k in range(1, self.available(4) + 1)]
        shown = [str(v.evalf(6) if v.is_number and len(str(v)) > 16 else v) for v in values]
        more = ["..."] * (len(values) == 4 and self.count > 4)
        count = f", count={self.count}" * math.isfinite(self.count)
        return f"Moments([{', '.join(shown + more)}], support={self.support}{count})"


_HALF_LINE = (sympy.S.Zero, sympy.oo)


def _derive(rule: rules.Rule, support: supports.Support, *parts: Moments) -> Moments:
    return Moments(rule, support, min(part.count for part in parts), any(part.is_rounded for part in parts))


def _lift(operand: Any) -> Moments:
    """A number as the variable that always takes that value."""
    if isinstance(operand, Moments):
        return operand
    value = read_parameter(operand, "The operand")
    return Moments(rules.by_order(lambda k, _: value**k), (value, value))


def _read_support(support: Any) -> supports.Support:
    lower, upper = to_support(support)
    return rationalise(lower), rationalise(upper)


def _read_formula(formula: Any, variable: Any) -> sympy.Expr:
    if isinstance(formula, str) or not isinstance(variable, sympy.Symbol):
        raise SymlogdensError(
            "Give a SymPy expression, not text, and then the SymPy symbol it is written in."
        )
    return rationalise(to_exact(formula))
