"""Decide from its terms, without quadrature, whether a density of the rational family has finite mass."""

import math
from collections.abc import Sequence
from typing import Any

from symlogdens.forms.form import Number
from symlogdens.forms.terms import Pair, Pole, Polynomial, Power, Term

# Exponents that are not rational carry rounding errors; this close to -1 they count as -1.
_MARGIN = 1e-12


def find_divergence(terms: Sequence[Term], support: tuple[Number, Number]) -> str | None:
    """Say where and how the integral diverges, or return None if it is finite."""
    lower, upper = map(float, support)
    reasons = [_at_infinity(terms, side) for side, end in ((-1, lower), (1, upper)) if math.isinf(end)]
    for root in sorted({float(term.root) for term in terms if isinstance(term, Power | Pole)}):
        if lower <= root <= upper:
            sides = [side for side, end in ((-1, lower), (1, upper)) if root != end]
            reasons += [_at_root(terms, root, side) for side in sides]
    return next(filter(None, reasons), None)


def _at_infinity(terms: Sequence[Term], side: int) -> str | None:
    where = "+∞" if side > 0 else "-∞"
    powers = [
        (degree, coefficient * side**degree)
        for term in terms
        if isinstance(term, Polynomial)
        for degree, coefficient in enumerate(term.coefficients, start=1)
    ]
    if sign := _leading_sign(powers):
        return f"it grows without bound toward {where}" if sign > 0 else None
    exponent = sum(term.exponent for term in terms if isinstance(term, Power))
    exponent += sum(2 * term.exponent for term in terms if isinstance(term, Pair))
    if float(exponent + 1) > -_MARGIN:
        return f"it behaves like |x|^{float(exponent):.4g} toward {where}"
    return None


def _at_root(terms: Sequence[Term], root: float, side: int) -> str | None:
    here = [term for term in terms if isinstance(term, Power | Pole) and float(term.root) == root]
    poles = [(term.order, term.coefficient * side**term.order) for term in here if isinstance(term, Pole)]
    if sign := _leading_sign(poles):
        return f"it grows faster than any power at {root:.6g}" if sign > 0 else None
    exponent = sum(term.exponent for term in here if isinstance(term, Power))
    if float(exponent + 1) < _MARGIN:
        return f"it has a pole of exponent {float(exponent):.4g} at {root:.6g}"
    return None


def _leading_sign(powers: list[tuple[int, Any]]) -> int:
    """The sign of the non-zero coefficient of highest degree; 0 if there is none."""
    present = [power for power in powers if power[1]]
    if not present:
        return 0
    return 1 if max(present, key=lambda power: power[0])[1] > 0 else -1
