"""N and D from numeric moments: exactly where they are rational, and in checked high precision otherwise."""

from dataclasses import replace
from fractions import Fraction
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
_BY_CHANCE = 1e-5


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
    top, free = (sympy.Poly(list(c[::-1]), X, domain="QQ") for c in system.split(solution))
    bottom = free * sympy.Poly(sympy.prod(X - root for root in system.roots), X, domain="QQ")
    common = top.gcd(bottom)
    return Ratio(top, bottom, max(top.quo(common).degree(), 0), bottom.quo(common).degree())


def solve_standardised(system: System, moments: Standardised, equations: int) -> tuple[Any, Any] | None:
    """Coefficients (twins, terms) of N and C in z, from degree 0, without leading ones that are noise.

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
        top, free = (np.where(is_noise(c) & (scatter(c) < 1e-12), 0 * c, c) for c in (top, free))
        return top, free


def precise_ratio(system: System, moments: Standardised, equations: int) -> Ratio:
    """Solve in mpfr, lowering the degrees to those that the digits of the moments can tell apart."""
    solution = solve_standardised(system, moments, equations)
    if solution is None:
        raise SymlogdensError(
            f"The moments carry too few digits for nu={system.nu}; lower it, or give them as fractions."
        )
    top, bottom = solution
    with moments.context:
        for root in system.roots:
            bottom = _times_linear(bottom, moments.locate(root))
        delta, scale = bottom.shape[1] - 1, gmpy2.mpfr(moments.scale)
        parts = [_in_user_variable(c, moments) for c in (top * scale ** (delta - 1), bottom * scale**delta)]
        digits = _DIGITS + delta * len(str(int(abs(moments.centres[0]) / scale)))
        short = [[_short_fraction(c) for c in part.T] for part in parts]
        if any(None in part for part in short):
            short = [[_to_float(c, digits) for c in part.T] for part in parts]
    numerator, denominator = (sympy.Poly(part[::-1], X) for part in short)
    return Ratio(numerator, denominator, top.shape[1] - 1, delta if top[0].any() else 0)


def _times_linear(coefficients: Any, root: Any) -> Any:
    """Multiply polynomials (twins, terms), given from degree 0, by x − root."""
    zero = 0 * coefficients[:, :1]
    return np.hstack([zero, coefficients]) - root[:, None] * np.hstack([coefficients, zero])


def _in_user_variable(coefficients: Any, moments: Standardised) -> Any:
    """Expand Σ c_k ((x − centre) / scale)^k in each twin."""
    result = coefficients[:, -1:]
    for k in reversed(range(coefficients.shape[1] - 1)):
        result = _times_linear(result, moments.centres) / moments.scale
        result[:, 0] += coefficients[:, k]
    return result


def _short_fraction(twins: Any) -> sympy.Rational | None:
    """The fraction within the noise of a coefficient, if it is too short to be there by chance."""
    value = Fraction(*map(int, gmpy2.mpq(twins[0]).as_integer_ratio()))
    noise = 3 * scatter(twins) + abs(twins[0]) / 10**_DIGITS
    longest = min(int(gmpy2.sqrt(_BY_CHANCE / noise)), 10**12) if noise else 1
    if longest < 1 or abs((short := value.limit_denominator(longest)) - twins[0]) > noise:
        return None
    return sympy.Rational(short)


def _to_float(twins: Any, digits: int) -> sympy.Expr:
    """A coefficient that is 0 but for the rounding of the arithmetic is written as 0."""
    vanishes = abs(twins[0]) <= scatter(twins) / 10**20
    return sympy.S.Zero if vanishes else sympy.Float(str(twins[0]), digits)
