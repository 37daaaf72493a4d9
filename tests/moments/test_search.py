"""Degrees chosen from the moments alone."""

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational

import symlogdens as sld
from symlogdens import Moments
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Polynomial, Power
from tests.conformance import check_density
from tests.moments.laws import beta, first, gamma, normal

FORM = Moments.quadratic_form([0.6, 0.3, 0.1])
# P(FORM > x), by Laplace inversion.
TAIL = {
    0.1: 0.945786153933,
    0.7: 0.50643823347,
    2: 0.123959074162,
    5: 6.54186024772e-3,
    10: 7.16526582691e-5,
    20: 1.22478276067e-8,
}
# Moments, the true CDF, and a bound on its error from 12 moments.
OUTSIDE = {
    "noncentral": (Moments.quadratic_form([1], 2, 5), stats.ncx2(2, 5).cdf, 1e-7),
    "reflected": (1 - gamma(1) - gamma(1, 2), lambda x: 2 * np.exp((x - 1) / 2) - np.exp(x - 1), 1e-6),
    "even and bounded": (beta(1, 1).sum_of_copies(3), stats.irwinhall(3).cdf, 1e-3),
    "even on the line": (
        Moments.mixture([normal(-2), normal(2)]),
        lambda x: (stats.norm.cdf(x, -2) + stats.norm.cdf(x, 2)) / 2,
        1e-3,
    ),
    "skewed on the line": (
        Moments.mixture([normal(), normal(3)], [3, 1]),
        lambda x: (3 * stats.norm.cdf(x) + stats.norm.cdf(x, 3)) / 4,
        1e-3,
    ),
    "kinked": (
        Moments.from_raw(lambda k: 3 * (1 - Rational(1, 3) ** (k + 1)) / ((k + 1) * (k + 2)), (0, 1)),
        stats.triang(1 / 3).cdf,
        1e-3,
    ),
}


@pytest.mark.parametrize("name", OUTSIDE)
def test_laws_outside_the_family(name):
    moments, cdf, bound = OUTSIDE[name]
    d = sld.approximate(moments, max_order=12)
    points = d.ppf(np.linspace(0.001, 0.999, 200))
    error = abs(d.cdf(points) - cdf(points)).max()
    assert error < bound and error / 10 < d.error < 1000 * bound
    assert d.order == 12 and d.moment(12) == pytest.approx(float(moments[12]), rel=1e-6)
    assert (d.numerator.degree(), d.denominator.degree()) == (d.nu, d.delta)
    assert not d.form.breaks
    check_density(d)


def test_far_tail_of_a_quadratic_form():
    d = sld.approximate(FORM)
    assert d.order == 24 and not d.notes
    assert d.sf(list(TAIL)) == pytest.approx(list(TAIL.values()), rel=1e-5)
    (chosen,) = (c for c in d.candidates if c.chosen)
    assert (chosen.settings["nu"], chosen.settings["delta"]) == (d.nu, d.delta)
    assert all((c.score is None) != (c.reason is None) for c in d.candidates)


def test_tolerance_stops_the_search_and_max_order_bounds_it():
    loose = sld.approximate(FORM, tolerance=1e-2, max_order=16)
    assert loose.order < 16 and loose.error <= 1e-2 and not loose.notes
    assert loose.sf(list(TAIL)) == pytest.approx(list(TAIL.values()), abs=1e-2)
    bounded = sld.approximate(FORM, tolerance=1e-12, max_order=6)
    assert bounded.order == 6 and "above the tolerance" in bounded.notes[0]


def test_delta_alone_chooses_nu():
    d = sld.approximate(FORM, delta=2, max_order=10)
    assert d.delta == 2 and d.sf(2) == pytest.approx(TAIL[2], rel=0.02)


def test_a_law_of_the_family_beyond_pearsons_comes_back_exactly():
    d = sld.approximate(Moments.mixture([gamma(1), gamma(3)]))
    assert (d.nu, d.delta) == (2, 2)
    assert (d.numerator / d.denominator + 1 - 2 * d.symbol / (d.symbol**2 + 2)).simplify() == 0


@pytest.mark.parametrize("support", [None, (0, None), (0, 1)])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 9])
def test_a_feasible_sequence_of_any_length_gives_a_true_density(count, support):
    rng = np.random.default_rng(count)
    lumps = [beta(int(a), int(b)) for a, b in rng.integers(2, 12, (3, 2))]
    raw = first(Moments.mixture(lumps, rng.integers(1, 9, 3)), count)
    d = sld.approximate(Moments.from_raw(raw, support))
    assert d.order == count
    assert [d.moment(k) for k in range(1, count + 1)] == pytest.approx(list(map(float, raw)), rel=1e-6)
    check_density(d)


@pytest.mark.parametrize(("raw", "support"), [([0, 1], None), ([1, 3], (0, None)), (["1/3", "1/6"], (0, 1))])
def test_two_moments_cannot_tell_the_error(raw, support):
    d = sld.approximate(Moments.from_raw(raw, support))
    assert d.error == np.inf and "more moments" in d.notes[0]


def test_moments_close_to_a_discrete_laws_are_matched_by_the_last_resort():
    moments = Moments.from_cumulants([0, 1, "7/5", "13/5", "11/5", "17/10"])
    d = sld.approximate(moments)
    assert [c.settings["stage"] for c in d.candidates if c.chosen] == ["entropy"]
    assert [d.moment(k) for k in range(1, 7)] == pytest.approx(list(map(float, first(moments, 6))), abs=1e-6)
    assert (d.numerator.degree(), d.denominator.degree()) == (d.nu, d.delta)
    check_density(d)


def test_moments_that_are_left_out_are_reported():
    moments = Moments.mixture([normal(mean, Rational(1, 10**8)) for mean in (0, 1, 3)])
    d = sld.approximate(moments, max_order=7)
    assert f"this has the first {d.order}" in d.notes[0] and 4 <= d.order < 7
    assert d.moment(4) == pytest.approx(float(moments[4]), rel=1e-6)


def test_mass_piles_up_at_an_end_only_on_evidence():
    guessed = sld.approximate(Moments.from_cumulants([2, 1, "1/5", 7], (0, None)))
    assert guessed.cdf(1e-9) < 1e-6
    check_density(guessed)
    shown = sld.approximate(Moments.mixture([gamma(Rational(1, 10)), gamma(3)]), max_order=12)
    assert shown.cdf(1e-9) == pytest.approx(stats.gamma.cdf(1e-9, 0.1) / 2, rel=0.01)


def test_the_highest_moment_is_not_left_to_a_barely_integrable_tail():
    moments = Moments.from_cumulants([0, 1, "-1/10", "14/5", "-159/10"])
    assert sld.approximate(moments).moment(5) == pytest.approx(float(moments[5]), rel=1e-3)


def test_huge_exponents_that_cancel_next_to_an_end_are_evaluated():
    """The search draws an end like that of exp(−1/x) with two such roots."""
    powers = {0: 237, 1: 372900, -0.6392: 5545, -0.05099: -623.6, 1.000002253: -373000}
    cubic = Polynomial((-6271, 2515, -649.3), 0)
    d = sld.Density(RationalForm((*map(Power, powers, powers.values()), cubic), (0, 1), 0.6763044, 0.2653494))
    x = np.array([0.5, 0.8])
    logs = sum(exponent * np.log(abs(x - root)) for root, exponent in powers.items())
    logs += np.polynomial.polynomial.polyval(x, (0, *cubic.coefficients))
    assert np.diff(d.logpdf(x)) == pytest.approx(np.diff(logs), abs=1e-8)


def test_wilks_lambda_transformed():
    """For two variables, the square root of Λ(2, m, h) is Beta(m − 1, h)."""
    wilks = sld.approximate(beta(6, Rational(3, 2)) * beta(Rational(11, 2), Rational(3, 2)), max_order=12)
    statistic = wilks.transform(-12 * sympy.log(wilks.symbol))
    points = np.array([1.0, 6, 20, 40])
    assert statistic.sf(points) == pytest.approx(stats.beta.cdf(np.exp(-points / 24), 11, 3), rel=1e-6)
    check_density(statistic)


def test_evaluation_to_many_digits():
    d = sld.approximate(gamma(Rational(5, 2)))
    with mpmath.workdps(50):
        tail = mpmath.gammainc(2.5, 30, regularized=True)
        assert abs(d.sf(30, digits=40) / tail - 1) < 1e-39
        assert abs(d.cdf(30, digits=40) + tail - 1) < 1e-39
        assert abs(d.pdf(4, digits=40) * mpmath.gamma(2.5) * mpmath.exp(4) / 8 - 1) < 1e-39
