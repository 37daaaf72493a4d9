"""The equations that state a density of one variable."""

import re
from collections import Counter
from decimal import Decimal

import numpy as np
import sympy

from symlogdens.density.density import Density
from symlogdens.forms.form import to_sympy
from symlogdens.forms.rational import RationalForm
from symlogdens.limits import whole_number
from symlogdens.output.typeset.boxes import Box, number, plain, subscripted
from symlogdens.output.typeset.decimals import MOST_DIGITS, round_within, to_decimal
from symlogdens.output.typeset.expressions import Setter
from symlogdens.output.typeset.layout import Equation, name_legend, with_range
from symlogdens.output.typeset.rational import Namer, set_rational
from symlogdens.output.typeset.rounding import TAIL_ERROR, TAIL_LEVELS, round_density, round_ends
from symlogdens.output.typeset.sensitivity import round_numbers, roundable

# The default L1 distance between a printed formula and the density.
TOLERANCE = 1e-3


def check_digits(digits: int | None) -> None:
    """Refuse a number of digits that cannot be printed."""
    if digits is not None:
        whole_number(digits, "digits", 1, MOST_DIGITS)


def make_namer(taken: set[str], always_number: bool = False) -> Namer:
    """A source of symbols that avoids the `taken` letters."""
    counts: Counter[str] = Counter()

    def fresh(letter: str, several: bool) -> Box:
        letter = next(free for free in {"t": "trqh", "z": "zwvk"}[letter] if free not in taken)
        counts[letter] += 1
        return subscripted(letter, counts[letter]) if several or always_number else plain(letter)

    return fresh


def density_equations(density: Density, digits: int | None) -> list[Equation]:
    """The formula with its support, its definitions and atoms, and what its variable stands for."""
    check_digits(digits)
    letter = density.name if re.fullmatch("[a-ce-zA-Z]", density.name) and density.name not in "ef" else "x"
    x = plain(letter)
    equations = formula_equations(density, plain("f"), x, make_namer({letter}), digits, TOLERANCE)
    for value, mass in density.point_masses:
        share = round_within(
            to_decimal(mass), min(mass, density.continuous_mass) * TOLERANCE / 10, digits or 1
        )
        equations.append(
            Equation(
                plain("P(@ = @)").format(plain(letter.upper()), number(to_decimal(value))), [number(share)]
            )
        )
    return equations if density.name == letter else [*equations, name_legend(x, density.name)]


def formula_equations(
    density: Density, function: Box, x: Box, fresh: Namer, digits: int | None, tolerance: float
) -> list[Equation]:
    """``function(x) = formula, support``, and the definitions that it uses."""
    form = density.form
    definitions: list[Equation] = []
    if form.free_symbols or (digits is None and _is_short_and_exact(density)):
        setter = Setter({density.symbol: x}, {})
        pieces, (lower, upper) = (
            setter.product(density.expr, density.symbol),
            (setter.whole(to_sympy(end)) for end in form.support),
        )
    elif isinstance(form, RationalForm):
        rounded = round_density(density, digits, tolerance)
        (pieces, definitions), (lower, upper) = set_rational(rounded, x, fresh), map(number, rounded.ends)
    else:
        decimals, ends = _round_expression(density, digits, tolerance)
        pieces, (lower, upper) = (
            Setter({density.symbol: x}, decimals).product(density.expr, density.symbol),
            map(number, ends),
        )
    return [Equation(plain("@(@)").format(function, x), with_range(pieces, x, lower, upper)), *definitions]


def _is_short_and_exact(density: Density) -> bool:
    form = density.form
    numbers = [*form.support, *(n for term in getattr(form, "terms", ()) for n in term.numbers())]
    if roundable([to_sympy(n) for n in numbers]) or not isinstance(form, RationalForm):
        return False
    return not roundable([density.expr])


def _round_expression(
    density: Density, digits: int | None, tolerance: float
) -> tuple[dict[sympy.Expr, Decimal], list[Decimal]]:
    law, tails = density.law, 2 * TAIL_LEVELS.size
    levels = np.append(TAIL_LEVELS, (np.arange(250) + 0.5) / 500)
    x = np.column_stack([law.quantile(levels, 1), law.quantile(levels, -1)]).ravel()
    decimals = round_numbers(
        [(sympy.Dummy(), density.expr)],
        {density.symbol: x},
        {},
        digits,
        lambda errors: errors[tails:].mean() <= 0.8 * tolerance and errors[:tails].max() <= TAIL_ERROR / 2,
    )
    # An end that also stands in the formula is printed alike in both places.
    ends = list(round_ends(law))
    for index, end in enumerate(law.form.ends):
        for same in [size for size in decimals if float(size) == abs(end)]:
            decimals[same] = max(
                decimals[same], ends[index].copy_abs(), key=lambda d: len(d.as_tuple().digits)
            )
            ends[index] = decimals[same].copy_sign(ends[index])
    return decimals, ends
