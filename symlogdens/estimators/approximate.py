"""A density from moments, with its degrees chosen."""

import math
import numbers
from dataclasses import replace
from typing import Any

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.dlda import check_moments, dlda
from symlogdens.limits import MAX_DEGREE, MAX_MOMENT_ORDER, whole_number
from symlogdens.moments.joint import JointMoments
from symlogdens.moments.moments import Moments

_ENDLESS_ORDER = 24
_LISTED_ORDER = 40
# Past this order, floats cannot tell the polynomials of the search apart.
_HIGHEST_ORDER = 64
_TARGET_TOLERANCE = 1e-6


def approximate(
    moments: Moments | JointMoments,
    *,
    tolerance: float | None = None,
    max_order: int | None = None,
    target: Any = None,
    nu: int | None = None,
    delta: int | None = None,
    **options: Any,
) -> Any:
    """The density of the rational family that best has these moments.

    A law of the family comes back exactly. Otherwise degrees and roots are searched, and the result's
    `error` estimates its worst CDF error (infinite where the moments cannot tell), `order` counts the
    moments used and `candidates` lists what was tried. The search uses up to `max_order` moments (by default
    24 of an endless sequence and 40 of a list), and stops as soon as `error` is within `tolerance`.

    With `target`, the true density, this is the paper's algorithm: ν rises at the given `delta` until the
    ISD is within `tolerance`; with `delta` alone, the searched density is the target. Moments in symbols
    give Pearson's approximant. JointMoments take `nu`, `delta` and `p`. Further options are those of `dlda`.

    >>> d = approximate(Moments.quadratic_form([0.6, 0.3, 0.1]), max_order=12)
    >>> print(f"{d.sf(10):.3e}")
    7.165e-05
    """
    if isinstance(moments, JointMoments):
        from symlogdens.estimators.joint_moments.exact import approximate_joint

        _refuse_given({"tolerance": tolerance, "max_order": max_order, "target": target}, "for joint moments")
        return approximate_joint(moments, nu=nu, delta=delta, **options)
    check_moments(moments)
    _refuse_given({k: v for k, v in options.items() if k not in ("roots", "boundary")}, "for one variable")
    if tolerance is not None and not (isinstance(tolerance, numbers.Real) and 0 < tolerance < math.inf):
        raise SymlogdensError(f"The tolerance is {tolerance!r}; give a positive number, such as 1e-6.")
    if max_order is not None:
        max_order = whole_number(max_order, "max_order", 2, MAX_MOMENT_ORDER)
    options = {name: value for name, value in options.items() if value is not None}
    if nu is not None:
        if delta is None:
            raise SymlogdensError("nu is given without delta; give both, or leave nu to be chosen.")
        _refuse_given({"tolerance": tolerance, "max_order": max_order, "target": target}, "when nu is given")
        return dlda(moments, nu, delta, **options)
    if target is not None:
        return _raise_nu(
            moments, target, delta, tolerance or _TARGET_TOLERANCE, max_order or _HIGHEST_ORDER, options
        )
    max_order = max_order or (_LISTED_ORDER if math.isfinite(moments.count) or tolerance else _ENDLESS_ORDER)
    if delta is None and options in ({}, {"boundary": "exact"}):
        return _choose_degrees(moments, max_order, tolerance)
    if moments.free_symbols(moments.available(2)):
        raise SymlogdensError("With symbols, nu cannot be chosen for a given delta; give both, or neither.")
    # The freely chosen density stands in for the true one.
    free = _choose_degrees(moments, max_order, None)
    close = (tolerance or _TARGET_TOLERANCE) ** 2 / float(free.form.scale)
    return replace(_raise_nu(moments, free, delta, close, max_order, options), notes=())


def _raise_nu(
    moments: Moments,
    target: Any,
    delta: int | None,
    tolerance: float,
    max_order: int,
    options: dict[str, Any],
) -> Density:
    from symlogdens.estimators.moment_equations.target import approach_target

    if delta is None:
        delta = len(options.get("roots", [end for end in moments.support if not end.is_infinite]))
    return approach_target(
        moments, target, whole_number(delta, "delta", 0, MAX_DEGREE), tolerance, max_order, **options
    )


def _choose_degrees(moments: Moments, max_order: int, tolerance: float | None) -> Density:
    from symlogdens.estimators.moment_equations.search import search

    first = moments.available(min(max_order, 4))
    if first < 2:
        raise SymlogdensError("A density needs at least two finite moments; give the mean and the variance.")
    if moments.free_symbols(first):
        return _pearson(moments, first)
    order = moments.available(min(max_order, _HIGHEST_ORDER))
    return _pearson(moments, first) if moments.free_symbols(order) else search(moments, order, tolerance)


def _pearson(moments: Moments, order: int) -> Density:
    """Pearson's law from up to four moments; each finite end takes the place of one."""
    ends = sum(not end.is_infinite for end in moments.support)
    density = dlda(moments, 1, min(2, order - 2 + ends))
    return replace(density, notes=(), details={**density.details, "error": math.inf})


def _refuse_given(options: dict[str, Any], when: str) -> None:
    for name, value in options.items():
        if value is not None:
            raise SymlogdensError(f"{name} has no meaning {when}; leave it out.")
