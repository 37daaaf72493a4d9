"""The log-density paper's approximant, with its degrees given."""

from collections.abc import Sequence
from typing import Any

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.moment_equations.solution import solve_system
from symlogdens.estimators.moment_equations.system import place_roots
from symlogdens.limits import MAX_DEGREE, whole_number
from symlogdens.moments.given import read_parameter
from symlogdens.moments.moments import Moments


def dlda(
    moments: Moments, nu: int, delta: int, roots: Sequence[Any] | None = None, boundary: str = "exact"
) -> Density:
    """The density with f'/f = N/D, of degrees `nu` and `delta`, that solves the moment equations.

    `roots` are fixed roots of D: by default the finite ends of the support, as far as `delta` allows.
    ``boundary="drop"`` leaves out the boundary term at an end that is not a root, as the paper does.
    Degrees higher than the law needs are lowered; the result's `nu` and `delta` are those used.

    >>> dlda(Moments.from_raw([3, 12], support=(0, None)), nu=1, delta=1).expr
    x**2*exp(-x)/2
    """
    check_moments(moments)
    nu, delta = whole_number(nu, "nu", 0, MAX_DEGREE), whole_number(delta, "delta", 0, MAX_DEGREE)
    if boundary not in ("exact", "drop"):
        raise SymlogdensError(f"boundary is {boundary!r}; give 'exact' or 'drop'.")
    if roots is not None:
        if isinstance(roots, str) or not hasattr(roots, "__len__") or len(roots) > delta:
            raise SymlogdensError(f"roots is {roots!r}; give a list of at most delta={delta} numbers.")
        roots = [read_parameter(root, "A root") for root in roots]
    system = place_roots(nu, delta, moments.support, roots, exact=boundary == "exact")
    if (available := moments.available(system.order)) < system.order:
        raise SymlogdensError(
            f"nu={nu} and delta={delta} need {system.order} moments, but only {available} "
            f"{'are given' if available == moments.count else 'exist'}; lower the degrees or give more."
        )
    return solve_system(moments, system)


def plda(moments: Moments, degree: int, boundary: str = "exact") -> Density:
    """The density whose f'/f is a polynomial of this degree: `dlda` with δ = 0.

    >>> plda(Moments.from_raw([0, 1]), 1).expr
    sqrt(2)*exp(-x**2/2)/(2*sqrt(pi))
    """
    return dlda(moments, degree, 0, boundary=boundary)


def check_moments(moments: Any) -> None:
    """Refuse anything but Moments."""
    if not isinstance(moments, Moments):
        raise SymlogdensError(
            f"The moments are a {type(moments).__name__}; make them with Moments.from_raw, "
            "or use fit for data."
        )
