"""The log-density paper's algorithm: raise ν until the density is close enough to a known one."""

from dataclasses import replace
from typing import Any

from symlogdens.candidates import Candidate
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.dlda import dlda
from symlogdens.estimators.moment_equations.system import place_roots
from symlogdens.estimators.scores import isd
from symlogdens.limits import MAX_DEGREE
from symlogdens.moments.moments import Moments


def approach_target(
    moments: Moments, target: Any, delta: int, tolerance: float, max_order: int, **options: Any
) -> Density:
    """The first ν whose ISD from `target` meets the tolerance, or the best within `max_order` moments."""
    tried: list[Candidate] = []
    best: tuple[float, int, Density] | None = None
    for nu in range(MAX_DEGREE + 1):
        needed = place_roots(nu, delta, moments.support, None).order
        if nu and (needed > max_order or moments.available(needed) < needed):
            break
        settings: dict[str, Any] = {"nu": nu, "delta": delta}
        try:
            density = dlda(moments, nu, delta, **options)
        except SymlogdensError as refusal:
            tried.append(Candidate(settings, "ISD", reason=str(refusal)))
            continue
        if density.form.breaks and not options.get("roots"):
            tried.append(Candidate(settings, "ISD", reason="D has a root inside the support."))
            continue
        score = isd(density, target)
        tried.append(Candidate(settings, "ISD", score))
        if best is None or score < best[0]:
            best = score, nu, density
        if score <= tolerance:
            break
    if best is None:
        raise SymlogdensError(f"No nu gives a density with delta={delta}. The last: {tried[-1].reason}")
    score, nu, density = best
    tried[nu] = replace(tried[nu], chosen=True)
    missed = f"The least ISD, {score:.2g}, is above the tolerance; try another delta, or more moments."
    notes = density.notes + (missed,) * (score > tolerance)
    return replace(density, candidates=tuple(tried), notes=notes, details={**density.details, "isd": score})
