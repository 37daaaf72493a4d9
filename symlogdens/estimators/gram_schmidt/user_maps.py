"""Read a user's own maps, and check that they meet the conditions of Monsalve's theorem."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import sympy
from sympy.core.function import AppliedUndef

from symlogdens.errors import SymlogdensError
from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.joint.expression_map import ExpressionMap, step_symbols
from symlogdens.joint.parts import Interval

# A map is checked this many of the data's half-ranges from their middle, and for order alone farther out.
_NEAR = np.linspace(-4, 4, 401)
_FARTHER = np.geomspace(4, 1e6, 40)
_PROBE_ROWS = 200


def read_maps(maps: Any, names: Sequence[str]) -> tuple[sympy.Expr, ...]:
    """The steps in the symbols of `ExpressionMap`. A column left out of a dictionary is kept as it is."""
    dim, x, y = len(names), step_symbols("x", len(names)), step_symbols("y", len(names))
    if isinstance(maps, Mapping) and {str(key) for key in maps} <= set(names):
        by_name = {str(key): value for key, value in maps.items()}
        maps = [by_name.get(name, sympy.Symbol(name)) for name in names]
    maps = [maps] if isinstance(maps, sympy.Expr) else maps
    if (
        not isinstance(maps, list | tuple)
        or len(maps) != dim
        or not all(isinstance(m, sympy.Expr) for m in maps)
    ):
        raise SymlogdensError(f"Give maps as one SymPy expression for each of {', '.join(map(repr, names))}.")
    steps = []
    for k, step in enumerate(maps):
        earlier = {name: y[i] for i in range(k) for name in (f"y{i + 1}", f"y_{i + 1}") if name not in names}
        known = earlier | dict(zip(names[: k + 1], x, strict=False))
        used = {str(symbol) for symbol in step.free_symbols}
        if not used <= set(known) or names[k] not in used or step.atoms(AppliedUndef):
            raise SymlogdensError(
                f"The map of {names[k]!r} is {step}; it must use that column, and beside it only the earlier "
                f"columns and their mapped variables y1, y2, ... "
                f"The columns are {', '.join(map(repr, names))}."
            )
        steps.append(step.xreplace({symbol: known[str(symbol)] for symbol in step.free_symbols}))
    return tuple(steps)


def place_map(
    steps: tuple[sympy.Expr, ...],
    declared: Sequence[Declared],
    rows: Array,
    names: Sequence[str],
) -> tuple[ExpressionMap, list[Interval | None]]:
    """The map on the widest domain where it is valid, and the range of each step where that does not vary.

    An end that is not declared is closed at zero if the column has one sign and the map needs that.
    """
    wide, narrow = [], []
    for (lower, upper), column in zip(declared, rows.T, strict=True):
        ends = -math.inf if lower is None else lower, math.inf if upper is None else upper
        wide.append(ends)
        positive, negative = lower is None and column.min() >= 0, upper is None and column.max() <= 0
        narrow.append((0.0 if positive else ends[0], 0.0 if negative else ends[1]))
    with np.errstate(all="ignore"):
        if fault := _find_fault(ExpressionMap(steps, tuple(narrow)), rows, names):
            raise SymlogdensError(fault)
        for k, ends in enumerate(wide):
            if not _find_fault(ExpressionMap(steps, (*narrow[:k], ends, *narrow[k + 1 :])), rows, names):
                narrow[k] = ends
        placed = ExpressionMap(steps, tuple(narrow))
        return placed, [_find_range(placed, k, rows) for k in range(len(steps))]


def _spread(placed: ExpressionMap, k: int, rows: Array, reach: Array) -> Array:
    """Sorted values of a column inside its domain, some of them close to its ends."""
    (lower, upper), least, most = placed.domain[k], rows[:, k].min(), rows[:, k].max()
    close = (most - least) * np.geomspace(1e-6, 1, 20)
    values = np.unique(
        [*((least + most) / 2 + (most - least) / 2 * reach), *(lower + close), *(upper - close)]
    )
    return values[(values > lower) & (values < upper)]


def _probe_earlier(placed: ExpressionMap, k: int, rows: Array) -> Array:
    """Values of the earlier columns, shape (n, 1, k): some rows, and points from all over the domain."""
    generator = np.random.default_rng(0)
    earlier = rows[generator.integers(len(rows), size=2 * _PROBE_ROWS), :k]
    for i in range(k):
        earlier[_PROBE_ROWS:, i] = generator.choice(_spread(placed, i, rows, _NEAR), _PROBE_ROWS)
    return earlier[:, None]


def _find_fault(placed: ExpressionMap, rows: Array, names: Sequence[str]) -> str | None:
    for k, name in enumerate(names):
        earlier, near = _probe_earlier(placed, k, rows), _spread(placed, k, rows, _NEAR)
        values = np.union1d(near, _spread(placed, k, rows, np.append(-_FARTHER, _FARTHER)))
        mapped = placed.step(k, earlier, values)[0]
        at_rows, log_slopes = placed.step(k, rows[:, :k], rows[:, k])
        if np.iscomplexobj(mapped) or not np.isfinite(at_rows).all():
            return f"The map of {name!r} is not real and finite at every row; choose another."
        wrong = np.isnan(mapped) & np.isin(values, near)
        wrong[:, 1:] |= np.diff(mapped, axis=1) < -1e-9 * abs(mapped[:, 1:])
        if wrong.any():
            row, position = np.argwhere(wrong)[0]
            point = zip(names, [*earlier[row, 0], values[position]], strict=False)
            return (
                f"The map of {name!r} must be real and increase with it, and does not at "
                f"{', '.join(f'{n} = {v:.4g}' for n, v in point)}; declare a support on which it does."
            )
        if np.isnan(log_slopes).any() or (log_slopes == -np.inf).mean() > 0.05:
            return f"The map of {name!r} is flat or falls at some rows; choose one that increases."
    return None


def _find_range(placed: ExpressionMap, k: int, rows: Array) -> Interval | None:
    limits = placed.step(k, _probe_earlier(placed, k, rows), np.array(placed.domain[k]))[0]
    limits = np.where(abs(limits) > 1e50, limits * np.inf, limits)
    return (float(limits[0, 0]), float(limits[0, 1])) if (limits == limits[0]).all() else None
