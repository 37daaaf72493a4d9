"""Cover a support with rays: stretches in which position is the logarithm of the distance to an anchor.

In that coordinate a pole at an end and a power tail both become straight lines of the log-integrand.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, Form

# The log-distances that floats can hold.
NEAREST, FARTHEST = -705.0, 705.0
_PROBES = np.array([0, 1, 2, 3, 5, 8, 12, 16, 24, 32, 40, 48, 64, 96, 128, 192, 300.0])


@dataclass
class Ray:
    """The points anchor + direction · unit · exp(t), with t between the first and the last of `edges`.

    An open ray runs on to a singular point (`outward` = -1) or to infinity (+1). From t = `straight`
    on, its log-integrand is taken as the line that starts at `level` and falls by `decay` a unit.
    """

    anchor: float
    direction: int
    unit: float
    edges: Array
    outward: int = 0
    straight: float = 0.0
    level: float = -math.inf
    decay: float = math.inf


def lay_rays(form: Form) -> list[Ray]:
    """The rays of a form, from left to right."""
    lower, upper = form.ends
    widths = {point: width for point, width in form.landmarks if lower < point < upper}
    widths |= {float(point): 0.0 for point in (*form.breaks, lower, upper) if math.isfinite(point)}
    knots = sorted(widths)
    gaps = np.diff([-math.inf, *knots, math.inf])
    for index, knot in enumerate(knots):
        if widths[knot]:
            widths[knot] = max(min(widths[knot], *gaps[index : index + 2]), 2 * math.ulp(knot))
    rays = []
    for start, stop in pairwise([lower, *(knot for knot in knots if lower < knot < upper), upper]):
        if math.isinf(start):
            rays += _from_knot(form, stop, widths[stop], start)[::-1]
        elif math.isinf(stop):
            rays += _from_knot(form, start, widths[start], stop)
        else:
            middle = start / 2 + stop / 2
            rays += _from_knot(form, start, widths[start], middle)
            rays += _from_knot(form, stop, widths[stop], middle)
    return rays


def _from_knot(form: Form, knot: float, width: float, target: float) -> list[Ray]:
    """The rays from a knot to a target. A smooth knot, which has a width, gets its anchor behind it."""
    if knot == target:
        return []
    direction = 1 if target > knot else -1
    anchor = knot - direction * width
    near, far = abs(knot - anchor), abs(target - anchor)
    if near and math.isfinite(far):
        length = math.log(far / near)
        return [Ray(anchor, direction, near, np.linspace(0, length, 2 + int(length)))]
    unit = near or (far if math.isfinite(far) else float(form.scale))
    sides = [-1] * (not near) + [1] * math.isinf(far)
    return [_open_ray(form, anchor, direction, unit, outward) for outward in sides]


def _open_ray(form: Form, anchor: float, direction: int, unit: float, outward: int) -> Ray:
    limit = abs((FARTHEST if outward > 0 else NEAREST) - math.log(unit))
    limit = min(limit, FARTHEST)
    steps = _PROBES[limit > _PROBES]
    levels = form.log_kernel(anchor, direction * unit * np.exp(outward * steps)) + outward * steps
    levels += math.log(unit)
    finite = np.flatnonzero(np.isfinite(levels))
    ray = Ray(anchor, direction, unit, outward * steps, outward, outward * steps[-1])
    if finite.size < 4 or np.any(np.diff(finite[-4:]) != 1):
        return ray
    last = finite[-1]
    with np.errstate(all="ignore"):
        decays = (levels[:last] - levels[last]) / (steps[last] - steps[:last])
    bent = np.flatnonzero(~(abs(decays - decays[-1]) <= 1e-14 * (10 + abs(decays[-1]))))
    first = bent[-1] + 1 if bent.size else 0
    if first >= last - 1:
        if last < steps.size - 1 or levels[last] < np.nanmax(levels) - 800:
            return ray  # it falls faster than any power
        first = last
    ray.straight, ray.level, ray.decay = outward * steps[first], levels[first], decays[min(first, last - 1)]
    if not ray.decay > 1e-13:
        where = anchor if outward < 0 else direction * math.inf
        raise SymlogdensError(f"The density is not integrable at {where}; declare a support that avoids it.")
    ray.edges = outward * np.append(steps, limit)
    return ray
