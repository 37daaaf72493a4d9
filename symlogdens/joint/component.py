"""One term of a joint density: a map, the densities of the mapped variables, and an optional adjustment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import sympy

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.exact import Declared
from symlogdens.forms.form import Array, to_sympy
from symlogdens.joint.evidence import absorb
from symlogdens.joint.formula import ComponentFormula, Sheet, between
from symlogdens.joint.law import Law
from symlogdens.joint.parts import Adjustment, Coordinates, Map


@dataclass(frozen=True, eq=False)
class Component:
    """The density g_1(y_1) ... g_d(y_d) A(y) |det T'(x)| / mass at y = T(x), with its `weight` in a mixture.

    `bounds`, one pair for each column of the map, cut it to a box. `given` holds some columns at fixed
    values, and the component is then a density of the others. The mass is computed, never stored.
    """

    map: Map
    factors: tuple[Density, ...]
    adjustment: Adjustment | None = None
    weight: float = 1.0
    bounds: tuple[tuple[float, float], ...] | None = None
    given: dict[int, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if len(self.factors) != self.map.dim or any(factor.point_masses for factor in self.factors):
            raise SymlogdensError("A component needs one density without atoms for each mapped variable.")
        if not 0 < self.weight <= 1 or not set(self.given) < set(range(self.map.dim)):
            raise SymlogdensError("A component needs a weight in (0, 1] and a column that is not given.")
        if self.bounds is not None and [lo < hi for lo, hi in self.bounds] != [True] * self.map.dim:
            raise SymlogdensError("A component's bounds must be one increasing pair for each column.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def free(self) -> list[int]:
        """The map's columns that are not given."""
        return [column for column in range(self.map.dim) if column not in self.given]

    @property
    def dim(self) -> int:
        return len(self.free)

    def fix(self, values: dict[int, float]) -> "Component":
        """Hold more of the free columns, named by their position among those, at fixed values."""
        return replace(self, given=self.given | {self.free[i]: value for i, value in values.items()})

    def with_weight(self, weight: float) -> "Component":
        """The same component under another weight, keeping what has been computed for it."""
        other = replace(self, weight=weight)
        vars(other).update(vars(self) | {"weight": weight})
        return other

    def embed(self, x: Array) -> Array:
        """Put the given values beside points of the free columns."""
        if not self.given:
            return x
        whole = np.tile([self.given.get(column, 0.0) for column in range(self.map.dim)], (len(x), 1))
        whole[:, self.free] = x
        return whole

    def split_kernel(self, x: Array) -> tuple[Array, Array | float]:
        """At points (n, dim), the logarithm of the unadjusted product, and the adjustment."""
        x = self.embed(x)
        y, levels = self.map.forward(x)
        levels = levels + sum(factor.logpdf(y[:, k]) for k, factor in enumerate(self.factors))
        alive = levels > -np.inf
        if self.bounds is not None:
            lower, upper = np.transpose(self.bounds)
            alive &= ((x >= lower) & (x <= upper)).all(axis=1)
        levels[~alive] = -np.inf
        if self.adjustment is None:
            return levels, 1.0
        values = self.adjustment.values(y)
        return levels, np.where(alive & np.isfinite(values), values, 0.0)

    def log_kernel(self, x: Array) -> Array:
        """`logpdf` before the division by the mass."""
        with np.errstate(all="ignore"):
            levels, adjustment = self.split_kernel(x)
            return np.fmax(levels + np.log(adjustment), -np.inf)

    def logpdf(self, x: Array) -> Array:
        """The log-density at points (n, dim), without the weight."""
        return self.log_kernel(x) - self.log_mass

    @cached_property
    def log_mass(self) -> float:
        """The logarithm of the kernel's integral."""
        if self.bounds and not all(
            self.bounds[i][0] <= v <= self.bounds[i][1] for i, v in self.given.items()
        ):
            return -math.inf
        with np.errstate(all="ignore"):
            return float(np.log(self.law.mass[0]) + self._reduction[1])

    @property
    def log_share(self) -> float:
        """The logarithm of the kernel's coefficient in the mixture: its weight over its mass."""
        return math.log(self.weight) - self.log_mass

    @property
    def mass(self) -> float:
        """The kernel's integral."""
        return math.exp(self.log_mass)

    @property
    def law(self) -> Law:
        """The numeric engine, in the free columns."""
        return self._reduction[0]

    @cached_property
    def _reduction(self) -> tuple[Law, float]:
        """The law, and the logarithm of the constant by which it falls short of the kernel."""
        bounds = None if self.bounds is None else np.transpose(self.bounds)[:, self.free]
        if not self.given:
            return Law(self.map, self.factors, self.adjustment, bounds), 0.0
        kept = sorted(map(self.map.carrier, self.free))
        coordinates, factors = self.map.fix(self.given), tuple(self.factors[k] for k in kept)
        with np.errstate(all="ignore"):
            factors, evidence, level = absorb(factors, partial(self._log_evidence, coordinates, kept))
        return Law(coordinates, factors, evidence, bounds), level

    def _log_evidence(self, coordinates: Coordinates, kept: list[int], y: Array) -> Array:
        """What is left of a log-kernel with given columns, without the `kept` factors and their Jacobian."""
        x = coordinates.inverse(y)
        whole, levels = self.map.forward(self.embed(x))
        whole[:, kept] = y
        levels = levels - coordinates.forward(x)[1]
        for k in map(self.map.carrier, self.given):
            levels += self.factors[k].logpdf(whole[:, k])
        if self.adjustment is not None:
            levels += np.log(self.adjustment.values(whole))
        return np.where(np.isfinite(levels), levels, -np.inf)

    def write(self, sheet: Sheet, symbols: Sequence[sympy.Symbol], constant: sympy.Expr) -> ComponentFormula:
        """The formula of `constant` times the kernel."""
        known = dict(zip(self.free, symbols, strict=True)) | {i: to_sympy(v) for i, v in self.given.items()}
        columns = [known[i] for i in range(self.map.dim)]
        mapped, jacobian = self.map.write(sheet, columns)
        for column, ends in zip(columns, self.bounds or (), strict=False):
            sheet.require(column, *ends)
        factors = tuple(map(sheet.apply, self.factors, mapped))
        product = [factor.function(factor.argument) for factor in factors]
        if self.adjustment is not None:
            product.append(sheet.define("A", None, self.adjustment.write(sheet, mapped)))
        if jacobian != 1:
            product.append(sheet.define("J", None, jacobian))
        conditions = tuple(test for f in factors for test in between(f.argument, f.density.support()))
        definitions = tuple(sheet.definitions)
        return ComponentFormula(
            tuple(sheet.domain), definitions, conditions, factors, constant * sympy.Mul(*product)
        )


def add_logarithms(levels: Sequence[Array]) -> Array:
    """The logarithm of the sum of the exponentials; several times faster than `np.logaddexp`."""
    if len(levels) == 1:
        return levels[0]
    stacked = np.array(levels)
    top = stacked.max(axis=0)
    # The floor keeps exp away from the slow subnormal numbers, and replaces the NaN of inf - inf.
    return top + np.log(np.exp(np.fmax(stacked - top, -60.0)).sum(axis=0))


def close_box(box: Sequence[Declared]) -> tuple[tuple[float, float], ...] | None:
    """A component's `bounds` for declared ends, where None is no end; None if no end is finite."""
    ends = tuple((-math.inf if lo is None else lo, math.inf if hi is None else hi) for lo, hi in box)
    return ends if np.isfinite(ends).any() else None
