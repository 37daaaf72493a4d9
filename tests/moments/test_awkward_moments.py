"""Moments that break similar tools."""

import numpy as np
import pytest
import sympy
from scipy import integrate, stats
from sympy import Rational

import symlogdens as sld
from symlogdens import Moments, SymlogdensError
from tests.conformance import check_density
from tests.moments.laws import beta, cumulants, first, gamma, normal, student


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Moments.from_central([0, 1, 2, 3]), "order 4 is the first.*kurtosis"),
        (lambda: Moments.from_raw([2, 5], (0, 1)), r"\(0, 1\).*order 1 is the first"),
        (lambda: Moments.from_raw([1, 2, 3], (0, None)), "order 3 is the first"),
        (lambda: Moments.from_raw([0, 1, 0, 3, 0, 8]), "order 6 is the first"),
        (lambda: normal().with_support((-3, 3)), "is the first to fail"),
        (lambda: Moments.from_raw([0, 1, 0, 1]), "discrete.* -1, 1"),
        (lambda: Moments.from_raw(lambda k: Rational(2**k + 3 * 5**k, 4)), "discrete.* 2, 5"),
        (
            lambda: Moments.from_raw([0.3 * 0.1**k + 0.7 * 0.9**k for k in range(1, 7)]),
            r"discrete.* 0\.1, 0\.9",
        ),
        (lambda: Moments.from_raw([1, 0, 1, 0, 3]), "order 0, leave it out"),
        (lambda: Moments.from_raw([1, "1/2", "1/3", "1/4"], (0, 1)), "order 0, leave it out"),
    ],
)
def test_moments_of_no_density_are_refused(make, message):
    with pytest.raises(SymlogdensError, match=message):
        sld.approximate(make())


def test_too_few_moments_for_the_degrees():
    with pytest.raises(SymlogdensError, match="need 6 moments, but only 4 are given"):
        sld.plda(Moments.from_raw([0, 1, 0, 3]), 3)
    with pytest.raises(SymlogdensError, match="only 4 exist"):
        sld.plda(student(5), 3)


@pytest.mark.parametrize("given", [[0, 1, 0, 5], [16, 16, 16, 16], [0, 1, 0, -1.9], [0, 1, 3, 8]])
def test_four_cumulants_give_a_true_density_that_has_them(given):
    d = sld.approximate(Moments.from_cumulants(given))
    assert cumulants(d) == pytest.approx(given, rel=1e-6, abs=1e-7)
    check_density(d)


@pytest.mark.parametrize("variance", [Rational(9, 4), Rational(1, 16)])
def test_lognormal_moments_have_an_unknown_error(variance):
    d = sld.approximate(Moments.from_raw(lambda k: sympy.exp(k**2 * variance / 2), (0, None)), max_order=12)
    assert d.error == np.inf
    assert "unknown" in d.notes[-1] and "logarithm" in d.notes[-1]
    assert integrate.quad(lambda y: d.pdf(np.exp(y)) * np.exp(y), -300, 30, points=[-20, 0])[
        0
    ] == pytest.approx(1)


def test_uniform_and_normal_moments_at_delta_2():
    uniform = sld.dlda(Moments.from_raw(["1/2", "1/3", "1/4", "1/5"]), 1, 2)
    assert (uniform.expr, uniform.support()) == (1, (0, 1))
    d = sld.dlda(normal(), 1, 2)
    assert d.expr == sympy.exp(-(d.symbol**2) / 2) / sympy.sqrt(2 * sympy.pi)


def test_student_5_is_recovered_from_the_moments_that_exist():
    d = sld.approximate(Moments.from_raw([0, 5 / 3, 0, 25, np.inf, np.inf]))
    assert d.order == 4
    assert d.sf([1, 100]) == pytest.approx(stats.t.sf([1, 100], 5), rel=1e-10)


@pytest.mark.parametrize("read", [str, float])
def test_moments_typed_to_six_digits_give_a_modest_degree(read):
    exact = first(Moments.mixture([beta(2, 20), beta(3, 2)]), 20)
    d = sld.approximate(Moments.from_raw([read(f"{float(m):.6g}") for m in exact], (0, 1)))
    points = np.linspace(0, 1, 101)
    error = abs(d.cdf(points) - (stats.beta.cdf(points, 2, 20) + stats.beta.cdf(points, 3, 2)) / 2).max()
    assert d.nu + d.delta <= 12 and error < d.error < 0.2
    assert "lost in their rounding" in d.notes[0]
    check_density(d)


def test_float_moments_of_a_law_of_the_family_give_its_degrees():
    d = sld.approximate(Moments.from_raw([float(m) for m in first(gamma(Rational(7, 3)), 20)], (0, None)))
    assert (d.nu, d.delta) == (1, 1)
    assert d.sf(20) == pytest.approx(stats.gamma.sf(20, 7 / 3), rel=1e-11)


@pytest.mark.parametrize("higher", [[0.5, 1], ["1/2", 1, 2, 7]])
def test_a_mean_of_a_million_changes_no_shape(higher):
    near, far = (sld.approximate(Moments.from_cumulants([mean, 1, *higher])) for mean in (0, 10**6))
    points = np.linspace(-3, 5, 9)
    assert far.pdf(points + 1e6) == pytest.approx(near.pdf(points), rel=1e-7)
    check_density(far)
