"""The numeric engine: the normaliser, tail masses and quantiles of any form."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre, polynomial

from symlogdens.density.panels import NODES, TO_SERIES, Panels, resolve_panels
from symlogdens.density.rays import Ray, lay_rays
from symlogdens.forms.form import Array, Form

_SIZE = NODES.size + 1
_TO_INTEGRAL = chebyshev.chebint(TO_SERIES, lbnd=-1, axis=1)
_TO_POWERS = np.array(
    [np.pad(chebyshev.cheb2poly(np.eye(_SIZE)[k]), (0, _SIZE - 1 - k)) for k in range(_SIZE)]
)


class Rest(NamedTuple):
    """The mass of a straight end beyond `distance`, where its panels stop; it precedes the panel `gap`."""

    ray: Ray
    distance: float
    log_mass: float
    gap: int


class Table:
    """The integral of a form as a polynomial on each panel.

    Left of `split` it holds the mass to the left of x, and from `split` on minus the mass to the right:
    this *signed tail* keeps its relative accuracy at both ends. The methods take a scalar or a 1-D
    array, and expect NumPy's floating-point warnings to be off.
    """

    def __init__(self, form: Form) -> None:
        self.rays = lay_rays(form)
        panels = resolve_panels(form, self.rays)
        highest = panels.levels.max(axis=1)
        series = np.exp(panels.levels - highest[:, None]) @ _TO_INTEGRAL
        log_mass = highest + np.log(series.sum(axis=1) * panels.half)
        rests = _rests(self.rays, panels)
        top = max([log_mass.max(), *(rest.log_mass for rest in rests)])
        mass, gaps = np.exp(log_mass - top), np.zeros(log_mass.size + 1)
        for rest in rests:
            gaps[rest.gap] += math.exp(rest.log_mass - top)
        total = math.fsum([mass.sum(), gaps.sum()])
        self.log_mass = top + math.log(total)
        self._log_shares = log_mass - self.log_mass
        self.rests = [rest._replace(log_mass=rest.log_mass - self.log_mass) for rest in rests]

        anchor, direction, unit = np.array([(r.anchor, r.direction, r.unit) for r in self.rays])[panels.ray].T
        reach, half = direction * unit * np.exp(panels.middle), direction * panels.half
        self._edges = _round_up(anchor, reach * np.exp(-half))
        start, stop = self._accumulate(mass / total, gaps / total)
        powers = (series / series.sum(axis=1, keepdims=True)) @ _TO_POWERS
        bend = (panels.levels[:, -1] - panels.levels[:, 0]).clip(-10, 10)
        bend[abs(bend) < 1e-6] = 1e-6
        self._rows = np.vstack([anchor, reach, half, start, stop, bend, powers.T[::-1]])

    def _accumulate(self, mass: Array, gaps: Array) -> tuple[Array, Array]:
        """The signed tail at both edges of each panel."""
        steps = np.insert(gaps, np.arange(1, gaps.size), mass)
        left, right = steps.cumsum(), steps[::-1].cumsum()[::-1]
        self._first_upper = first = int(abs(left[0:-1:2] - 0.5).argmin())
        self.split = float(self._edges[first])
        # With this rounding both sides agree at the split, so the CDF cannot step back there.
        self.below = 1 - (1 - float(left[2 * first]))
        left, right = np.minimum(left, self.below), np.minimum(right, 1 - self.below)
        start = np.append(left[0 : 2 * first : 2], -right[2 * first + 1 :: 2])
        stop = np.append(left[1 : 2 * first : 2], -right[2 * first + 2 :: 2])
        self._lower_keys, self._upper_keys = stop[: max(first - 1, 0)], start[first + 1 :]
        return start, stop

    def _fetch(self, index: Any) -> Any:
        return self._rows.take(index, axis=1) if index.ndim else self._rows[:, index].tolist()

    def tail(self, x: Any, offset: Any = 0.0) -> Any:
        """The signed tail at x + offset."""
        index = self._edges[1:].searchsorted(x + offset, "right")
        anchor, reach, half, start, stop, _, *powers = self._fetch(index)
        u = _clip(np.log(_clip((x - anchor + offset) / reach, 0.0, math.inf)) / half, -1.0, 1.0)
        share = 0.0
        for power in powers:
            share *= u
            share += power
        return _clip(start + (stop - start) * share, start, stop)

    def locate(self, tail: Any, upper: Any) -> Any:
        """The point with this signed tail; `upper` says on which side of the split it lies."""
        above = self._upper_keys.searchsorted(tail) + self._first_upper
        index = upper * above + ~upper * self._lower_keys.searchsorted(tail)
        anchor, reach, half, start, stop, bend, *powers = self._fetch(index)
        target = _clip(np.fmax((tail - start) / np.float64(stop - start), 0.0), 0.0, 1.0)
        # Newton's method, from the solution for a log-integrand that is straight.
        u = _clip(2 * np.log1p(target * np.expm1(bend)) / bend - 1, -1.0, 1.0)
        for _ in range(20):
            share = slope = 0.0
            for power in powers:
                slope *= u
                slope += share
                share *= u
                share += power
            step = np.float64(share - target) / slope
            u = _clip(u - step, -1.0, 1.0)
            if not ((abs(step) > 3e-8).any() if index.ndim else abs(step) > 3e-8):
                break
        return anchor + reach * np.exp(half * u)

    @cached_property
    def rule(self) -> tuple[Array, Array, Array]:
        """Gauss nodes as anchors and offsets, and the logarithms of their weights under the density."""
        u, weights = legendre.leggauss(20)
        anchor, reach, half = self._rows[:3, :, None]
        slopes = polynomial.polyval(u, polynomial.polyder(self._rows[:5:-1]))
        log_weights = self._log_shares[:, None] + np.log(np.maximum(slopes, 1e-300) * weights)
        return np.repeat(anchor, u.size), (reach * np.exp(half * u)).ravel(), log_weights.ravel()


def _rests(rays: list[Ray], panels: Panels) -> list[Rest]:
    rests = []
    for index, ray in enumerate(rays):
        own = np.flatnonzero(panels.ray == index)
        if own.size and math.isfinite(ray.decay):
            rightward = ray.outward * ray.direction > 0
            last = own[-1] if rightward else own[0]
            t = panels.middle[last] + ray.outward * panels.half[last]
            beyond = ray.outward * (t - ray.straight)
            if beyond > -1e-9:
                log_mass = ray.level - ray.decay * beyond - math.log(ray.decay)
                rests.append(Rest(ray, ray.unit * math.exp(t), log_mass, int(last + rightward)))
    return rests


def _round_up(anchor: Array, offset: Array) -> Array:
    """The first floats at or above anchor + offset; next to an end, one float can span many panels."""
    edges = anchor + offset
    return np.maximum.accumulate(np.where(edges - anchor < offset, np.nextafter(edges, np.inf), edges))


def _clip(value: Any, lowest: Any, highest: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.minimum(np.maximum(value, lowest), highest)
    return float(min(max(value, lowest), highest))
