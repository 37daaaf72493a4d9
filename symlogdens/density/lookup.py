"""A constant-time shortcut for evaluating a function of [0, 1] on very many points."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from symlogdens.forms.form import Array

_CELLS = 4096
_NODES = (chebyshev.chebpts2(6) + 1) / 2
_CHECKS = np.array([0.2, 0.5, 0.8])
_TO_POWERS = np.linalg.inv(np.vander(_NODES))


class Lookup:
    """Quintics on equal cells, each checked against the function. A cell that fails its check gives NaN.

    `tolerance` takes the positions of the cells, the values there and their rises, and returns the errors
    that are allowed.
    """

    def __init__(
        self, function: Callable[[Array], Array], tolerance: Callable[[Array, Array, Array], Array]
    ) -> None:
        positions = (np.arange(_CELLS) + np.append(_NODES, _CHECKS)[:, None]) / _CELLS
        with np.errstate(all="ignore"):
            values = function(positions.ravel()).reshape(positions.shape)
            rises = values - values[0]
            powers = _TO_POWERS @ rises[: _NODES.size]
            error = abs(np.vander(_CHECKS, _NODES.size) @ powers - rises[_NODES.size :]).max(axis=0)
            allowed = tolerance(positions[-2], values[-2], rises[_NODES.size - 1] * _CELLS)
        powers[-1] = np.where(error <= allowed, values[0], np.nan)
        powers[-1, [0, -1]] = np.nan  # positions beyond [0, 1] are clipped into these cells
        self._powers = np.ascontiguousarray(powers)

    def __call__(self, position: Array) -> Array:
        fraction = position * _CELLS
        floor = np.floor(fraction)
        cell = floor.astype(np.intp)
        fraction -= floor
        total = self._powers[0].take(cell, mode="clip")
        for row in self._powers[1:]:
            total *= fraction
            total += row.take(cell, mode="clip")
        return total
