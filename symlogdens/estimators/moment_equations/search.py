"""Choose the degrees and roots from the moments alone, and say how far the result can be trusted."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.density.density import Density
from symlogdens.estimators.moment_equations.entropy import maximise_entropy
from symlogdens.estimators.moment_equations.frames import match_moments
from symlogdens.estimators.moment_equations.recovery import recover
from symlogdens.estimators.moment_equations.solution import solve_system
from symlogdens.estimators.moment_equations.system import System, place_roots
from symlogdens.estimators.moment_equations.terms import to_form
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Power
from symlogdens.moments.determinacy import grows_too_fast
from symlogdens.moments.feasibility import reliable_order
from symlogdens.moments.moments import Moments
from symlogdens.moments.standardised import Standardised, scatter

_ROUNDING = 1e-13
# Above this estimated error, the last resort is tried on up to so many of the moments that were left out.
_ROUGH, _MOST_TAKEN_IN = 0.03, 4
# An exponent at an end below this is a pile, and so few moments are no evidence of one.
_PILED, _FEW = -0.75, 6


def search(moments: Moments, order: int, tolerance: float | None) -> Density:
    """The best density from the numeric moments up to `order`. Its `error` estimates the worst CDF error."""
    given = moments.standardised(order)
    usable = given.up_to(reliable_order(given))
    with np.errstate(all="ignore"):
        density = (
            _recognise(moments, usable) or match_moments(usable, tolerance) or _fall_back(moments, usable)
        )
        is_open = grows_too_fast(usable)
        if density.error > max(_ROUGH, tolerance or 0) and not is_open:
            density = _improve(density, usable)
    notes, details = list(density.notes), dict(density.details)
    if usable.order < order:
        notes.append(f"The moments past order {usable.order} are lost in their rounding, and are not used.")
    if density.order < usable.order and not density.error <= (tolerance or 0):
        notes.append(
            f"No density was found for all {usable.order} moments; this has the first {density.order}."
        )
    if is_open:
        details["error"] = math.inf
        notes.append(
            "The error is unknown: these moments grow too fast to determine the law, as the lognormal's do. "
            "Work with the logarithm of the variable, and transform the density back."
        )
    elif math.isinf(density.error):
        notes.append("The error is unknown: it takes more moments to estimate it.")
    elif tolerance and density.error > tolerance:
        notes.append(
            f"The estimated error, {density.error:.1g}, is above the tolerance; more moments may help."
        )
    if density.form.ends != tuple(map(float, moments.support)):
        notes.append("The density ends at a root of D, on ({:.6g}, {:.6g}).".format(*density.form.ends))
    return replace(density, notes=tuple(notes), details=details)


def _recognise(moments: Moments, usable: Standardised) -> Density | None:
    """A law of the family that has all the moments. It is exact, unless there are too few to show that."""
    if (found := recover(moments, usable)) is None:
        return None
    density, system = found
    spare = system.equations(usable.order) - system.unknowns - usable.is_even * (usable.order % 2)
    # A round mean and variance often fit a law of still fewer parameters by chance.
    is_confirmed = spare > 0 and usable.order > 2
    is_cut = density.form.ends != tuple(map(float, moments.support))
    # A guess may not overrule a declared end, nor pile its mass against an end of its own making.
    if not is_confirmed and is_cut and (_is_piled(density) or any(end.is_finite for end in moments.support)):
        return None
    if is_confirmed:
        error = max(float(scatter(usable.values)[: system.unknowns + 3].max()), _ROUNDING)
    elif usable.order > 2 + usable.is_even:
        error = _distance(density, solve_system(moments, _two_moments(usable)))
    else:
        error = math.inf
    return _label(density, usable.order, error)


def _is_piled(density: Density) -> bool:
    """Whether the density is so steep at an end that its mass there is close to an atom."""
    form = cast(RationalForm, density.form)
    return any(
        isinstance(t, Power) and float(t.root) in form.ends and t.exponent < _PILED for t in form.terms
    )


def _distance(density: Density, other: Density) -> float:
    """The largest difference between two distribution functions, at the percentiles of the first."""
    levels = np.linspace(0.005, 0.995, 100)
    return float(abs(other.cdf(density.ppf(levels)) - levels).max())


def _improve(rough: Density, moments: Standardised) -> Density:
    """The last resort, if it has more of the moments than a rough density, or as many without its pile."""
    is_unfounded = 2 < rough.order <= _FEW and _is_piled(rough)
    for order in range(min(moments.order, rough.order + _MOST_TAKEN_IN), rough.order - is_unfounded, -1):
        if shape := maximise_entropy(moments.up_to(order)):
            density = Density(to_form(shape, moments, moments.support), details=shape.degrees)
            density = _label(density, order, min(1, 2 * _distance(density, rough)), "entropy")
            passed_over = (replace(candidate, chosen=False) for candidate in rough.candidates)
            return replace(density, candidates=(*density.candidates, *passed_over))
    return rough


def _two_moments(moments: Standardised) -> System:
    """The normal, gamma or beta law, for a support with 0, 1 or 2 ends. It has any mean and variance."""
    return place_roots(1, sum(end.is_finite for end in moments.support), moments.support, None)


def _fall_back(moments: Moments, usable: Standardised) -> Density:
    """For moments too extreme for the grid: Pearson's law of four moments, or else that of two."""
    for order in range(min(4, usable.order), 2, -1):
        if found := recover(moments, usable.up_to(order)):
            return _label(found[0], order, math.inf)
    return _label(solve_system(moments, _two_moments(usable)), 2, math.inf)


def _label(density: Density, order: int, error: float, stage: str = "equations") -> Density:
    settings = {**density.details, "stage": stage}
    chosen = Candidate(settings, "misfit to the moments", 0.0, chosen=True)
    details = {**density.details, "order": order, "error": error}
    return replace(density, candidates=(chosen,), notes=(), details=details)
