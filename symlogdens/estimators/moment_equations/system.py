"""The moment equations E[(gD)' + gN] = 0, for the test functions g = w·x^h.

D = F·C, where F holds the fixed roots and C is unknown. The weight w vanishes at each finite end that is
not a root of F, so that integrating by parts leaves nothing at the ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.moments.standardised import times_linear


@dataclass(frozen=True)
class System:
    """Degrees of N and D, the fixed roots of D, and the roots of the weight w."""

    nu: int
    delta: int
    roots: tuple[sympy.Expr, ...]
    weight_roots: tuple[sympy.Expr, ...]

    @property
    def unknowns(self) -> int:
        return self.nu + 1 + self.delta - len(self.roots)

    @property
    def is_pearson(self) -> bool:
        """Whether the equations fix every moment from order 0, so that the solution has the given ones."""
        return self.nu <= 1 and self.delta <= 2 and not self.weight_roots

    def split(self, solution: list[Any]) -> tuple[list[Any], list[Any]]:
        """The coefficients of N and of C."""
        if len(solution) <= self.nu + 1:
            raise SymlogdensError(f"The equations for nu={self.nu} do not determine N; choose other degrees.")
        return solution[: self.nu + 1], solution[self.nu + 1 :]

    def equations(self, order: int) -> int:
        """How many equations the moments up to `order` give."""
        return order + 1 - len(self.weight_roots) - max(self.nu, self.delta - 1)

    @property
    def order(self) -> int:
        """The highest moment that the solution needs."""
        return self.unknowns - self.equations(0)


def place_roots(
    nu: int, delta: int, support: Sequence[sympy.Expr], roots: Sequence[sympy.Expr] | None, exact: bool = True
) -> System:
    """The system with these fixed roots; None takes the finite ends, as far as δ allows."""
    ends = [end for end in support if not end.is_infinite]
    fixed = tuple(ends[:delta] if roots is None else roots)
    return System(nu, delta, fixed, tuple(end for end in ends if exact and end not in fixed))


def build_matrices(system: System, moments: Any, locate: Any, equations: int) -> Any:
    """The equations (twins, equations, unknowns + 1) in the coefficients of N and then C, from degree 0.

    `moments` (twins, orders) are of any number type, and `locate` gives a root in each twin, (twins,).
    """
    # E[(x^k)'] = k E[x^(k − 1)], and multiplying by x − root acts on both functionals alike.
    orders = np.arange(1, moments.shape[1] + 1).astype(object)
    plain, derived = moments, np.hstack([0 * moments[:, :1], moments * orders])
    for root in system.weight_roots:
        plain = times_linear(plain, locate(root))
    for root in (*system.weight_roots, *system.roots):
        derived = times_linear(derived, locate(root))
    h = np.arange(equations)[:, None]
    free = system.delta - len(system.roots)
    return np.concatenate(
        [plain[:, h + np.arange(system.nu + 1)], derived[:, h + np.arange(free + 1)]], axis=2
    )
