"""Set a rounded form of the rational family: constant, powers, then one exponential."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from symlogdens.forms.terms import Pair, PairPole, Pole, Polynomial, Power
from symlogdens.output.typeset.boxes import (
    CLOSE,
    EMPTY,
    FRACTION,
    OPEN,
    PARENTHESES,
    TIMES,
    Box,
    leading,
    number,
    plain,
    raised,
    signed,
)
from symlogdens.output.typeset.layout import Equation
from symlogdens.output.typeset.measure import width
from symlogdens.output.typeset.rounding import Rounded

# Given a letter, and whether the formula has several of its kind, returns an unused symbol.
Namer = Callable[[str, bool], Box]


def set_rational(rounded: Rounded, x: Box, fresh: Namer) -> tuple[list[Box], list[Equation]]:
    """The pieces of the formula, and the definitions of the standardised variables in it."""
    factors: list[Box] = []
    summands = [signed(rounded.offset)] if rounded.offset else []
    definitions: dict[tuple[Decimal, Decimal], Equation] = {}
    several = len({(t.centre, t.width) for t in rounded.terms if isinstance(t, Pair | PairPole)}) > 1

    def standardised(letter: str, centre: Decimal, scale: Decimal) -> Box:
        if (centre, scale) == (0, 1):
            return x
        if (centre, scale) not in definitions:
            value = _minus(x, centre) if scale == 1 else _over(x, centre, scale)
            definitions[centre, scale] = Equation(fresh(letter, several and letter == "t"), [value])
        return definitions[centre, scale].left

    for term in sorted(rounded.terms, key=lambda term: _rank(term, rounded.ends)):
        match term:
            case Power():
                factors.append(raised(_distance(x, term.root, rounded.ends), number(term.exponent)))
            case Polynomial():
                summands += _polynomial(term, x, lambda centre, scale: standardised("z", centre, scale))
            case Pole():
                base = raised(_grouped(x, term.root), plain(str(term.order)))
                summands.append(_signed_fraction(term.coefficient, base))
            case Pair():
                t = standardised("t", term.centre, term.width)
                factors += [raised(_one_plus_square(t), number(term.exponent))] if term.exponent else []
                summands += [signed(term.angle, Box(r"\arctan @", "atan(@)").format(t))] if term.angle else []
            case PairPole():
                t = standardised("t", term.centre, term.width)
                base = raised(_one_plus_square(t), plain(str(term.order)))
                parts = (term.constant, EMPTY), (term.slope, t)
                summands += [_signed_fraction(top, base, tail) for top, tail in parts if top]
    pieces = [number(rounded.constant), *(TIMES + factor for factor in factors)]
    if summands:
        summands[0] = TIMES + Box(r"\exp", "exp") + OPEN + leading(summands[0])
        summands[-1] += CLOSE
        whole = sum(summands, EMPTY)
        summands = [whole] if width(whole.latex) < 240 else summands
    return pieces + summands, list(definitions.values())


def _rank(term: Any, ends: tuple[Decimal, Decimal]) -> tuple[int, Decimal]:
    if isinstance(term, Power):
        return 0 if term.root in ends else 1, term.root
    if isinstance(term, Pair | PairPole):
        return 4, term.centre
    return (3, term.root) if isinstance(term, Pole) else (2, Decimal(0))


def _minus(x: Box, point: Decimal) -> Box:
    return x + signed(point.copy_negate()) if point else x


def _grouped(x: Box, point: Decimal) -> Box:
    return PARENTHESES.format(_minus(x, point)) if point else x


def _over(x: Box, centre: Decimal, scale: Decimal) -> Box:
    return Box(
        FRACTION.format(_minus(x, centre), number(scale)).latex,
        f"{_grouped(x, centre).text}/{number(scale).text}",
    )


def _distance(x: Box, root: Decimal, ends: tuple[Decimal, Decimal]) -> Box:
    if root <= ends[0]:
        return _grouped(x, root)
    if root >= ends[1]:
        return PARENTHESES.format(number(root) + plain(" - ") + x if root else plain("-") + x)
    return plain("|@|").format(_minus(x, root))


def _one_plus_square(t: Box) -> Box:
    return plain("(1 + @)").format(raised(t, plain("2")))


def _signed_fraction(top: Decimal, bottom: Box, tail: Box = EMPTY) -> Box:
    above = leading(signed(top.copy_abs(), tail))
    return plain(" - " if top < 0 else " + ") + Box(FRACTION.latex, "@/@").format(above, bottom)


def _polynomial(term: Any, x: Box, standardised: Callable[[Decimal, Decimal], Box]) -> list[Box]:
    if term.coefficients == (0, Decimal("-0.5")):
        deviation = number(term.scale)
        deviation = Box(f"({deviation.latex})", deviation.text) if "times" in deviation.latex else deviation
        bottom = plain("2") if term.scale == 1 else Box(r"2 \cdot @^{2}", "(2 * @^2)").format(deviation)
        return [
            plain(" - ")
            + Box(FRACTION.latex, "@/@").format(raised(_grouped(x, term.centre), plain("2")), bottom)
        ]
    z = _grouped(x, term.centre) if len(term.coefficients) == 1 else standardised(term.centre, term.scale)
    powers = [signed(c, raised(z, plain(str(k)))) if c else EMPTY for k, c in enumerate(term.coefficients, 1)]
    return [power for power in powers if power != EMPTY]
