"""The choice of a warp for each column: the one under which the clusters are most nearly normal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.joint_default.ends import Ends
from symlogdens.estimators.joint_default.rows import Rows, weighted_quantile
from symlogdens.forms.form import Array
from symlogdens.joint.parts import Interval
from symlogdens.joint.warp import Knees, Warp, open_bounds

_PRICE = 2.0  # nats for each number of a warp
_ZERO_PRICE = 4.0  # nats for ruling out the other side of zero


class Menu(NamedTuple):
    """The warps on offer for one column.

    `values`, shape (warps, n), holds the column under each, standardised. `merits`, shape (warps,), holds the
    log-Jacobian of all rows less the warp's price.
    """

    warps: list[Warp]
    values: Array
    merits: Array


def make_menu(values: Array, weights: Array, ends: Ends, most_parameters: int) -> Menu:
    """The straight warp first, then a grid of knees placed by the column's quantiles."""
    levels = weighted_quantile(values, weights, [0.002, 0.03, 0.25, 0.5, 0.75, 0.97, 0.998]).tolist()
    bounds = [end for end in ends.warped if np.isfinite(end)]
    warps = [_straight_warp(values, weights, ends.warped)]
    warps += [
        Warp(knees, *ends.warped)
        for knees in (_place_on_bound(bounds, levels[3]) if bounds else _place_knees(*levels))
        if 2 * len(knees) <= most_parameters and all(width > 0 for _, width in knees)
    ]
    prices = [_PRICE * warp.parameters for warp in warps]
    if ends.one_sign:
        warps.append(_straight_warp(values, weights, ends.one_sign))
        prices.append(_ZERO_PRICE)
    warped, log_slopes = zip(*(warp.apply(values) for warp in warps), strict=True)
    shares = weights / weights.sum()
    centred = np.array(warped)
    centred -= (centred @ shares)[:, None]
    deviations = np.sqrt(centred**2 @ shares)
    jacobians = np.array([(weights * log_slope).sum() for log_slope in log_slopes])
    return Menu(warps, centred / deviations[:, None], jacobians - weights.sum() * np.log(deviations) - prices)


def _straight_warp(values: Array, weights: Array, bounds: Interval) -> Warp:
    low, median, high = weighted_quantile(
        open_bounds(values, *bounds)[0], weights, [0.03, 0.5, 0.97]
    ).tolist()
    return Warp(((median, (high - low) / 4),), *bounds, straight=True)


def _place_on_bound(bounds: Sequence[float], median: float) -> list[Knees]:
    """Knees of many widths on a single bound. Between two bounds there is only the logit."""
    shares = (0.03, 0.1, 0.3, 0.6, 1, 1.7, 3, 6, 15) if len(bounds) == 1 else ()
    return [((bounds[0], abs(median - bounds[0]) * share),) for share in shares]


def _place_knees(
    least: float, low: float, lower: float, median: float, upper: float, high: float, most: float
) -> list[Knees]:
    """Knees in the bulk for two heavy tails, near one end for skewness, and at both ends for two edges."""
    single = [
        (centre, (upper - lower) * share) for centre in (lower, median, upper) for share in (0.25, 0.6, 1.5)
    ]
    for end, near in ((least, low), (most, high)):
        reach = abs(end - median)
        single += [(end + (end - median) * share, reach * share / 2) for share in (0.25, 0.7, 2)]
        single += [(end, reach * share) for share in (0.4, 0.12, 0.03, 0.003)]
        single += [(end, abs(near - end) / 2), (near, reach * 0.4), (near, reach * 0.12)]
    shares = (0.03, 0.1, 0.3)
    double = [((least, (median - least) * a), (most, (most - median) * b)) for a in shares for b in shares]
    return [*((knee,) for knee in single), *double]


def warped_values(menus: Sequence[Menu], picks: Sequence[int]) -> Array:
    """The standardised columns, shape (dim, n), under the picked warps."""
    return np.array([menu.values[pick] for menu, pick in zip(menus, picks, strict=True)])


def improve_picks(menus: Sequence[Menu], picks: Sequence[int], members: Array) -> list[int]:
    """Give each column in turn its best warp, with the others held and a linear regression in each cluster.

    `members`, shape (clusters, n), holds the weight of each row in each cluster.
    """
    picks, sizes = list(picks), members.sum(axis=1) + 1e-9
    for index, menu in enumerate(menus):
        design = warped_values(menus, picks)
        design[index] = 1
        weighted = members[:, None] * design
        products = weighted @ menu.values.T
        gram = weighted @ design.T + 1e-6 * np.eye(len(menus))
        squares = members @ (menu.values**2).T - (products * np.linalg.solve(gram, products)).sum(axis=1)
        picks[index] = int(np.argmax(menu.merits - sizes @ np.log(np.abs(squares) + 1e-4) / 2))
    return picks


def first_picks(menus: Sequence[Menu], rows: Rows) -> list[int]:
    """The best warps for one cluster. Related columns can only change together, hence two starts."""

    def merit(picks: list[int]) -> float:
        values = warped_values(menus, picks)
        log_volume = np.linalg.slogdet((values * rows.weights) @ values.T).logabsdet
        return (
            sum(menu.merits[pick] for menu, pick in zip(menus, picks, strict=True))
            - rows.total * log_volume / 2
        )

    starts = [0] * len(menus), [int(menu.merits.argmax()) for menu in menus]
    members = rows.weights[None]
    return max(
        (improve_picks(menus, improve_picks(menus, start, members), members) for start in starts), key=merit
    )


def apply_warps(warps: Sequence[Warp], rows: Rows) -> tuple[Array, Array]:
    """Return the warped columns and the logarithms of their slopes, both of shape (dim, n)."""
    pairs = [
        np.broadcast_arrays(*warp.apply(values)) for warp, values in zip(warps, rows.values, strict=True)
    ]
    return np.array([z for z, _ in pairs]), np.array([log_slope for _, log_slope in pairs])
