"""The approximant with its degrees given, and the paper's algorithm."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sympy import Rational, exp, pi, rf, sqrt

import symlogdens as sld
from symlogdens import Moments, SymlogdensError
from symlogdens.estimators.moment_equations.elimination import solve_exact
from tests.conformance import check_density
from tests.moments.laws import beta, first, gamma, normal, student

x = sympy.Symbol("x", real=True)
EXAMPLE = Moments.mixture([beta(2, 20), beta(3, 2)])
INVERSE_GAMMA = Moments.from_raw(lambda k: 2**k / rf(9 - k, k) if k < 9 else None, (0, None))
F = Moments.from_raw(lambda k: 3**k * rf(3, k) / rf(9 - k, k) if k < 9 else None, (0, None))
# Moments, the lowest degrees, and the density.
FAMILY = {
    "normal": (normal(1, 4), (1, 0), exp(-((x - 1) ** 2) / 8) / sqrt(8 * pi)),
    "uniform": (2 * beta(1, 1) + 1, (0, 0), Rational(1, 2)),
    "exponential": (gamma(1, 3), (0, 0), exp(-x / 3) / 3),
    "gamma": (gamma(Rational(5, 2)), (1, 1), 4 * x ** Rational(3, 2) * exp(-x) / (3 * sqrt(pi))),
    "beta": (beta(2, 3), (1, 2), 12 * x * (1 - x) ** 2),
    "inverse gamma": (INVERSE_GAMMA, (1, 2), 2**9 * x**-10 * exp(-2 / x) / 40320),
    "F": (F, (1, 2), 495 * x**2 / (27 * (1 + x / 3) ** 12)),
    "Student": (student(5), (1, 2), 8 / (3 * pi * sqrt(5) * (1 + x**2 / 5) ** 3)),
}


def example_pdf(points):
    return (stats.beta.pdf(points, 2, 20) + stats.beta.pdf(points, 3, 2)) / 2


def coefficients(polynomial):
    return [float(c) for c in reversed(polynomial.all_coeffs())]


def test_example_2_1_with_the_ends_as_roots():
    d = sld.dlda(EXAMPLE, 4, 4)
    assert d.numerator.LC() == Rational(-2564051625178713516, 17389448301694475299)
    a = [-0.030669404, 0.708509713, -3.069502871, 3.209838433, -0.147448705]
    assert coefficients(d.numerator) == pytest.approx(a, abs=1e-9)
    assert coefficients(d.denominator) == pytest.approx(
        [0, -0.039864502, 0.406987713, -1.367123211, 1], abs=1e-9
    )
    assert sld.isd(d, example_pdf) == pytest.approx(0.00601, abs=5e-6)
    check_density(d)


def test_example_2_1_as_printed_solves_equation_5_exactly():
    d = sld.dlda(EXAMPLE, 4, 4, roots=(), boundary="drop")
    a = [-0.025177, 0.628301, -2.674027, 2.634484, 0.070633]
    assert coefficients(d.numerator) == pytest.approx(a, abs=1e-6)
    assert coefficients(d.denominator) == pytest.approx(
        [0.000209, -0.049837, 0.462195, -1.412516, 1], abs=1e-6
    )
    for h in range(9):
        equation = (d.denominator * x**h).diff() + d.numerator * x**h
        assert sum(c * EXAMPLE[k] for (k,), c in equation.terms()) is sympy.S.Zero
    assert sld.isd(d, example_pdf) == pytest.approx(0.0108, abs=5e-5)


@pytest.mark.parametrize(("nu", "isd"), [(8, "1.6e-05"), (12, "1.7e-09")])
def test_example_2_1_converges(nu, isd):
    assert f"{sld.isd(sld.dlda(EXAMPLE, nu, 4), example_pdf):.1e}" == isd


def test_the_papers_algorithm_stops_at_the_first_nu_within_the_tolerance():
    d = sld.approximate(EXAMPLE, target=example_pdf, delta=4, tolerance=1e-4)
    *before, last = d.candidates
    assert last.chosen and last.settings == {"nu": d.nu, "delta": 4}
    assert all(c.reason or c.score > 1e-4 for c in before)
    direct = integrate.quad(lambda p: (d.pdf(p) - example_pdf(p)) ** 2, 0, 1)[0]
    assert d.isd == last.score == pytest.approx(direct, rel=1e-4) and direct < 1e-4


def test_the_papers_algorithm_says_when_the_moments_run_out():
    d = sld.approximate(EXAMPLE, target=example_pdf, delta=4, max_order=10)
    assert d.nu == 4 and "above the tolerance" in d.notes[-1]


@pytest.mark.parametrize("name", FAMILY)
def test_exact_moments_give_the_exact_law(name):
    moments, degrees, formula = FAMILY[name]
    for d in (sld.dlda(moments, 1, 2), sld.approximate(moments, max_order=10)):
        assert sympy.simplify(d.expr - formula) == 0 and not d.expr.has(sympy.Float)
        assert (d.nu, d.delta) == degrees
    assert d.error < 1e-12 or name == "Student"
    check_density(d)


def test_pearson_iv():
    def kernel(points):
        return (1 + points**2) ** -6 * np.exp(3 * np.arctan(points))

    total, *integrals = (
        integrate.quad(lambda p, k=k: p**k * kernel(p), -np.inf, np.inf, epsabs=0, epsrel=1e-13)[0]
        for k in range(5)
    )
    d = sld.dlda(Moments.from_raw([value / total for value in integrals]), 1, 2)
    points = np.linspace(-3, 8, 12)
    assert d.pdf(points) == pytest.approx(kernel(points) / total, rel=1e-9)
    check_density(d)


@pytest.mark.parametrize(
    "moments",
    [gamma(3, support=None), beta(2, 5, None), beta(1, 1, None), beta(Rational(1, 5), Rational(1, 4), None)],
)
def test_an_undeclared_support_ends_at_the_roots(moments):
    d = sld.dlda(moments, 1, 2)
    assert d.support()[0] == 0
    assert [d.moment(k) for k in range(1, 7)] == pytest.approx(list(map(float, first(moments, 6))), rel=1e-9)


def test_irrational_moments_are_solved_in_high_precision():
    d = sld.dlda(gamma(sqrt(2), pi), 3, 3)
    assert (d.nu, d.delta) == (1, 1)
    assert abs(d.numerator.LC() + 1 / pi) < 1e-40
    assert d.cdf(2.0) == pytest.approx(stats.gamma.cdf(2, 2**0.5, scale=np.pi), rel=1e-12)


def test_plda_recovers_a_truncated_normal_only_with_the_boundary_term():
    moments = Moments.from_pdf(exp(-(x**2) / 2), x, (0, 2))
    points = np.linspace(0.1, 1.9, 5)
    truth = stats.truncnorm.pdf(points, 0, 2)
    assert sld.plda(moments, 1).pdf(points) == pytest.approx(truth, rel=1e-12)
    assert sld.plda(moments, 1, boundary="drop").pdf(points) != pytest.approx(truth, rel=0.1)


def test_degrees_without_a_monic_solution_are_lowered_and_reported():
    d = sld.dlda(gamma(1) - gamma(1), 3, 3)
    assert (d.nu, d.delta) == (d.numerator.degree(), d.denominator.degree()) != (3, 3)
    assert "come down" in d.notes[0]


@given(
    st.lists(st.lists(st.fractions(-9, 9, max_denominator=9), min_size=5, max_size=5), min_size=4, max_size=4)
)
def test_elimination_finds_the_shortest_null_vector(rows):
    expected = list(sympy.Matrix(rows).nullspace()[0])
    found = [Fraction(int(v.numerator), int(v.denominator)) for v in solve_exact(rows)]
    assert found + [0] * (5 - len(found)) == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sld.dlda([0, 1], 1, 0), "Moments.from_raw"),
        (lambda: sld.dlda(normal(), -1, 0), "whole number"),
        (lambda: sld.dlda(normal(), 1, 0, boundary="none"), "'exact' or 'drop'"),
        (lambda: sld.dlda(normal(), 1, 1, roots=[0, 1]), "at most delta=1"),
        (lambda: sld.plda(gamma(2, support=None), 2), "not integrable"),
        (lambda: sld.approximate(normal(), nu=2), "without delta"),
        (lambda: sld.approximate(normal(), tolerance=0), "positive number"),
        (lambda: sld.approximate(normal(), p=3), "no meaning"),
        (lambda: sld.approximate(Moments.from_raw([1])), "two finite moments"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(SymlogdensError, match=message):
        make()
