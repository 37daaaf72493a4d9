"""Integrate against one factor: many integrals at once by adaptive panels, or on fixed cells.

Position along a factor with CDF G is its log-odds s = log(G / (1 - G)). In s every factor is the logistic
law, so poles, edges and heavy tails need no care of their own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from symlogdens.density.density import Density
from symlogdens.forms.form import Array

Index = NDArray[np.intp]
# Takes which integral each panel belongs to, shape (m,), and the factor's values, shape (m, nodes). Returns
# the integrand there, and None or a probability that must not leap between nodes, because a peak would hide
# there.
Integrand = Callable[[Index, Array], tuple[Array, Array | None]]

_NODES = chebyshev.chebpts2(13)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1)).T
_WEIGHTS = _TO_SERIES[:, ::2] @ (2 / (1 - np.arange(0, _NODES.size, 2) ** 2))
_DEEPEST = 40
_MOST_OPEN_PANELS = 200
_LEAP = 0.3


def mirror(*distances: float) -> Array:
    """Panel edges at zero and at plus and minus each distance."""
    return np.unique([0.0, *distances, *np.negative(distances)])


EDGES = mirror(1.5, 3.5, 7, 13, 24, 50)


def value_at(factor: Density, odds: Array) -> Array:
    """The factor's quantiles at these log-odds."""
    tail, upper = 1 / (1 + np.exp(np.minimum(abs(odds), 700))), odds > 0
    values = np.empty_like(tail)
    values[upper], values[~upper] = factor.isf(tail[upper]), factor.ppf(tail[~upper])
    return values


def odds_at(factor: Density, values: Array) -> Array:
    """The log-odds of the factor's CDF."""
    with np.errstate(divide="ignore"):
        return np.log(factor.cdf(values)) - np.log(factor.sf(values))


def edges_within(factor: Density, marks: Array, more: Array = EDGES) -> Array:
    """Panel edges, shape (n, k), that span each row of `marks`: at the marks, and at `more` log-odds."""
    odds = odds_at(factor, marks).clip(EDGES[0], EDGES[-1])
    return np.sort(np.hstack([odds, np.union1d(EDGES, more).clip(odds[:, :1], odds[:, -1:])]), axis=1)


def integrate(
    factor: Density, integrand: Integrand, edges: Array, absolute: float = 0.0, relative: float = 0.0
) -> Array:
    """For each row of `edges`, the integral of the integrand times the factor's density over its panels.

    A panel is halved until its error is below `absolute` plus `relative` times the whole integral.
    """
    count = len(edges)
    owner, column = np.nonzero(np.diff(edges, axis=1) > 0)
    left, right = edges[owner, column], edges[owner, column + 1]
    middle, half = (left + right) / 2, (right - left) / 2
    totals = np.zeros(count)
    for depth in range(_DEEPEST + 1):
        if not owner.size:
            break
        panels, shared = np.unique(middle + 1j * half, return_inverse=True)
        odds = panels.real[:, None] + panels.imag[:, None] * _NODES
        values, guide = integrand(owner, value_at(factor, odds)[shared])
        values = values * (panels.imag[:, None] / (2 + 2 * np.cosh(odds)))[shared]
        values[~np.isfinite(values)] = 0.0
        pieces, errors = values @ _WEIGHTS, abs(values @ _TO_SERIES[:, -3:]).max(axis=1)
        allowed = absolute + relative * abs(totals + np.bincount(owner, pieces, count))[owner]
        split = errors > allowed
        if guide is not None:
            split |= abs(np.diff(guide, axis=1)).max(axis=1) > _LEAP
        # So many open panels mean that the integrand's own rounding noise has been reached.
        split &= (np.bincount(owner[split], minlength=count)[owner] < _MOST_OPEN_PANELS) & (depth < _DEEPEST)
        totals += np.bincount(owner[~split], pieces[~split], count)
        owner, half = np.repeat(owner[split], 2), np.repeat(half[split] / 2, 2)
        middle = np.repeat(middle[split], 2) + half * np.tile([-1, 1], split.sum())
    return totals


class Cells(NamedTuple):
    """Intervals that cover a factor: their `edges`, the CDF and survival function there, and their masses."""

    factor: Density
    edges: Array
    below: Array
    above: Array
    masses: Array

    def inside(self, share: float) -> Array:
        """The point in each cell that has this share of the cell's mass on its left."""
        odds = np.log(self.below[:-1] + share * self.masses) - np.log(
            self.above[1:] + (1 - share) * self.masses
        )
        return value_at(self.factor, odds).clip(self.edges[:-1], self.edges[1:])

    def rule(self) -> tuple[Array, Array]:
        """The nodes and weights of Gauss's two-point rule in every cell."""
        offset = 0.5 / np.sqrt(3)
        return np.append(self.inside(0.5 - offset), self.inside(0.5 + offset)), np.tile(self.masses / 2, 2)


def cut_cells(factor: Density, count: int) -> Cells:
    """About `count` cells, short both in value and in log-odds, and longer where little mass lies beyond."""
    quantiles = value_at(factor, np.sinh(np.linspace(-1, 1, 401) * np.arcsinh(EDGES[-1]))).clip(-1e150, 1e150)
    centre, scale = quantiles[200], quantiles[260] - quantiles[140]
    ends = np.arcsinh((quantiles[[0, -1]] - centre) / scale)
    values = np.union1d(quantiles, centre + scale * np.sinh(np.linspace(ends[0], ends[1], 401)[1:-1]))
    odds = odds_at(factor, values).clip(EDGES[0], EDGES[-1])
    lengths = np.diff(np.arcsinh((values - centre) / scale)) + np.diff(odds) / 8
    distance = np.append(0, np.cumsum(lengths * np.exp(-abs(odds[1:] + odds[:-1]) / 16)))
    edges = np.unique(np.interp(np.linspace(0, distance[-1], count + 1), distance, values))
    below, above = factor.cdf(edges), factor.sf(edges)
    masses = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))
    return Cells(factor, edges, below, above, masses)


def fine_edges(factor: Density) -> Array:
    """Panel edges close enough that the islands of a positive part do not fall between the nodes."""
    return odds_at(factor, cut_cells(factor, 32).edges).clip(EDGES[0], EDGES[-1])
