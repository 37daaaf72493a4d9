"""The inner integral for two columns: that of g_2(t) A(y_1, t) over an interval of t, at given y_1."""

from collections.abc import Callable, Sequence

import numpy as np

from symlogdens.density.density import Density
from symlogdens.forms.form import Array
from symlogdens.joint.parts import Weighting
from symlogdens.joint.quadrature import Index, cut_cells, edges_within, integrate

# Takes y_1 and the two ends of the interval, all of one shape.
Strip = Callable[[Array, Array, Array], Array]

_BLOCK = 4096


def plain_strip(factor: Density) -> Strip:
    """With no adjustment the integral is a difference of the factor's CDF."""
    return lambda first, low, high: factor.cdf(high) - factor.cdf(low)


def adaptive_strip(factor: Density, weighting: Weighting, tolerance: float) -> Strip:
    """One adaptive integral for each interval, to a relative tolerance: slow, but A may jump."""

    def block(first: Array, low: Array, high: Array) -> Array:
        def integrand(owner: Index, second: Array) -> tuple[Array, None]:
            y = np.stack([np.repeat(first[owner], second.shape[1]), second.ravel()], axis=1)
            return weighting.values(y).reshape(second.shape), None

        edges = edges_within(factor, np.stack([low, high], axis=1))
        return integrate(factor, integrand, edges, relative=tolerance)

    def strip(first: Array, low: Array, high: Array) -> Array:
        parts = np.array_split(np.reshape([first, low, high], (3, -1)), 1 + first.size // _BLOCK, axis=1)
        return np.concatenate([block(*part) for part in parts]).reshape(first.shape)

    return strip


class StripTable:
    """The integral up to t, interpolated by cubics in y_1 and in the second factor's CDF.

    Within each cell of the second factor, A is the parabola through its values at the ends and the middle.
    """

    def __init__(self, factors: Sequence[Density], weighting: Weighting, count: int) -> None:
        self._rows, self._cells = cut_cells(factors[0], count).edges, cut_cells(factors[1], count)
        ends = weighting.on_grid([self._rows, self._cells.edges])
        middle = weighting.on_grid([self._rows, self._cells.inside(0.5)])
        left, right = ends[:, :-1], ends[:, 1:]
        powers = np.empty((4, *middle.shape))
        powers[1:] = left, (4 * middle - 3 * left - right) / 2, (left + right - 2 * middle) * (2 / 3)
        powers[1:] *= self._cells.masses
        powers[1:][~np.isfinite(powers[1:])] = 0.0
        masses = powers[1:].sum(axis=0)
        powers[0] = masses.cumsum(axis=1) - masses
        self._powers, self._totals = powers.reshape(4, -1), masses.sum(axis=1)

    def __call__(self, first: Array, low: Array, high: Array) -> Array:
        first = first.clip(self._rows[0], self._rows[-1])
        start = (self._rows.searchsorted(first) - 2).clip(0, self._rows.size - 4)
        rows = np.add.outer(np.arange(4), start)
        nodes = self._rows[rows]
        total = np.zeros_like(first)
        for k, values in enumerate(self._up_to(rows, high) - self._up_to(rows, low)):
            for other in {0, 1, 2, 3} - {k}:
                values *= (first - nodes[other]) / (nodes[k] - nodes[other])
            total += values
        return total

    def _up_to(self, rows: Index, end: Array) -> Array:
        cells = self._cells
        values = np.where(end >= cells.edges[-1], self._totals[rows], 0.0)
        inside = (end > cells.edges[0]) & (end < cells.edges[-1])
        cell = cells.edges.searchsorted(end[inside]) - 1
        share = np.fmax((cells.factor.cdf(end[inside]) - cells.below[cell]) / cells.masses[cell], 0).clip(
            max=1
        )
        a, b, c, d = self._powers.take(rows[:, inside] * cells.masses.size + cell, axis=1)
        values[:, inside] = a + share * (b + share * (c + share * d))
        return values
