"""The density of several variables."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.density.density import Density
from symlogdens.density.result import Result
from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact
from symlogdens.forms.form import Array
from symlogdens.joint.component import add_logarithms
from symlogdens.joint.law import PLANE_ERROR
from symlogdens.joint.measure import JointMeasure
from symlogdens.joint.points import evaluate_at, find_variable, read_points
from symlogdens.joint.polynomial import PolynomialAdjustment, PositivePart
from symlogdens.joint.reduction import condition, marginal_density, slice_density
from symlogdens.joint.signed import SignedFunction


@dataclass(frozen=True, eq=False, repr=False)
class JointDensity(Result, JointMeasure):
    """A probability law of several variables: a formula, and a distribution.

    Points have shape (..., dim), and variables are named by position or by name. Outside the support `pdf` is
    0, and NaN gives NaN. The entries of `details` can be read as attributes.

    >>> import symlogdens as sld
    >>> j = sld.approximate(sld.JointMoments.normal([0, 0], [[1, "1/2"], ["1/2", 1]]), nu=1, p=0)
    >>> print(f"{j.cdf([0, 0]):.6f} {j.conditional({0: 1}).mean():.6f}")
    0.333333 0.500000
    """

    candidates: tuple[Candidate, ...] = ()
    notes: tuple[str, ...] = ()
    details: dict[str, int | float | str | tuple[int | str, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        if any(isinstance(part.adjustment, PolynomialAdjustment) for part in self.components):
            raise SymlogdensError(
                "A polynomial adjustment can be negative; a density takes its positive part."
            )

    # The distribution

    def pdf(self, x: Any) -> Any:
        """The density."""
        with np.errstate(all="ignore"):
            return np.exp(self.logpdf(x))

    def logpdf(self, x: Any) -> Any:
        """The logarithm of `pdf`, also where that underflows."""

        def levels(points: Array) -> Array:
            return add_logarithms([part.log_kernel(points) + part.log_share for part in self.components])

        return evaluate_at(levels, read_points(x, self.names), -np.inf)

    def box_masses(self, lower: Array, upper: Array, tolerance: float = PLANE_ERROR) -> tuple[Array, Array]:
        values, errors = super().box_masses(lower, upper, tolerance)
        whole = (lower == -np.inf).all(axis=1) & (upper == np.inf).all(axis=1)
        return np.where(whole, 1.0, values.clip(0, 1)), errors

    def rvs(self, size: Any = None, random_state: Any = None) -> Array:
        """Random points, of shape (*size, dim). `random_state` is a seed or a NumPy generator."""
        legacy = isinstance(random_state, np.random.RandomState)
        generator = random_state if legacy else np.random.default_rng(random_state)
        try:
            points = np.empty((*np.broadcast_shapes(() if size is None else size), self.dim))
        except (TypeError, ValueError):
            raise SymlogdensError(f"size is {size!r}; give a whole number or a tuple of them.") from None
        weights = [part.weight for part in self.components]
        chosen = generator.choice(len(weights), points.shape[:-1], p=weights)
        with np.errstate(all="ignore"):
            for index, part in enumerate(self.components):
                points[chosen == index] = part.law.sample(int(np.sum(chosen == index)), generator)
        return points

    def marginal(self, variable: Any) -> Density:
        """The density of one variable. Its `expr` is as a rule an unevaluated integral."""
        return marginal_density(self, find_variable(variable, self.names))

    def conditional(self, values: Mapping[Any, float]) -> "Density | JointDensity":
        """The density of the other variables, given {variable: value}; a `Density` if one is left."""
        if not isinstance(values, Mapping):
            raise SymlogdensError(f"Give the values as a dictionary, such as {{{self.names[0]!r}: 1.5}}.")
        numbers = {find_variable(key, self.names): to_exact(value) for key, value in values.items()}
        if not all(number.is_number and math.isfinite(number) for number in numbers.values()):
            raise SymlogdensError(f"The given values are {dict(values)}; give finite numbers.")
        if len(numbers) < len(values) or len(numbers) == self.dim:
            raise SymlogdensError("Give each variable at most once, and leave at least one of them free.")
        if not numbers:
            return self
        given = {column: float(number) for column, number in numbers.items()}
        names = tuple(name for column, name in enumerate(self.names) if column not in given)
        where = ", ".join(f"{self.names[column]} = {value:.10g}" for column, value in given.items())
        if len(names) == 1:
            return slice_density(self.components, given, names[0], where)
        components, notes = condition(self.components, given, where)
        return JointDensity(components, names, notes=notes)

    # Its parts

    @cached_property
    def base(self) -> "JointDensity":
        """The density without its adjustment."""
        return JointDensity(tuple(replace(part, adjustment=None) for part in self.components), self.names)

    @property
    def factors(self) -> tuple[Density, ...]:
        """The densities of the mapped variables; for a mixture, those of one component after another."""
        return tuple(factor for part in self.components for factor in part.factors)

    @cached_property
    def _polynomial(self) -> PolynomialAdjustment | None:
        (part, *others) = self.components
        paper = isinstance(part.adjustment, PositivePart) and not others and not part.given
        return part.adjustment.polynomial if paper else None  # type: ignore[union-attr]

    @cached_property
    def signed(self) -> "SignedFunction | JointDensity":
        """The paper's own function, of which this is the positive part; for other fits, the density."""
        if self._polynomial is None:
            return self
        return SignedFunction(
            (replace(self.components[0], adjustment=self._polynomial, bounds=None),), self.names
        )

    @cached_property
    def negative_mass(self) -> float:
        """The integral of max(0, -`signed`)."""
        with np.errstate(all="ignore"):
            return 0.0 if self._polynomial is None else max(self.components[0].law.uncut_mass - 1, 0.0)

    # What it turns into

    def plot(self, data: Any = None, ax: Any = None, kind: str | None = None) -> Any:
        """Draw contours with marginals, a surface or all pairs, over `data` if given."""
        from symlogdens.output.joint_plots import plot_joint

        return plot_joint(self, data, ax, kind)
