"""Read the points and the variables that users name."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from symlogdens.density.continuous import as_floats
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array

_BLOCK = 2**14


def read_points(points: Any, names: Sequence[str]) -> Array:
    """An array of shape (..., dim). A data frame that has the named columns is read by name."""
    labels = {str(label).strip(): label for label in getattr(points, "columns", ())}
    if all(name in labels for name in names):
        points = np.column_stack([points[labels[name]] for name in names])
    array = np.asarray(as_floats(points))
    if array.shape == (0,):
        return array.reshape(0, len(names))
    if array.shape[-1:] != (len(names),):
        hint = "; transpose them" if array.shape[:1] == (len(names),) else ""
        raise SymlogdensError(
            f"The points have shape {array.shape}, but the last axis must hold {', '.join(names)}{hint}."
        )
    return array


def evaluate_at(function: Callable[[Array], Array], points: Array, at_infinity: float) -> Any:
    """Apply a function of points (n, dim) in blocks that fit the cache. A point with a NaN gives NaN."""
    flat = points.reshape(-1, points.shape[-1])
    with np.errstate(all="ignore"):
        values = np.concatenate([function(block) for block in np.array_split(flat, 1 + len(flat) // _BLOCK)])
    if not np.isfinite(flat).all():
        values[np.isinf(flat).any(axis=1)] = at_infinity
        values[np.isnan(flat).any(axis=1)] = np.nan
    return values.reshape(points.shape[:-1])[()]


def find_variable(key: Any, names: Sequence[str]) -> int:
    """The position of a variable that is given by position, name or symbol."""
    if isinstance(key, str | sympy.Symbol) and str(key) in names:
        return names.index(str(key))
    if isinstance(key, int | np.integer) and not isinstance(key, bool) and -len(names) <= key < len(names):
        return int(key) % len(names)
    raise SymlogdensError(
        f"There is no variable {key!r}; give one of {', '.join(map(repr, names))}, or a position from 0 to "
        f"{len(names) - 1}."
    )
