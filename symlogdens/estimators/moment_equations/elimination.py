"""Solve the homogeneous moment equations: n equations in the n + 1 coefficients of N and D.

Columns come in order of degree. The solution that ends at the first column to depend on those before it
is the one of lowest degree, and the usual monic one when the system is regular.
"""

from collections.abc import Sequence
from typing import Any

import gmpy2
import numpy as np

from symlogdens.moments.standardised import is_noise


def solve_exact(rows: Sequence[Sequence[Any]]) -> list[Any]:
    """The shortest v, ending in 1, with rows · v = 0, for n rows of n + 1 rationals.

    For A u = b, give [A, −b]. Rows are kept as coprime integers. Moment matrices have large common
    factors, so these stay far shorter than the minors of fraction-free elimination, at one gcd a row.

    >>> solve_exact([[2, 1, -3], [1, 3, -4]])
    [mpq(1,1), mpq(1,1), mpq(1,1)]
    """
    pending = [_clear_denominators(row) for row in rows]
    triangle = []
    while (index := next((i for i, row in enumerate(pending) if row[0]), None)) is not None:
        pivot = pending.pop(index)
        triangle.append(pivot)
        pending = [_eliminate(row, pivot) for row in pending]
    solution = np.array([gmpy2.mpz(1)], object)
    for row in reversed(triangle):
        total = -(row[1 : solution.size + 1] @ solution)
        common = gmpy2.gcd(total, row[0])
        solution = np.append(total // common, solution * (row[0] // common))
    return [gmpy2.mpq(value, solution[-1]) for value in solution]


def _clear_denominators(row: Sequence[Any]) -> Any:
    common = gmpy2.lcm(*(value.denominator for value in row))
    return np.array([value.numerator * (common // value.denominator) for value in row], object)


def _eliminate(row: Any, pivot: Any) -> Any:
    common = gmpy2.gcd(row[0], pivot[0])
    rest = row[1:] * (pivot[0] // common) - pivot[1:] * (row[0] // common)
    return rest // (gmpy2.gcd(*rest) or 1)


def solve_twins(matrices: Any) -> Any:
    """The same in mpfr, for (twins, rows, columns) at once, giving (twins, length).

    A column depends on those before it when what is left of it is within the scatter of the twins. With
    more rows than that allows, no column may: the result is then None.
    """
    rest, triangle = matrices, []
    while rest.shape[1] and rest.shape[2]:
        clear = np.flatnonzero(~is_noise(rest[:, :, 0]).astype(bool))
        if not clear.size:
            break
        pivot = rest[:, clear[0], 1:] / rest[:, clear[0], :1]
        triangle.append(pivot)
        rest = np.delete(rest, clear[0], axis=1)
        rest = rest[:, :, 1:] - rest[:, :, :1] * pivot[:, None, :]
    if not rest.shape[2]:
        return None
    solution = np.full((len(matrices), 1), gmpy2.mpfr(1))
    for row in reversed(triangle):
        solution = np.hstack([-(row[:, : solution.shape[1]] * solution).sum(axis=1, keepdims=True), solution])
    return solution
