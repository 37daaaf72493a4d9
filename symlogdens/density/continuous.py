"""Evaluate the normalised law of a form on arrays of any shape."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.polynomial import laguerre

from symlogdens.density.lookup import Lookup
from symlogdens.density.table import Table
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, Form

_BLOCK = 16384
# From this many points on, building a lookup pays for itself.
_MANY = 50_000
_DEEP = 1e-280


def as_floats(values: Any) -> Any:
    """A float64 scalar or array."""
    try:
        return np.float64(values) if isinstance(values, float | int) else np.asarray(values, dtype=float)[()]
    except (TypeError, ValueError):
        raise SymlogdensError(f"{values!r:.60} is not a real number or an array of them.") from None


def _in_blocks(function: Callable[[Any], Any], x: Any) -> Any:
    """Apply an element-wise function in pieces that stay in the processor's cache."""
    with np.errstate(all="ignore"):
        if not x.ndim:
            return np.float64(function(x))
        flat, result = x.ravel(), np.empty(x.size)
        for start in range(0, x.size, _BLOCK):
            result[start : start + _BLOCK] = function(flat[start : start + _BLOCK])
    return result.reshape(x.shape)


def _with_shortcut(function: Callable[[Any], Any], shortcut: Callable[[Any], Any], x: Any) -> Any:
    """On many points, call `function` only where `shortcut` gives NaN."""
    if x.size < _MANY:
        return _in_blocks(function, x)
    result = _in_blocks(shortcut, x)
    missed = np.flatnonzero(np.isnan(result))
    result.put(missed, _in_blocks(function, x.take(missed)))
    return result


def _put(result: Any, where: Any, value: Any) -> Any:
    if isinstance(result, np.ndarray) and result.ndim:
        np.copyto(result, value, where=where)
        return result
    return value if where else result


class Continuous:
    """A continuous law. `side` is 1 for the lower tail and -1 for the upper one."""

    def __init__(self, form: Form) -> None:
        self.form, self.table = form, Table(form)
        self.lower, self.upper = form.ends

    def _logpdf(self, x: Any) -> Any:
        if not x.ndim:
            inside = self.lower <= x <= self.upper and math.isfinite(x)
            return self.form.log_kernel(x) - self.table.log_mass if inside else x if x != x else -np.inf
        least, most = x.min(), x.max()
        if self.lower < least and most < self.upper:
            return self.form.log_kernel(x) - self.table.log_mass
        result = np.where(np.isnan(x), np.nan, -np.inf)
        inside = (x >= self.lower) & (x <= self.upper) & np.isfinite(x)
        result[inside] = self.form.log_kernel(x[inside]) - self.table.log_mass
        return result

    def logpdf(self, x: Any) -> Any:
        return _in_blocks(self._logpdf, x)

    def pdf(self, x: Any) -> Any:
        return _in_blocks(lambda block: np.exp(self._logpdf(block)), x)

    def _signed_tail(self, x: Any) -> Any:
        return _put(self.table.tail(x), (x <= self.lower) | (x >= self.upper), 0.0)

    def mass(self, x: Any, side: int) -> Any:
        """The probability below x, or above it."""
        split = self.table.split

        def finish(tail: Any, x: Any) -> Any:
            return (x >= split) + tail if side > 0 else (x < split) - tail

        def shortcut(x: Array) -> Array:
            z = x - split
            z /= 2 * (abs(z) + self._spread)
            return finish(self._tail_lookup(z + 0.5), x)

        return _with_shortcut(lambda x: finish(self._signed_tail(x), x), shortcut, x)

    def log_mass(self, x: Any, side: int) -> Any:
        """The logarithm of `mass`, also where that underflows."""

        def block(x: Any) -> Any:
            x = np.atleast_1d(x)
            tail, own_side = abs(self._signed_tail(x)), (x < self.table.split) == (side > 0)
            result = np.where(own_side, np.log(tail), np.log1p(-tail) + 0.0)
            deep = own_side & (tail < _DEEP) & (x > self.lower) & (x < self.upper)
            if deep.any():
                result[deep] = self._deep_tail(x[deep], side)
            return result

        return _in_blocks(block, np.atleast_1d(x)).reshape(x.shape)[()]

    def _deep_tail(self, x: Array, side: int) -> Array:
        """Gauss-Laguerre quadrature outward from x, scaled by the local decay."""
        end = self.lower if side > 0 else self.upper
        anchor, outward = (end, -1) if math.isfinite(end) else (self.table.split, 1)
        offset = (x - anchor)[:, None]

        def level(t: Any) -> Array:
            return (
                self.form.log_kernel(anchor, offset * np.exp(outward * t)) + outward * t + np.log(abs(offset))
            )

        here = level(0.0)
        decay = (level(-1e-7) - level(1e-7)) / 2e-7
        nodes, weights = laguerre.laggauss(8)
        # Beyond 1e12 the steps drown in rounding, and the correction that they give does not show.
        bend = np.where(abs(here) < 1e12, level(nodes / decay) - here + nodes, 0.0)
        result = (here - np.log(decay)).ravel() + np.log(np.exp(bend) @ weights) - self.table.log_mass
        return np.fmax(result, -np.inf)

    def _quantile(self, p: Any, side: int) -> Any:
        if side > 0:
            upper = p > self.table.below
            tail = p - upper
        else:
            upper = p < 1 - self.table.below
            tail = ~upper - p
        x = self.table.locate(tail, upper)
        x = _put(x, (x < self.lower) | (p == (side < 0)), self.lower)
        x = _put(x, (x > self.upper) | (p == (side > 0)), self.upper)
        return _put(x, ~((p >= 0) & (p <= 1)), np.nan)

    def quantile(self, p: Any, side: int) -> Any:
        """The inverse of `mass`."""
        return _with_shortcut(
            lambda p: self._quantile(p, side), lambda p: self._quantile_lookup(p if side > 0 else 1 - p), p
        )

    @cached_property
    def _spread(self) -> float:
        first, third = self.quantile(np.array([0.2, 0.8]), 1)
        return float(third - first)

    @cached_property
    def _tail_lookup(self) -> Lookup:
        def tail(position: Array) -> Array:
            z = 2 * position - 1
            return _in_blocks(lambda z: self.table.tail(self.table.split, self._spread * z / (1 - abs(z))), z)

        # A cell that hardly rises is left to the table, whose sums cannot step back.
        return Lookup(tail, lambda _, value, rise: np.where(rise > 1e-2 * abs(value), 1e-12 * abs(value), -1))

    @cached_property
    def _quantile_lookup(self) -> Lookup:
        return Lookup(
            lambda p: _in_blocks(lambda p: self._quantile(p, 1), p),
            lambda p, x, rise: 1e-12 * np.minimum(p, 1 - p) * rise + 4 * np.spacing(abs(x)),
        )
