"""One quadrature rule on which all the trial densities of a support are compared."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symlogdens.forms.form import Array

_STEP = 0.01
# How far the rule reaches: in deviations toward an infinite end, and in log-distance toward a finite one.
_FARTHEST = 1e9
_DEEPEST = 3000.0
# A root this many spacings from the rule is integrated to exp(−2π · 2.5); a nearer one is a spike.
_CLEARANCE = 2.5


@dataclass(frozen=True, eq=False)
class Grid:
    """A double-exponential trapezoid rule in the standardised variable `z`, on the interval `ends`.

    Terms are functions of `w`, which is z, or z² if the law `is_even`. `at_ends` (roots, points) holds
    log|1 − w/root| for the finite ends, `end_roots`, without loss of digits next to them.
    """

    ends: tuple[float, float]
    is_even: bool
    z: Array
    log_weights: Array
    end_roots: Array
    at_ends: Array

    @property
    def w(self) -> Array:
        return self.z**2 if self.is_even else self.z

    def resolves(self, roots: Array) -> NDArray[np.bool_]:
        """Whether each of these roots in w keeps clear of the support."""
        roots = np.sqrt(roots + 0j) if self.is_even else roots
        inside = (roots.imag == 0) & (self.ends[0] <= roots.real) & (roots.real <= self.ends[1])
        spacing = np.exp(np.interp(roots.real, self.z, self.log_weights))
        beyond = abs(roots - np.clip(roots.real, *self.ends))
        usable = (beyond > np.maximum(_CLEARANCE * spacing, 1e-7 * abs(roots))) & (
            abs(roots) < _FARTHEST / 1e4
        )
        return usable & ~inside


def build_grid(lower: float, upper: float, is_even: bool, order: int, fineness: int = 1) -> Grid:
    """The rule for a law of mean 0 and variance 1, reaching as far as z^order stays within floats."""
    step = _STEP / fineness
    v = step * np.arange(-650 * fineness, 650 * fineness + 1)
    u = 2 * np.sinh(v / 2)
    t, log_slope = np.sinh(u), np.log(step * np.cosh(u) * np.cosh(v / 2))
    finite = np.isfinite([lower, upper])
    if not finite.any():
        z, log_weights, logs = 2 * t, math.log(2) + log_slope, np.zeros((2, t.size))
    else:
        # t is the logit of the position in the support, less that of the mean.
        rate = 1 / upper - 1 / lower
        share = 1 / upper / rate
        t *= min(2 * rate, 2)
        far = np.logaddexp(np.log1p(-share), np.log(share) + t)
        shrink = np.where(abs(t) < 1, np.log1p(share * np.expm1(t)), far)
        logs = np.array([t - shrink, -shrink])
        from_lower = finite[0] & ((t < 0) | ~finite[1])
        z = np.where(from_lower, -lower * np.expm1(logs[0]), -upper * np.expm1(logs[1]))
        log_weights = logs.sum(axis=0) + math.log(min(2, 2 / rate)) + log_slope
    kept = (abs(z) < min(_FARTHEST, 10 ** (220 / order))) & (logs.min(axis=0) > -_DEEPEST)
    roots, logs = np.array([lower, upper])[finite], logs[finite][:, kept]
    if is_even and finite.any():
        roots, logs = roots[1:] ** 2, logs.sum(axis=0, keepdims=True)
    return Grid((lower, upper), is_even, z[kept], log_weights[kept], roots, logs)
