"""Cut the rays into panels on which a polynomial matches the density to its last digits."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from symlogdens.density.rays import Ray
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, Form

NODES = chebyshev.chebpts2(17)
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, NODES.size - 1)).T
# The log-integrand spans at most this much on a panel, so small masses keep their relative accuracy.
_SPAN = 4.0
_WIDEST = 4.0
_UNDERFLOW = 750.0
_TOLERANCE = 3e-13
_NOISE = 1e-8
_NARROWEST = 1e-13
_MOST_PANELS = 100_000


class Panels(NamedTuple):
    """Panels of t = middle ± half on their rays, with the log-integrand at NODES from left to right."""

    ray: NDArray[np.intp]  # (n,)
    middle: Array  # (n,)
    half: Array  # (n,)
    levels: Array  # (n, nodes)


def resolve_panels(form: Form, rays: list[Ray]) -> Panels:
    """Subdivide until every panel is resolved or has underflowed; return them from left to right."""
    facts = np.array([(r.anchor, r.direction, r.unit, r.outward, r.straight, r.level, r.decay) for r in rays])
    ray = np.concatenate([np.full(r.edges.size - 1, index) for index, r in enumerate(rays)])
    middle = np.concatenate([(r.edges[1:] + r.edges[:-1]) / 2 for r in rays])
    half = np.concatenate([abs(np.diff(r.edges)) / 2 for r in rays])
    earlier, top, done, count = np.full(ray.size, np.inf), -np.inf, [], 0
    while ray.size:
        levels = _log_integrand(form, facts[ray], middle, half)
        highest = levels.max(axis=1)
        top, count = max(top, highest.max()), count + ray.size
        if not np.isfinite(top) or count > _MOST_PANELS:
            raise SymlogdensError(
                "The formula cannot be integrated: it is zero, infinite or too rough on its support. "
                "Choose lower degrees, or check the formula and its support."
            )
        with np.errstate(all="ignore"):
            span = highest - levels.min(axis=1)
            error = abs(np.exp(levels - highest[:, None]) @ TO_SERIES[:, -2:]).max(axis=1)
            stalled = (error < _NOISE) & (error > earlier / 2)
            accurate = (error < _TOLERANCE + 1e-15 * abs(highest)) | stalled
            resolved = (accurate & (span <= _SPAN) & (2 * half <= _WIDEST)) | (half < _NARROWEST)
            alive = _upper_bound(levels, highest) > top - _UNDERFLOW
            wanted = np.maximum(span / (0.85 * _SPAN), 2 * half / _WIDEST)
        keep, split = resolved & alive, ~resolved & alive
        done.append((ray[keep], middle[keep], half[keep], levels[keep]))
        # A steep panel is mostly underflow, so it is cut coarsely first.
        pieces = np.where(span < 2 * _UNDERFLOW, np.maximum(np.ceil(wanted), 2), 8)[split].astype(int)
        parent = np.repeat(np.flatnonzero(split), pieces)
        position = np.arange(parent.size) - np.repeat(pieces.cumsum() - pieces, pieces)
        narrower = half[parent] / np.repeat(pieces, pieces)
        middle = middle[parent] - half[parent] + (2 * position + 1) * narrower
        ray, half, earlier = ray[parent], narrower, error[parent]
    ray, middle, half, levels = map(np.concatenate, zip(*done, strict=True))
    order = np.lexsort((middle * facts[ray, 1], ray))
    order = order[levels[order].max(axis=1) > top - _UNDERFLOW]
    return Panels(ray[order], middle[order], half[order], levels[order])


def _log_integrand(form: Form, facts: Array, middle: Array, half: Array) -> Array:
    """log(f · dx/dt) at the nodes of each panel."""
    anchor, direction, unit, outward, straight, level, decay = facts.T[:, :, None]
    steps = direction * half[:, None] * NODES
    beyond = outward * (middle[:, None] - straight + steps)
    curved = beyond[:, NODES.size // 2] <= 0
    with np.errstate(all="ignore"):
        levels = level - decay * beyond
    if curved.any():
        distance = (unit * np.exp(middle[:, None]))[curved] * np.exp(steps[curved])
        levels[curved] = form.log_kernel(anchor[curved], direction[curved] * distance) + np.log(distance)
    return levels


def _upper_bound(levels: Array, highest: Array) -> Array:
    """How high the log-integrand may rise between the nodes: a peak can hide beside the highest one."""
    peak, rows = levels.argmax(axis=1), np.arange(len(levels))
    inner = np.clip(peak, 1, NODES.size - 2)
    drop = highest - np.minimum(levels[rows, inner - 1], levels[rows, inner + 1])
    return highest + np.where((peak == inner) & np.isfinite(drop), drop, 0)
