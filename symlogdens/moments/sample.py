"""Sample moments, from the power sums of a summary."""

from typing import Any

import sympy

from symlogdens.data.summarize import summarize
from symlogdens.errors import SymlogdensError
from symlogdens.moments.given import Given, list_entries
from symlogdens.moments.rounding import Entry
from symlogdens.moments.standardised import centre_moments, to_rational

# The relative error of a power sum taken in floats.
_SUMMING_ERROR = sympy.Rational(1, 2**50)


def sample_moments(data: Any, options: dict[str, Any]) -> Given:
    """The mean and the central moments of one column."""
    summary = summarize(data, **options)
    if summary.dim != 1:
        raise SymlogdensError(f"The data have the columns {summary.columns}; choose one with columns=.")
    order = summary.order
    raw = [sympy.S.One, *(sympy.Rational(summary.moment((k,))) for k in range(1, max(order, 1) + 1))]
    _, row = centre_moments(raw, bits=0)
    entries = [Entry(value, abs(value) * _SUMMING_ERROR) for value in map(to_rational, row[2:])]
    return list_entries([Entry(raw[1], sympy.S.Zero), *entries], order)
