"""Interpolate a log-density that is costly, noisy or has jumps, for the one-variable engine to integrate."""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from symlogdens.forms.form import Array

_NODES = chebyshev.chebpts2(11)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1)).T
# The table follows the density down to this many nats below its top; beyond, its tails go on straight.
_DEPTH = 600.0
_STRIDES = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 16, 22, 30, 50, 100, 200])
_MOST_PANELS = 1500
_STEEPEST = 1e6


class Tabulation:
    """Chebyshev panels of a log-density in a position t that sends the support to the whole line.

    t is the logarithm of the distance to a finite end, or arcsinh without one, so that a power at an end or
    in a tail is a straight line. `seeds` are sorted points that span the mass; `tolerance` is for the CDF.
    """

    def __init__(
        self, function: Callable[[Array], Array], support: tuple[float, float], seeds: Array, tolerance: float
    ) -> None:
        self._lower, self._upper = support
        self._centre, self._scale = seeds[seeds.size // 2], np.ptp(np.quantile(seeds, [0.3, 0.7]))
        self._function = function
        edges = self._reach_out(np.unique(self._position(seeds, 0.0)))
        self._edges, self._series = self._refine(edges, tolerance)
        self._slopes = self._end_slopes()

    def _position(self, anchor: Array, offset: Array | float) -> Array:
        terms = [
            side * np.log(((anchor - end) + offset) / (self._centre - end))
            for side, end in ((1, self._lower), (-1, self._upper))
            if math.isfinite(end)
        ]
        return (
            np.sum(terms, axis=0) if terms else np.arcsinh(((anchor - self._centre) + offset) / self._scale)
        )

    def _locate(self, t: Array) -> tuple[Array, Array]:
        """The points at positions t, and log dx/dt there."""
        left, right = self._centre - self._lower, self._upper - self._centre
        if math.isinf(left) and math.isinf(right):
            return self._centre + self._scale * np.sinh(t), np.log(self._scale * np.cosh(t))
        if math.isinf(right):
            return self._lower + left * np.exp(t), math.log(left) + t
        if math.isinf(left):
            return self._upper - right * np.exp(-t), math.log(right) - t
        odds = np.exp(t) * left / right
        below, above = (left + right) / (1 + 1 / odds), (left + right) / (1 + odds)
        return np.where(odds < 1, self._lower + below, self._upper - above), np.log(below / (1 + odds))

    def _levels(self, t: Array) -> tuple[Array, Array]:
        """The log-density at positions t, and the same as a density of t."""
        x, log_slope = self._locate(t)
        levels = self._function(x.ravel()).reshape(t.shape)
        levels[~np.isfinite(levels)] = -np.inf
        if t.ndim == 2:
            # Next to an end, rounding moves x by much of its distance; go back along each panel's slope.
            reached = self._position(x, 0.0)
            slopes = np.diff(levels[:, [0, -1]]) / np.diff(reached[:, [0, -1]])
            levels += np.nan_to_num(slopes * (t - reached), posinf=0.0, neginf=0.0)
        return levels, levels + log_slope

    def _reach_out(self, edges: Array) -> Array:
        """Add edges on both sides, until the density has died out or floats no longer resolve an end."""
        near = np.ptp(edges) * 0.25 ** np.arange(1, 3)
        reach = np.union1d(_STRIDES, np.append(near, np.geomspace(near[0], 1, 8)))
        edges = np.concatenate([edges[0] - reach[::-1], edges, edges[-1] + reach])
        x, log_slope = self._locate(edges)
        edges = edges[np.isfinite(x) & (np.exp(log_slope) > np.minimum(1e-13 * abs(x), 1e-4 * self._scale))]
        heights = self._levels(edges)[1]
        self._top = heights.max()
        alive = np.flatnonzero(heights > self._top - _DEPTH)
        return edges[max(alive[0] - 1, 0) : alive[-1] + 2]

    def _refine(self, edges: Array, tolerance: float) -> tuple[Array, Array]:
        """Halve panels until they are accurate. One too light or too narrow to matter is made a line."""
        middle, half = (edges[1:] + edges[:-1]) / 2, np.diff(edges) / 2
        tolerance = max(tolerance, 10 * math.ulp(self._centre) / self._scale)
        done: list[tuple[Array, Array]] = []
        count, total, before = 0, 0.0, np.full(middle.size, np.inf)
        while middle.size:
            levels, heights = self._levels(middle[:, None] + half[:, None] * _NODES)
            masses = np.exp(heights.max(axis=1) - self._top) * 2 * half
            total, count = total or masses.sum(), count + middle.size
            series = levels @ _TO_SERIES
            errors = np.fmin(abs(series[:, -2:]).max(axis=1), np.inf)
            light = masses < tolerance * total / 100
            # Low panels are refined too, more loosely, so that the tails keep their relative accuracy.
            settled = errors < tolerance * np.clip(np.exp(self._top - heights.max(axis=1)), 1, 100)
            settled |= light & (half < 1e-2 * np.ptp(edges) / edges.size)
            if done:
                # A kink leaves its error in one half of a panel; rounding noise stays in both.
                noisy = np.repeat((errors > before / 8).reshape(-1, 2).all(axis=1), 2)
                settled |= noisy & (errors < np.where(masses < 1e-6 * total, 1e-2, 1e-6))
            alive = heights.max(axis=1) > self._top - _DEPTH
            split = alive & ~settled & (half > 1e-14) & (count < _MOST_PANELS)
            rough = ~(errors < 0.03)
            series[rough] = _draw_lines(levels[rough])
            # On a cliff the rounding of t itself is noise that no integrator could settle on.
            cliff = np.ptp(heights.clip(min=self._top - _DEPTH), axis=1) > _STEEPEST * half
            series[cliff] = _draw_steps(levels[cliff])
            done.append((middle[~split] - half[~split], series[~split]))
            half, before = np.repeat(half[split] / 2, 2), np.repeat(errors[split], 2)
            middle = np.repeat(middle[split], 2) + half * np.tile([-1, 1], split.sum())
        starts, series = map(np.concatenate, zip(*done, strict=True))
        order = starts.argsort()
        return np.append(starts[order], edges[-1]), series[order]

    def _end_slopes(self) -> Array:
        """The slopes with which the tails go on; a tail that would not be integrable is ended."""
        ends, outward = self._edges[[0, -1]], np.array([-1.0, 1.0])
        inner = self._edges[[1, -2]]
        slopes = (self._inside(ends) - self._inside(inner)) / abs(ends - inner)
        growth = self._locate(ends + outward)[1] - self._locate(ends)[1]
        return np.where(slopes + growth < -1e-3, slopes, -np.inf)

    def _inside(self, t: Array) -> Array:
        panel = self._edges[1:-1].searchsorted(t)
        left, right = self._edges[panel], self._edges[panel + 1]
        series = self._series.T[:, panel]
        return np.asarray(chebyshev.chebval((2 * t - left - right) / (right - left), series, tensor=False))

    def __call__(self, anchor: Array, offset: Array | float) -> Array:
        """The log-density at anchor + offset."""
        t = np.asarray(self._position(anchor, offset))
        inside = t.clip(self._edges[0], self._edges[-1])
        slopes = self._slopes[(t > inside).astype(int)]
        return self._inside(inside) + np.where((t == inside) | (slopes == 0), 0.0, slopes * abs(t - inside))


def _draw_steps(levels: Array) -> Array:
    """The series of constants that keep each panel's mass."""
    series, highest = np.zeros_like(levels), levels.max(axis=1, initial=-np.inf)
    heights = np.exp(levels - highest[:, None])
    series[:, 0] = highest + np.log(np.trapezoid(heights, _NODES, axis=1) / 2)
    return series


def _draw_lines(levels: Array) -> Array:
    """The series of straight lines between the panels' ends; a panel with an end at zero is zero."""
    series = np.zeros_like(levels)
    left, right = levels[:, 0], levels[:, -1]
    series[:, 0] = (left + right) / 2
    series[:, 1] = np.where(np.isfinite(series[:, 0]), (right - left) / 2, 0.0)
    return series
