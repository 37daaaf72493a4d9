"""Round a form of the rational family so that the printed numbers are themselves a density."""

import decimal
import math
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import sympy

from symlogdens.density.continuous import Continuous
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, PairPole, Pole, Polynomial, Power, Term
from symlogdens.output.typeset.decimals import CONTEXT, MOST_DIGITS, round_digits, round_within, to_decimal

TAIL_LEVELS = np.array([1e-4, 3e-4, 1e-3, 1e-2, 0.1])
TAIL_ERROR = 0.009
_LARGEST_LOGARITHM = 600
# The engine knows the normaliser to this many digits.
_CONSTANT_DIGITS = 13
_HALF = Decimal("-0.5")


class Rounded(NamedTuple):
    """``constant · exp(offset + terms)`` on `ends`. Every number is a Decimal."""

    constant: Decimal
    offset: Decimal
    terms: list[Any]
    ends: tuple[Decimal, Decimal]


def round_ends(law: Continuous, least: int = 1) -> tuple[Decimal, Decimal]:
    """The shortest ends that leave the probabilities of the farthest checked tails as they are."""
    lower, upper = (
        round_within(
            to_decimal(end),
            2e-3 * float(TAIL_LEVELS[0] / max(law.pdf(x), 1e-300)) if x != float(end) else math.ulp(x) / 4,
            least,
        )
        for end, side in zip(law.form.support, (1, -1), strict=True)
        for x in [law.quantile(TAIL_LEVELS[0], side)]
    )
    return lower, upper


def round_density(density: Density, digits: int | None, tolerance: float) -> Rounded:
    """Round to `digits`, or to the fewest that keep the L1 distance within `tolerance`, and the tails."""
    law, share = density.law, to_decimal(density.continuous_mass)
    assert isinstance(law.form, RationalForm)
    with decimal.localcontext(CONTEXT):
        shortest, found = round_ends(law), []
        terms = [term.convert(to_decimal) for term in law.form.terms]
        for frame in _frames(law, terms, shortest):
            for count in [digits] if digits else range(2, MOST_DIGITS + 1):
                # Under a high power an end moves the bulk too, so it may have to tighten with the rest.
                ends = round_ends(law, count) if count > 5 else shortest
                rounded = [_round_term(term, count, law, ends, frame) for term in terms]
                try:
                    trial = Continuous(_to_form(rounded, ends, law.form))
                except SymlogdensError:
                    continue
                constant, offset, excess = _round_constant(trial, share, count, tolerance / 5)
                distance, tails = _errors(law, trial, excess)
                if digits or (distance <= 0.9 * tolerance and tails <= TAIL_ERROR):
                    found.append((distance if digits else count, Rounded(constant, offset, rounded, ends)))
                    break
    if not found:
        remedy = "ask for more digits" if digits else "choose lower degrees"
        raise SymlogdensError(
            f"Rounded to {digits or MOST_DIGITS} digits the formula is not this density; {remedy}."
        )
    return min(found, key=lambda option: option[0])[1]


def _round_constant(
    trial: Continuous, share: Decimal, digits: int, tolerance: float
) -> tuple[Decimal, Decimal, float]:
    """The constant, the part of its logarithm that is too large for one, and the mass that they give."""
    assert isinstance(trial.form, RationalForm)
    logarithm = -to_decimal(trial.table.log_mass) - to_decimal(trial.form.log_shift)
    offset = logarithm.to_integral_value() if abs(logarithm) > _LARGEST_LOGARITHM else Decimal(0)
    exact = share * (logarithm - offset).exp(decimal.Context(prec=MOST_DIGITS))
    constant = round_within(exact, exact * Decimal(tolerance), min(digits, _CONSTANT_DIGITS))
    return constant, offset, float(constant / exact)


def _frames(
    law: Continuous, terms: list[Term], ends: tuple[Decimal, Decimal]
) -> list[tuple[Decimal, Decimal] | None]:
    """The centres and scales for printing the polynomial, the preferred first; None for a normal's."""
    first, middle, third = law.quantile(np.array([0.16, 0.5, 0.84]), 1)
    spread = max(third - first, math.ulp(middle)) / 2
    plain, near = (Decimal(0), Decimal(1)), abs(middle) < 20 * spread
    centre = Decimal(0) if abs(middle) < spread / 4 else round_within(to_decimal(middle), spread / 4)
    standard = centre, round_digits(to_decimal(spread), 1)
    match [term for term in terms if isinstance(term, Polynomial)]:
        case []:
            return [plain]
        case [Polynomial(coefficients=(_,))]:
            origin = next((end for end in ends if abs(float(end) - middle) < 20 * spread), centre)
            return [plain if near else (origin, Decimal(1))]
        case [Polynomial(coefficients=(linear, square))] if square < 0 and linear**2 < -400 * square:
            return [None]
    return [plain, standard] if near and 0.03 < spread < 30 else [standard]


def _round_term(term: Any, digits: int, law: Continuous, ends: tuple[Decimal, Decimal], frame: Any) -> Term:
    if isinstance(term, Polynomial):
        return _round_polynomial(term, digits, frame)
    rounded = term.convert(lambda value: round_digits(value, digits))
    if isinstance(term, Pair | PairPole):
        return replace(rounded, centre=_round_position(term.centre, digits, term.width, law))
    assert isinstance(term, Power | Pole)
    gaps = [abs(term.root - end) for end in ends if end.is_finite()]
    root = round_digits(
        term.root,
        digits,
        min([to_decimal(law.form.scale), *gaps]) if law.lower < term.root < law.upper else min(gaps),
    )
    return replace(rounded, root=dict(zip(law.form.ends, ends, strict=True)).get(float(term.root), root))


def _round_position(value: Decimal, digits: int, width: Decimal, law: Continuous) -> Decimal:
    """Round the centre of a feature to `digits` digits of its width, or of its distance from the mass."""
    reach = max(width, abs(value - to_decimal(law.form.centre)) - 10 * to_decimal(law.form.scale))
    return value.quantize(Decimal((0, (1,), reach.adjusted() - digits + 1)))


def _round_polynomial(term: Any, digits: int, frame: tuple[Decimal, Decimal] | None) -> Polynomial:
    if frame is None:
        linear, square = term.coefficients
        deviation = term.scale / (-2 * square).sqrt()
        mean = term.centre - term.scale * linear / (2 * square)
        mean = mean.quantize(Decimal((0, (1,), deviation.adjusted() - digits + 1)))
        return Polynomial((0, _HALF), mean, round_digits(deviation, digits))
    inner = np.polynomial.Polynomial(np.array([frame[0] - term.centre, frame[1]]) / term.scale)
    moved = np.polynomial.polynomial.polyval(inner, np.array([Decimal(0), *term.coefficients]))
    return Polynomial(tuple(round_digits(c, digits) for c in moved.coef[1:]), *frame)


def _to_form(terms: list[Term], ends: tuple[Decimal, Decimal], like: RationalForm) -> RationalForm:
    def convert(value: Any) -> Any:
        return sympy.Rational(*Decimal(value).as_integer_ratio()) if math.isfinite(value) else float(value)

    support = convert(ends[0]), convert(ends[1])
    return RationalForm(tuple(term.convert(convert) for term in terms), support, like.centre, like.scale)


def _errors(law: Continuous, trial: Continuous, excess: float) -> tuple[float, float]:
    """The L1 distance of `excess` times the trial from the law, and the worst relative error of its tails."""
    levels = (np.arange(2000) + 0.5) / 2000
    x = law.quantile(levels, 1)
    with np.errstate(all="ignore"):
        ratio = excess * np.exp(trial.logpdf(x) - law.logpdf(x))
    distance = 2 * np.fmax(1 - ratio, 0).mean() + excess - 1
    tails = [0.0]
    for side in (1, -1):
        x = law.quantile(TAIL_LEVELS, side)
        true = law.mass(x, side)
        tails += list(abs(excess * trial.mass(x, side)[true > 0] / true[true > 0] - 1))
    return float(distance), float(max(tails))
