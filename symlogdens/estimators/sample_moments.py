"""The log-density paper's estimator for one column: DLDA on sample moments, with degrees by SSD."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symlogdens.candidates import Candidate
from symlogdens.data.column import ColumnSummary
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.dlda import dlda
from symlogdens.estimators.scores import column_ssd
from symlogdens.exact import Declared
from symlogdens.moments.moments import Moments

_HIGHEST_NU = 8
# Roots of D at the extreme values themselves are often not integrable.
_MARGIN_WITH_ROOTS = 0.5
# Remark 3: higher degrees must lower the SSD "significantly", which is taken to mean by a tenth.
_SIGNIFICANT = 1.1


def moments_needed(nu: int, delta: int) -> int:
    """The highest order that the equations of these degrees can ask for, with both ends finite."""
    return max(2 * nu + delta, nu + 2 * delta - 1) + 2


def fit_sample_moments(
    moments: Moments,
    column: ColumnSummary,
    support: Declared = (None, None),
    nu: int | None = None,
    delta: int | None = None,
    roots: Sequence[Any] | None = None,
    boundary: str | None = None,
    margin: float | None = None,
) -> Density:
    """Fit the degrees that are given, and choose the others by SSD.

    An end that is not declared lies `margin` standard deviations beyond the sample: by default 0 for
    δ = 0 and 0.5 otherwise.
    """
    if margin is not None and not 0 <= margin < math.inf:
        raise SymlogdensError(f"The margin is {margin!r}; give a number of standard deviations from 0 up.")
    if (distinct := column.bins().weight.size) < 3:
        raise SymlogdensError(
            f"The data has only {distinct} distinct value{'s' * (distinct > 1)}, so it has no density; "
            "report the frequencies, or give more data."
        )
    deviation = math.sqrt(moments[2] - moments[1] ** 2)

    def solve(nu: int, delta: int) -> Density:
        room = deviation * ((_MARGIN_WITH_ROOTS if delta else 0) if margin is None else margin)
        lower = column.minimum - room if support[0] is None else support[0]
        upper = column.maximum + room if support[1] is None else support[1]
        ends = tuple(Fraction(end) if math.isfinite(end) else end for end in (lower, upper))
        return dlda(moments.with_support(ends), nu, delta, roots, boundary or "exact")

    if nu is not None and delta is not None:
        return solve(nu, delta)
    deltas = [delta] if delta is not None else [len(roots)] if roots else [0, 2]
    nus = range(_HIGHEST_NU + 1) if nu is None else [nu]
    tried, fitted = {}, {}
    for degrees in [(n, d) for d in deltas for n in nus]:
        settings: dict[str, Any] = {"nu": degrees[0], "delta": degrees[1]}
        try:
            density = solve(*degrees)
            if density.form.breaks and not roots:
                raise SymlogdensError("D has a root inside the support, which gives a zero or a spike.")
            if density.form.ends[0] > column.minimum or density.form.ends[1] < column.maximum:
                raise SymlogdensError("The density is integrable only on a part of the sample's range.")
            score = column_ssd(density, column)
            tried[degrees], fitted[degrees] = Candidate(settings, "SSD", score), (score, density)
        except SymlogdensError as refusal:
            tried[degrees] = Candidate(settings, "SSD", reason=str(refusal))
    if not fitted:
        raise SymlogdensError(
            f"No degrees give a density. The first were refused: {next(iter(tried.values())).reason}"
        )
    least = min(score for score, _ in fitted.values())
    good = [degrees for degrees, (score, _) in fitted.items() if score <= _SIGNIFICANT * least]
    best = min(good, key=lambda degrees: (sum(degrees), fitted[degrees][0]))
    tried[best] = replace(tried[best], chosen=True)
    return replace(fitted[best][1], candidates=tuple(tried.values()))
