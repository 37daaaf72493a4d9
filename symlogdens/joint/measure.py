"""What a joint density shares with the paper's signed function: a formula, and the mass of boxes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array
from symlogdens.joint.component import Component
from symlogdens.joint.formula import JointFormula, Sheet, exponential
from symlogdens.joint.law import PLANE_ERROR
from symlogdens.joint.points import read_points


@dataclass(frozen=True, eq=False, repr=False)
class JointMeasure:
    """A weighted sum of components, with a name for each variable. Points have shape (..., dim)."""

    components: tuple[Component, ...]
    names: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(set(self.names)) < max(2, self.dim) or {part.dim for part in self.components} != {self.dim}:
            raise SymlogdensError("A joint density needs a different name for each of two or more variables.")
        if abs(sum(part.weight for part in self.components) - 1) > 1e-9:
            raise SymlogdensError("The weights of a joint density's components must sum to 1.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @property
    def dim(self) -> int:
        """The number of variables."""
        return len(self.names)

    @cached_property
    def symbols(self) -> tuple[sympy.Symbol, ...]:
        """The variables of `expr`."""
        return tuple(sympy.Symbol(name, real=True) for name in self.names)

    def formula(self) -> JointFormula:
        """The function as named pieces: mapped variables, their densities, adjustment and Jacobian."""
        taken, several = set(self.names), len(self.components) > 1
        shared: dict[Any, str] = {}
        formulas = (
            part.write(
                Sheet(taken, label if several else None, shared), self.symbols, exponential(part.log_share)
            )
            for label, part in enumerate(self.components, 1)
        )
        return JointFormula(self.symbols, tuple(formulas))

    @cached_property
    def expr(self) -> sympy.Expr:
        """The formula of `pdf` as one expression, valid wherever the variables are within their bounds."""
        return self.formula().expr

    def cdf(self, x: Any, return_error: bool = False) -> Any:
        """P(X_1 ≤ x_1, ..., X_d ≤ x_d). See `probability` for its error."""
        x = read_points(x, self.names)
        return self.probability(np.full_like(x, -np.inf), x, return_error)

    def sf(self, x: Any, return_error: bool = False) -> Any:
        """P(X_1 > x_1, ..., X_d > x_d), which is not 1 - `cdf`. See `probability` for its error."""
        x = read_points(x, self.names)
        return self.probability(x, np.full_like(x, np.inf), return_error)

    def probability(self, lower: Any, upper: Any, return_error: bool = False) -> Any:
        """P(lower < X ≤ upper in every variable); the corners may be infinite.

        For two variables the error is below 1e-6. For more it is that of 131,072 fixed Sobol points,
        typically 1e-4 to 1e-3. With `return_error`, a bound on it that holds with 99.9% confidence is
        returned too.
        """
        lower, upper = read_points(lower, self.names), read_points(upper, self.names)
        try:
            lower, upper = np.broadcast_arrays(lower, upper)
        except ValueError:
            raise SymlogdensError(
                f"The corners have shapes {lower.shape} and {upper.shape}; match them."
            ) from None
        known = ~np.isnan(lower).any(axis=-1) & ~np.isnan(upper).any(axis=-1)
        values, errors = np.full(known.shape, np.nan), np.full(known.shape, np.nan)
        values[known], errors[known] = self.box_masses(lower[known], upper[known])
        return (values[()], errors[()]) if return_error else values[()]

    def box_masses(self, lower: Array, upper: Array, tolerance: float = PLANE_ERROR) -> tuple[Array, Array]:
        """`probability` and its errors, for corners of shape (n, dim) without NaN."""
        with np.errstate(all="ignore"):
            parts = [
                part.weight * np.array(part.law.probability(lower, upper, tolerance))
                for part in self.components
            ]
        values, errors = np.sum(parts, axis=0)
        return values, errors
