"""Evaluate a law to any number of digits, with mpmath."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import mpmath
import numpy as np

from symlogdens.density.continuous import Continuous
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Number, to_mpf
from symlogdens.forms.integration import refine
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Power

Function = Callable[[Any], Any]

_LEVELS = np.array([1e-12, 1e-4, 0.05])


class Precise:
    """A law whose values are good to `digits` digits. Call its methods inside `mpmath.workdps(working)`."""

    def __init__(self, law: Continuous, digits: int) -> None:
        form = law.form
        self._digits, self._law = digits, law
        self.working = digits + 15 + math.ceil(math.log10(1 + abs(float(form.centre)) / float(form.scale)))
        if isinstance(form, RationalForm):
            form = refine(form, digits + 10)
            largest = max((abs(float(n)) for term in form.terms for n in term.numbers()), default=0)
            self.working += math.ceil(math.log10(1 + largest))
        self.form = form
        # Terms that cancel are shifted by a constant that depends on the precision of the form.
        self._log_kernel, self._scaling = form.precise_log_kernel(), law.table.log_mass
        self._total: Any = None
        inner = [*law.quantile(np.append(_LEVELS, 0.5), 1), *law.quantile(_LEVELS, -1)]
        inner += [point + k * width for point, width in form.landmarks[1:] for k in (-8, -1, 0, 1, 8)]
        breaks = set(map(float, form.breaks))
        self._inner = [mpmath.mpf(x) for x in inner if law.lower < x < law.upper and x not in breaks]

    def _kernel(self, x: Any) -> Any:
        try:
            height = mpmath.re(self._log_kernel(x)) - self._scaling
        except ZeroDivisionError:  # at a pole of the logarithm, an integrable density vanishes
            return mpmath.mpf(0)
        return mpmath.exp(height) if height > -1e300 else mpmath.mpf(0)

    @property
    def total(self) -> Any:
        """The integral of the scaled kernel."""
        if self._total is None:
            self._total = self._integrate(lambda x: 1, -mpmath.inf, mpmath.inf)
        return self._total

    def pdf(self, x: Any) -> Any:
        lower, upper = map(to_mpf, self.form.support)
        return self._kernel(x) / self.total if lower <= x <= upper and mpmath.isfinite(x) else mpmath.mpf(0)

    def mass(self, x: Any, side: int) -> Any:
        """The probability below x if `side` is 1, above it if -1."""
        return self._integrate(lambda x: 1, *sorted([x, -side * mpmath.inf])) / self.total

    def moment(self, order: int) -> Any:
        return self._integrate(lambda x: x**order, -mpmath.inf, mpmath.inf, order) / self.total

    def _integrate(self, weight: Function, start: Any, stop: Any, growth: int = 0) -> Any:
        singular = [to_mpf(point) for point in (*self.form.support, *self.form.breaks)]
        start, stop = max(start, singular[0]), min(stop, singular[1])
        if start >= stop:
            return mpmath.mpf(0)
        finite = [point for point in singular if mpmath.isfinite(point)]
        # Some point must lie between any two singular ones, and a scale away from each.
        between = [(left + right) / 2 for left, right in pairwise(sorted(finite))]
        beside = [point + side * to_mpf(self.form.scale) for point in finite for side in (-1, 1)]
        points = sorted(
            {start, stop, *(p for p in (*finite, *between, *beside, *self._inner) if start < p < stop)}
        )
        results = []
        for near, far in pairwise(points):
            near, far = (far, near) if near in singular else (near, far)
            if far in singular:
                results.append(_quad(self._toward_singular(weight, near, far, growth)))
            else:
                results.append(_quad(self._between(weight, near, far, finite)))
        if sum(error for _, error in results) > sum(abs(value) for value, _ in results) / 10**self._digits:
            raise SymlogdensError(f"The integral did not settle to {self._digits} digits; ask for fewer.")
        return sum(value for value, _ in results)

    def _between(self, weight: Function, left: Any, right: Any, singular: list[Any]) -> Function:
        """The integrand on [0, 1] for a smooth stretch, in the log-distance to a point behind it."""
        centre, scale = to_mpf(self.form.centre), to_mpf(self.form.scale)
        behind = min(centre, left) - scale if left + right > 2 * centre else max(centre, right) + scale
        anchor = min([*singular, behind], key=lambda point: min(abs(point - left), abs(point - right)))
        length = mpmath.log((right - anchor) / (left - anchor))

        def integrand(v: Any) -> Any:
            offset = (left - anchor) * mpmath.exp(length * v)
            return weight(anchor + offset) * self._kernel(anchor + offset) * offset * length

        return integrand

    def _toward_singular(self, weight: Function, near: Any, far: Any, growth: int) -> Function:
        """The integrand on [0, 1] for a stretch that ends in a power law, which is substituted away."""
        power = 1 / mpmath.mpf(min(self._decay(far, growth), 1))
        reach = far - near if mpmath.isfinite(far) else mpmath.sign(far) * self._reach(near)

        def integrand(v: Any) -> Any:
            stretch = v**power
            if mpmath.isinf(far):
                x = near + reach * (1 / stretch - 1)
                return weight(x) * self._kernel(x) * abs(reach) * power / (stretch * v)
            # The distance to the end is tiny, and must survive being added to that end.
            with mpmath.extraprec(min(max(-mpmath.mag(reach * stretch / far), 0), 10**5) if far else 0):
                end = self._end(far)
                x = end - reach * stretch
                return weight(x) * self._kernel(x) * abs(reach) * power * stretch / v if x != end else 0

        return integrand

    def _end(self, point: Any) -> Any:
        """A singular point at the current, raised precision."""
        exact: list[Number] = [*self.form.support, *self.form.breaks]
        return to_mpf(min(exact, key=lambda p: abs(float(p) - float(point))))

    def _reach(self, x: Any) -> Any:
        """The length over which the density changes beyond x."""
        far = abs(x - float(self.form.centre)) + float(self.form.scale)
        step = far / 10**8
        slope = abs(mpmath.re(self._log_kernel(x + step) - self._log_kernel(x + 2 * step))) / step
        return min(far, 4 / slope) if slope else far

    def _decay(self, point: Any, growth: int) -> Any:
        """The exponent a with which the mass near a singular point behaves like distance^a."""
        rays = [ray for ray in self._law.table.rays if ray.outward]
        if mpmath.isinf(point):
            return min(r.decay - growth for r in rays if r.outward > 0 and r.direction * point > 0)
        for term in getattr(self.form, "terms", ()):
            if isinstance(term, Power) and float(term.root) == float(point) and -1 < term.exponent < 0:
                return 1 + to_mpf(term.exponent)
        return min((r.decay for r in rays if r.outward < 0 and r.anchor == float(point)), default=1)


def _quad(integrand: Function) -> tuple[Any, Any]:
    """The integral over [0, 1] and its error. mpmath's tolerance is absolute, hence the scaling."""
    size = max(abs(integrand(mpmath.mpf(v))) for v in (0.001, 0.1, 0.5, 0.9, 0.999)) or 1
    value, error = mpmath.quad(lambda v: integrand(v) / size, [0, 1], error=True, maxdegree=10)
    return value * size, error * size
