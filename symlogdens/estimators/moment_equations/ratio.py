"""N and D from numeric moments: exactly where they are rational, and in checked high precision otherwise."""

from dataclasses import replace
from typing import Any, NamedTuple

import gmpy2
import numpy as np
import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.estimators.moment_equations.elimination import solve_exact, solve_twins
from symlogdens.estimators.moment_equations.system import System, build_matrices
from symlogdens.moments.standardised import Standardised, is_noise, scatter, to_mpq

X = sympy.Symbol("x")
_DIGITS = 60


class Ratio(NamedTuple):
    """f'/f in the user's variable, with D monic and uncancelled, and the degrees that it comes to."""

    numerator: sympy.Poly
    denominator: sympy.Poly
    nu: int
    delta: int


def exact_ratio(system: System, raw: list[sympy.Expr]) -> Ratio:
    """Solve with rational moments, roots and ends."""
    moments = np.array([[to_mpq(value, 0) for value in raw]])
    matrix = build_matrices(system, moments, lambda root: np.array([to_mpq(root, 0)]), system.unknowns)
    solution = solve_exact(matrix[0])
    top, free = (sympy.Poly(list(c[::-1]), X, domain="QQ") for c in _split(solution, system))
    bottom = free * sympy.Poly(sympy.prod(X - root for root in system.roots), X, domain="QQ")
    common = top.gcd(bottom)
    return Ratio(top, bottom, max(top.quo(common).degree(), 0), bottom.quo(common).degree())


def solve_standardised(system: System, moments: Standardised, equations: int) -> tuple[Any, Any] | None:
    """Coefficients of N and C in z, from degree 0, with leading ones that are noise solved away.

    None if no solution with D ≠ 0 satisfies all the equations.
    """
    with moments.context:
        solution = solve_twins(build_matrices(system, moments.values, moments.locate, equations))
        if solution is None or solution.shape[1] <= system.nu + 1:
            return None
        top, free = solution[:, : system.nu + 1], solution[:, system.nu + 1 :]
        if system.nu and is_noise(top[:, -1]):
            lower = solve_standardised(replace(system, nu=system.nu - 1), moments, equations)
            if lower is not None:
                return lower
        # What vanishes to the last digits is a true zero, as by symmetry.
        top, free = (np.where(is_noise(c) & (scatter(c) < 1e-12), 0, c[0]) for c in (top, free))
        return top, free


def precise_ratio(system: System, moments: Standardised, equations: int) -> Ratio:
    """Solve in mpfr, lowering the degrees to those that the digits of the moments can tell apart."""
    solution = solve_standardised(system, moments, equations)
    if solution is None:
        raise SymlogdensError(
            f"The moments carry too few digits for nu={system.nu}; lower it, or give them as fractions."
        )
    top, free = solution
    delta = free.size - 1 + len(system.roots)
    with moments.context:
        centre, scale = gmpy2.mpfr(moments.centres[0]), gmpy2.mpfr(moments.scale)
        bottom = free
        for root in system.roots:
            bottom = np.convolve(bottom, [-moments.locate(root)[0], 1])
        digits = _DIGITS + delta * len(str(int(abs(centre) / scale)))
        numerator = _in_user_variable(top * scale ** (delta - 1), centre, scale, digits)
        denominator = _in_user_variable(bottom * scale**delta, centre, scale, digits)
    return Ratio(numerator, denominator, top.size - 1, delta if top.any() else 0)


def _in_user_variable(coefficients: Any, centre: Any, scale: Any, digits: int) -> sympy.Poly:
    """Expand Σ c_k ((x − centre) / scale)^k. A sum that cancels to the last digits is 0."""
    result, size = np.zeros(0, object), np.zeros(0, object)
    for coefficient in coefficients[::-1]:
        result = np.append(result, 0) / scale - np.append(0, result) * (centre / scale)
        size = np.append(size, 0) / scale + np.append(0, size) * abs(centre / scale)
        result[-1] += coefficient
        size[-1] += abs(coefficient)
    kept = np.where(abs(result) * 10**digits > size, result, 0)
    return sympy.Poly([sympy.Float(str(c), digits) if c else 0 for c in kept], X)


def _split(solution: list[Any], system: System) -> tuple[list[Any], list[Any]]:
    if len(solution) <= system.nu + 1:
        raise SymlogdensError(f"The equations for nu={system.nu} do not determine N; choose other degrees.")
    return solution[: system.nu + 1], solution[system.nu + 1 :]
