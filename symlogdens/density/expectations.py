"""Moments, entropy and other expectations of a continuous law."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from symlogdens.density.continuous import Continuous
from symlogdens.forms.form import Array


def quadrature(law: Continuous) -> tuple[Array, Array]:
    """Nodes and weights that integrate smooth functions against the density."""
    anchor, offset, log_weights = law.table.rule
    kept = log_weights > -700
    rests = [rest for rest in law.table.rests if rest.log_mass > -700]
    nodes = np.append((anchor + offset)[kept], [r.ray.anchor + r.ray.direction * r.distance for r in rests])
    return nodes, np.exp(np.append(log_weights[kept], [rest.log_mass for rest in rests]))


def moment(law: Continuous, order: int, about: float = 0.0) -> float:
    """E[(X − about)^order]: infinite where one tail diverges, NaN where two do with opposite signs."""
    if order == 0:
        return 1.0
    tails = [ray for ray in law.table.rays if ray.outward > 0 and ray.decay < order + 1e-11]
    if tails:
        return sum(ray.direction**order * math.inf for ray in tails)
    anchor, offset, log_weights = law.table.rule
    for ray, distance, log_mass, _ in law.table.rests:
        # Over a power tail the mean of distance^order is known; at a singular point it does not matter.
        growth = math.log(ray.decay / (ray.decay - order)) if ray.outward > 0 else 0.0
        anchor, offset = np.append(anchor, ray.anchor), np.append(offset, ray.direction * distance)
        log_weights = np.append(log_weights, log_mass + growth)
    deviation = (anchor - about) + offset
    with np.errstate(all="ignore"):
        return float(
            np.sum(np.sign(deviation) ** order * np.exp(log_weights + order * np.log(abs(deviation))))
        )


def entropy(law: Continuous) -> float:
    """−E[log f(X)]."""
    anchor, offset, log_weights = law.table.rule
    kept = log_weights > -50
    logs = law.form.log_kernel(anchor[kept], offset[kept]) - law.table.log_mass
    total = -float(np.exp(log_weights[kept]) @ np.where(np.isfinite(logs), logs, 0.0))
    for ray, distance, log_mass, _ in law.table.rests:
        at_edge = log_mass + math.log(ray.decay) - math.log(distance)
        total -= math.exp(log_mass) * (at_edge - 1 - ray.outward / ray.decay)
    return total


def expect(law: Continuous, function: Callable[[float], float], lower: float, upper: float) -> float:
    """The integral of function · f between two points, by adaptive quadrature between quantiles."""
    from scipy.integrate import quad

    total = 0.0
    for side in (1, -1):
        start, stop = np.sort(np.minimum(law.mass(np.array([lower, upper]), side), 0.5))

        def integrand(log_p: float, side: int = side) -> float:
            p = np.exp(np.float64(log_p))
            return float(function(float(law.quantile(p, side))) * p)

        if start < stop:
            levels = math.log(stop) - np.array([230, 100, 40, 15, 5, 1, 0.0])
            for edges in pairwise(np.unique(np.maximum(levels, math.log(max(start, 1e-300))))):
                total += quad(integrand, *edges, epsabs=1e-14 * stop, epsrel=1e-11, limit=200, full_output=1)[
                    0
                ]
    return total
