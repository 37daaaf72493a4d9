"""Solutions of the moment equations as trial densities in floats, screened without any closed form."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.polynomial import polynomial

from symlogdens.errors import SymlogdensError
from symlogdens.estimators.moment_equations.grid import Grid
from symlogdens.estimators.moment_equations.ratio import solve_standardised
from symlogdens.estimators.moment_equations.shape import Shape, features
from symlogdens.estimators.moment_equations.system import System, place_roots
from symlogdens.forms.form import Array
from symlogdens.moments.standardised import Standardised


def _list_systems(moments: Standardised) -> Iterator[System]:
    """The degrees worth solving: low δ, and ν near δ, which converges fastest. Finite ends are roots."""
    ends, is_even = sum(end.is_finite for end in moments.support), moments.is_even
    for delta in range(ends, moments.order // 2 + 2):
        for nu in range(max(delta - 1, 0), delta + (4 if delta > ends + 2 else 6)):
            system = place_roots(nu, delta, moments.support, None)
            has_parity = nu % 2 and not delta % 2
            may_decay = ends or (nu - delta) % 2 or nu == delta
            if system.order <= moments.order and may_decay and (has_parity or not is_even):
                yield system


class Fractions:
    """N/D in z as a polynomial, given by its integral from degree 1, plus Σ residue / (z − root)."""

    def __init__(self, system: System, moments: Standardised) -> None:
        solution = solve_standardised(system, moments, system.unknowns)
        if solution is None:
            raise SymlogdensError("the moments carry too few digits")
        top, free = (part[0] for part in solution)
        with moments.context:
            fixed = [moments.locate(root)[0] for root in system.roots]
            bottom = free
            for root in fixed:
                bottom = np.convolve(bottom, [-root, 1])
            self.integral: Any = np.trim_zeros(polynomial.polyint(_quotient(top, bottom))[1:], "b")
        if not np.isfinite(np.append(top, free).astype(float)).all():
            raise SymlogdensError("its coefficients are beyond floating point")
        self.roots = np.append(np.array(fixed, float), np.roots(free[::-1].astype(float))) + 0j
        gaps = self.roots[:, None] - self.roots + np.eye(self.roots.size)
        self.residues = polynomial.polyval(self.roots, top.astype(float)) / gaps.prod(axis=1)

    def natural_ends(self, declared: tuple[float, float]) -> tuple[float, float]:
        """The declared support, cut at the nearest real roots on either side of the mean."""
        real = self.roots.real[self.roots.imag == 0]
        return max([declared[0], *real[real < 0]]), min([declared[1], *real[real > 0]])

    def _fold(self, grid: Grid) -> tuple[Any, Any, list[int]]:
        """Roots and residues in the grid's variable w, one of each conjugate pair, and which are its ends."""
        roots, kept = self.roots, self.roots.imag >= 0
        if grid.is_even:
            kept &= np.where(abs(roots.real) < 1e-9 * abs(roots), roots.imag > 0, roots.real > 0)
            roots = np.where(abs((roots**2).imag) < 1e-8 * abs(roots**2), (roots**2).real, roots**2)
        return (
            roots[kept],
            self.residues[kept],
            [int(np.argmin(abs(roots[kept] - e))) for e in grid.end_roots],
        )

    def free_roots(self, grid: Grid) -> Array:
        """The roots in w, other than the grid's ends."""
        roots, _, at_ends = self._fold(grid)
        return np.delete(roots, at_ends)

    def to_shape(self, grid: Grid) -> Shape:
        """The density on a grid whose finite ends are among the roots. Roots too near it are left out."""
        roots, residues, at_ends = self._fold(grid)
        integral = np.trim_zeros(self.integral[1::2], "b") if grid.is_even else self.integral
        others = [i for i in np.flatnonzero(grid.resolves(roots)) if i not in at_ends]
        paired = roots[others].imag > 0
        own = residues[others] * (1 + paired)
        coefficients = np.concatenate([integral, residues[at_ends].real, own.real, -own.imag[paired]])
        return Shape(
            grid, integral.size, roots[others], features(grid, integral.size, roots[others]), coefficients
        )


def solve_all(moments: Standardised) -> dict[System, Fractions | str]:
    """The solution of each system that is worth solving, or why it has none."""
    solved: dict[System, Fractions | str] = {}
    for system in _list_systems(moments):
        try:
            solved[system] = Fractions(system, moments)
        except SymlogdensError as refusal:
            solved[system] = str(refusal)
    return solved


def _quotient(top: Any, bottom: Any) -> Array:
    """The polynomial part of top / bottom, for a monic bottom; coefficients from degree 0."""
    rest, quotient = top.copy(), []
    while rest.size >= bottom.size:
        quotient.append(float(rest[-1]))
        rest[-bottom.size :] -= rest[-1] * bottom
        rest = rest[:-1]
    return np.array(quotient[::-1] or [0.0])
