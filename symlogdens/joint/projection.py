"""One column of a component: where it has mass, and its marginal density."""

from collections.abc import Callable

import numpy as np

from symlogdens.forms.form import Array
from symlogdens.joint.law import Law
from symlogdens.joint.proposal import sobol_points
from symlogdens.joint.quadrature import Index, fine_edges, integrate, mirror, value_at

_FAR_EDGES = mirror(13, 24, 50, 100, 200, 400, 690)


def find_extent(law: Law, column: int) -> tuple[float, float]:
    """The ends of the column, by moving one mapped variable at a time from the outermost pilot point."""
    odds = np.sinh(np.linspace(-4, 4, 2049))
    axes = [np.append(factor.support(), value_at(factor, odds)) for factor in law.factors]
    ends = []
    for side in (-1, 1):
        best = law.pilot.y[np.nanargmax(side * law.pilot.x[:, column])]
        for k in [law.coordinates.carrier(column), *range(law.dim), *range(law.dim)]:
            y = np.tile(best, (axes[k].size + 1, 1))
            y[1:, k] = axes[k]
            values = side * law.coordinates.inverse(y)[:, column]
            best, end = y[np.nanargmax(values)], np.nanmax(values)
            if end == np.inf:
                break
        ends.append(side * end)
    lower, upper = ends if law.bounds is None else np.clip(ends, *law.bounds[:, column])
    return float(lower), float(upper)


def project(law: Law, column: int) -> Callable[[Array], Array]:
    """The column's density, as a function of a 1-D array.

    It is the mean, over the other mapped variables, of the density of the column's carrier.
    """
    if law.dim > 2:
        return _project_points(law, column)
    carrier = law.coordinates.carrier(column)
    factor = law.factors[1 - carrier]
    edges = np.unique([*_FAR_EDGES, *fine_edges(factor), *law.turns])

    def by_quadrature(values: Array) -> Array:
        def integrand(owner: Index, other: Array) -> tuple[Array, Array]:
            heights, moved = _heights(law, np.stack([other, other], axis=-1), column, values[owner, None])
            return heights, law.factors[carrier].cdf(moved)

        return integrate(factor, integrand, np.tile(edges, (len(values), 1)), relative=1e-9) / law.mass[0]

    return by_quadrature


def _project_points(law: Law, column: int) -> Callable[[Array], Array]:
    carrier = law.coordinates.carrier(column)
    others, ratios = law.proposal.without(carrier).draw(sobol_points(law.dim - 1, 1))
    y = np.insert(others, carrier, 0.0, axis=1)

    def by_points(values: Array) -> Array:
        blocks = np.array_split(values, 1 + values.size // 16)
        means = [_heights(law, y[None], column, block[:, None])[0] @ ratios for block in blocks]
        return np.concatenate(means) / (ratios.size * law.mass[0])

    return by_points


def _heights(law: Law, y: Array, column: int, values: Array) -> tuple[Array, Array]:
    """The density along the column at `values`, with the other variables at y; and the carrier there."""
    carrier = law.coordinates.carrier(column)
    moved, log_slope = law.coordinates.solve(y, column, values)
    moved = np.broadcast_to(moved, np.broadcast_shapes(y.shape[:-1], values.shape))
    heights = np.exp(law.factors[carrier].logpdf(moved) + log_slope)
    if law.weighting is not None or law.bounds is not None:
        alive = heights > 0
        y = np.broadcast_to(y, (*moved.shape, law.dim))[alive]
        y[:, carrier] = moved[alive]
        if law.weighting is not None:
            heights[alive] *= law.weighting.values(y)
        if law.bounds is not None:
            heights[alive] *= law.holds(law.coordinates.inverse(y))
    return np.where(np.isfinite(heights), heights, 0.0), moved
