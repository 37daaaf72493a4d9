"""The polynomial that gives the base density the wanted joint moments, and the density that results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import mpmath
import numpy as np
from numpy.polynomial.polynomial import polyvander

from symlogdens.candidates import Candidate
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.exact import Declared
from symlogdens.forms.form import Array
from symlogdens.joint.component import Component, close_box
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap
from symlogdens.joint.polynomial import PolynomialAdjustment, PositivePart
from symlogdens.limits import whole_number

# The highest p that may be asked for, by the number of variables.
_LIMITS = {2: 14, 3: 10, 4: 7}
_MATCH = 1e-8


def check_degree(p: Any, dim: int) -> int | None:
    """Refuse more variables, or a higher p, than the method takes."""
    if dim not in _LIMITS:
        raise SymlogdensError(
            f"The method of moments takes at most {max(_LIMITS)} variables, as its polynomial has "
            f"(p + 1)^{dim} terms; use fewer, or for data the default method."
        )
    return None if p is None else whole_number(p, f"With {dim} variables, p", 0, _LIMITS[dim])


def per_column(value: Any, name: str, dim: int, nested: bool = False) -> list[Any]:
    """An option that has one value for all columns or one for each. A `nested` value is itself a list."""
    listed = isinstance(value, list | tuple | np.ndarray)
    if not listed or (
        nested and not any(v is None or isinstance(v, list | tuple | np.ndarray) for v in value)
    ):
        return [value] * dim
    if len(value) != dim:
        raise SymlogdensError(f"{name} is {value!r}; give one value, or one for each of the {dim} columns.")
    return list(value)


def solve_adjustment(factors: Sequence[Density], cube: Array) -> PolynomialAdjustment:
    """Solve M d = cube. M is the Kronecker product of the factors' Hankel matrices: one axis at a time."""
    p = len(cube) - 1
    hankels = [_hankel(factor, p) for factor in factors]
    with mpmath.workdps(80):
        solution = np.frompyfunc(mpmath.mpf, 1, 1)(cube)
        for hankel in hankels:
            solution = np.tensordot(solution, (mpmath.matrix(hankel.tolist()) ** -1).tolist(), (0, 1))
        coefficients = solution.astype(float)
    sizes = abs(coefficients)
    for hankel in hankels:
        sizes = np.tensordot(sizes, np.sqrt(np.diag(hankel)), (0, 0))
    if not sizes * np.finfo(float).eps < _MATCH:
        raise SymlogdensError(
            f"With p = {p} the polynomial's terms cancel beyond floating point, because the marginals have "
            "too little mass where the moments put it; lower p, or choose other nu and delta."
        )
    return PolynomialAdjustment(coefficients)


def _hankel(factor: Density, p: int) -> Array:
    """The matrix of E[y^(i + j)] for i and j up to p."""
    if not np.isfinite(factor.moment(2 * p)):
        raise SymlogdensError(f"p = {p} needs marginals with a moment of order {2 * p}; lower p, or delta.")
    nodes, weights = factor.quadrature()
    with np.errstate(all="ignore"):
        roots = polyvander(nodes, p) * np.sqrt(weights)[:, None]
    roots = roots[np.isfinite(roots).all(axis=1)]
    return roots.T @ roots


def assemble(
    whitening: LinearMap,
    factors: Sequence[Density],
    cube: Array,
    names: tuple[str, ...],
    box: Sequence[Declared],
) -> JointDensity:
    """The positive part of the paper's function for these moments, cut to the declared box."""
    adjustment = PositivePart(solve_adjustment(factors, cube)) if len(cube) > 1 else None
    details: dict[str, Any] = {
        key: tuple(factor.details[key] for factor in factors) for key in ("nu", "delta")
    }
    component = Component(whitening, tuple(factors), adjustment, bounds=close_box(box))
    return JointDensity((component,), names, details=details | {"p": len(cube) - 1})


def choose(fits: dict[int, JointDensity], candidates: dict[int, Candidate], p: int) -> JointDensity:
    """The fit of degree p, with the record of the search and a note on its negative part."""
    joint = fits[p]
    tried = tuple(replace(candidate, chosen=degree == p) for degree, candidate in candidates.items())
    note = (
        f"The paper's function has a negative part of mass {joint.negative_mass:.2g}; this density is its "
        "positive part, renormalised."
    )
    return replace(joint, candidates=tried, notes=(note,) if joint.negative_mass > _MATCH else ())
