"""Marginal and conditional densities."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array, Form
from symlogdens.joint.component import Component, add_logarithms
from symlogdens.joint.formula import JointFormula, Sheet, exponential
from symlogdens.joint.linear import LinearMap
from symlogdens.joint.measure import JointMeasure
from symlogdens.joint.projection import find_extent, project
from symlogdens.joint.quadrature import value_at
from symlogdens.joint.tabulation import Tabulation

_SHARES = np.array([0.001, 0.02, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.98, 0.999])
_WORST_MASS_ERROR = 0.02


class _TabulatedForm(Form):
    """A density of one column of some components. Its numbers come from a table of `_log_density`."""

    index: int

    @property
    def _parts(self) -> tuple[Component, ...]:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in type(self).__annotations__}

    def _log_density(self) -> tuple[Callable[[Array], Array], float]:
        """The function to tabulate, and the tolerance that its own accuracy allows."""
        raise NotImplementedError

    def _quantiles(self, part: Component) -> Array:
        """Rough quantiles of one component's column."""
        raise NotImplementedError

    @cached_property
    def seeds(self) -> Array:
        """Sorted points that span the mass."""
        with np.errstate(all="ignore"):
            seeds = np.unique(np.concatenate([self._quantiles(part) for part in self._parts]))
        return seeds[(seeds > self.support[0]) & (seeds < self.support[1])]

    @cached_property
    def support(self) -> tuple[float, float]:  # type: ignore[override]
        with np.errstate(all="ignore"):
            lower, upper = zip(*(find_extent(part.law, self.index) for part in self._parts), strict=True)
        return min(lower), max(upper)

    @property
    def centre(self) -> float:
        return float(np.median(self.seeds))

    @property
    def scale(self) -> float:
        return float(np.ptp(np.quantile(self.seeds, [0.3, 0.7])))

    @property
    def landmarks(self) -> list[tuple[float, float]]:
        return list(zip(self.seeds.tolist(), np.gradient(self.seeds).tolist(), strict=True))

    @cached_property
    def _table(self) -> Tabulation:
        function, tolerance = self._log_density()
        return Tabulation(function, self.support, self.seeds, tolerance)

    def log_kernel(self, anchor: Any, offset: Any = 0.0) -> Any:
        with np.errstate(all="ignore"):
            return np.fmax(self._table(anchor, offset), -np.inf)


@dataclass(frozen=True, eq=False)
class MarginalForm(_TabulatedForm):
    """The variable `index` of a joint density, with the others integrated out."""

    joint: JointMeasure
    index: int

    def __post_init__(self) -> None:
        if not 0 <= self.index < self.joint.dim:
            raise SymlogdensError(f"There is no variable {self.index} to take the marginal density of.")

    @property
    def _parts(self) -> tuple[Component, ...]:
        return self.joint.components

    def _log_density(self) -> tuple[Callable[[Array], Array], float]:
        parts = [(part.weight, project(part.law, self.index)) for part in self._parts]
        return lambda x: np.log(sum(w * pdf(x) for w, pdf in parts)), 1e-8 if self.joint.dim == 2 else 3e-4

    def _quantiles(self, part: Component) -> Array:
        pilot = part.law.pilot
        return np.quantile(pilot.x[:, self.index], _SHARES, weights=pilot.weights, method="inverted_cdf")

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        joint = self.joint
        limits = [(other, -sympy.oo, sympy.oo) for i, other in enumerate(joint.symbols) if i != self.index]
        integrand = sympy.Add(*(part.expand(with_domain=True) for part in joint.formula().components))
        own = joint.symbols[self.index]
        return sympy.Integral(integrand if symbol == own else integrand.xreplace({own: symbol}), *limits)

    def precise_log_kernel(self) -> Callable[[Any], Any]:
        raise SymlogdensError("A marginal density is a numeric integral; leave out `digits`.")


@dataclass(frozen=True, eq=False)
class SliceForm(_TabulatedForm):
    """The sum of components with one free column, each kernel times exp of its entry in `levels`."""

    components: tuple[Component, ...]
    levels: tuple[float, ...]
    index = 0

    def __post_init__(self) -> None:
        if {part.dim for part in self.components} != {1} or len(self.levels) != len(self.components):
            raise SymlogdensError("A slice needs components with one free column, and a level for each.")

    @property
    def _parts(self) -> tuple[Component, ...]:
        return self.components

    def _log_density(self) -> tuple[Callable[[Array], Array], float]:
        def function(x: Array) -> Array:
            terms = zip(self.components, self.levels, strict=True)
            return add_logarithms([part.log_kernel(x[:, None]) + level for part, level in terms])

        return function, 1e-11

    def _quantiles(self, part: Component) -> Array:
        return _scan(part)[0]

    def kernel(self, symbol: sympy.Expr) -> sympy.Expr:
        column = sympy.Dummy("x", real=True)
        formulas = tuple(
            part.write(Sheet(set()), [column], exponential(level))
            for part, level in zip(self.components, self.levels, strict=True)
        )
        return JointFormula((column,), formulas).expr.xreplace({column: symbol})


def _scan(part: Component) -> tuple[Array, float]:
    """Rough quantiles and log-mass of a kernel with one free column, on a grid that closes in on its mass."""
    odds = np.sinh(np.linspace(-7.2, 7.2, 4001))
    x = part.law.coordinates.inverse(value_at(part.law.factors[0], odds)[:, None])[:, 0]
    x = np.unique(x[np.isfinite(x)])
    for _ in range(2):
        levels = part.log_kernel(x[:, None]) if x.size > 1 else np.array([-np.inf])
        levels[levels == np.inf] = -np.inf
        if levels.max() == -np.inf:
            return np.empty(0), -np.inf
        heights = np.exp(levels - levels.max())
        masses = np.append(0, np.cumsum(np.diff(x) * (heights[1:] + heights[:-1]) / 2))
        grid, x = x, np.union1d(x, np.interp(np.linspace(0, masses[-1], 500), masses, x))
    return np.interp(_SHARES * masses[-1], masses, grid), levels.max() + np.log(masses[-1])


def marginal_density(joint: JointMeasure, column: int) -> Density:
    """The density of one column, with the estimated error of its CDF in its details."""
    (part, *others), name = joint.components, joint.names[column]
    plain = not others and part.adjustment is None and part.bounds is None and not part.given
    if plain and isinstance(part.map, LinearMap) and part.map.keeps(column):
        return replace(part.factors[column], name=name)
    density = Density(MarginalForm(joint, column), name)
    if joint.dim == 2:
        return density
    corners = np.full((_SHARES.size, joint.dim), np.inf)
    corners[:, column] = density.ppf(_SHARES)
    values, errors = joint.cdf(corners, return_error=True)
    return replace(density, details={"error": float((abs(values - _SHARES) + errors).max())})


def slice_density(components: Sequence[Component], given: dict[int, float], name: str, where: str) -> Density:
    """The density of the one column that is not given."""
    kept = []
    with np.errstate(all="ignore"):
        for part in components:
            fixed = part.fix(given)
            kept.append((fixed, part.log_share, _scan(fixed)[1] + part.log_share))
    top = _check_top(max(log_mass for _, _, log_mass in kept), where)
    parts, levels = zip(
        *((part, float(level - top)) for part, level, mass in kept if mass > top - 700), strict=True
    )
    return Density(SliceForm(parts, levels), name)


def condition(
    components: Sequence[Component], given: dict[int, float], where: str
) -> tuple[tuple[Component, ...], tuple[str, ...]]:
    """The components of the density of two or more remaining columns, and any note on their accuracy."""
    fixed = [part.fix(given) for part in components]
    levels = np.array([part.log_share + rest.log_mass for part, rest in zip(components, fixed, strict=True)])
    levels = np.fmax(levels, -np.inf)
    weights = np.exp(levels - _check_top(levels.max(), where))
    weights /= weights.sum()
    kept = tuple(part.with_weight(float(w)) for part, w in zip(fixed, weights, strict=True) if w > 1e-300)
    error = sum(part.weight * part.law.mass[1] / part.law.mass[0] for part in kept)
    if error > _WORST_MASS_ERROR:
        raise SymlogdensError(
            f"The density given {where} cannot be normalised to within {_WORST_MASS_ERROR:.0%}; give values "
            "nearer to the data, or fit fewer columns."
        )
    return kept, (f"The normalising constant has a relative error of at most {error:.1e}.",) * bool(error)


def _check_top(level: float, where: str) -> float:
    if not np.isfinite(level):
        raise SymlogdensError(f"The density is zero at {where}; give values inside its support.")
    return level
