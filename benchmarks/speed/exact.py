"""The exact engine beside SymPy's own linear solver."""

from fractions import Fraction

import sympy

import symlogdens as sld
from benchmarks.speed.timing import race
from symlogdens.estimators.moment_equations.elimination import solve_exact

# With D = x C(x), these degrees leave 55 unknown coefficients in N and the monic C.
NU, DELTA = 28, 27


def _moments(weights, count):
    """The raw moments from order 0 of a weighted sum of squared normal variables."""
    form = sld.Moments.quadratic_form(weights)
    return [form[k] for k in range(count + 1)]


def _equations(m):
    """Equation (5), as rows [A, -b]."""
    return [
        [m[i + h] for i in range(NU + 1)] + [(j + h + 1) * m[j + h] for j in range(DELTA)]
        for h in range(NU + DELTA)
    ]


def exact(rng, data):
    many, few = _moments(["3/5", "3/10", "1/10"], 3 * NU), _moments(["5/11", "4/11", "1/7", "1/13"], 24)
    rows = _equations(many)
    matrix = sympy.Matrix(rows)
    fractions = [[Fraction(entry.p, entry.q) for entry in row] for row in rows]

    def lu_solve():
        sympy.core.cache.clear_cache()
        return matrix[:, :-1].LUsolve(-matrix[:, -1])

    def to_latex():
        return sld.dlda(sld.Moments.from_raw(many[1:], support=(0, None)), NU, DELTA).latex()

    def search():
        return sld.approximate(sld.Moments.from_raw(few[1:], support=(0, None)))

    assert list(lu_solve()) == [sympy.Rational(str(value)) for value in solve_exact(fractions)[:-1]]
    peer = "`Matrix.LUsolve` of 55 unknowns"
    yield race("solve 55 unknowns exactly", peer, 8, lambda: solve_exact(fractions), lu_solve)
    yield race("55 unknowns, from moments to LaTeX", peer, 1, to_latex, lu_solve)
    yield race("choose degrees from 24 moments", peer, 1, search, lu_solve)
