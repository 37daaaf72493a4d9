"""Every way to make Moments, against known laws."""

from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
import sympy.stats
from scipy import stats
from sympy import Rational, exp, oo, rf

from symlogdens import Moments, SymlogdensError
from tests.moments.laws import first

t, x = sympy.symbols("t x")
k, theta = sympy.symbols("k theta", positive=True)


def assert_has_moments_of(moments, law, count=4):
    expected = [law.moment(order) for order in range(1, count + 1)]
    assert list(map(float, first(moments, count))) == pytest.approx(expected, rel=1e-8, abs=1e-10)


def test_raw_central_and_cumulants_agree_on_the_exponential_law():
    factorials = [1, 2, 6, 24, 120]
    assert first(Moments.from_raw(sympy.factorial), 5) == factorials
    assert first(Moments.from_central([1, 1, 2, 9, 44]), 5) == factorials
    assert first(Moments.from_cumulants([1, 1, 2, 6, 24]), 5) == factorials


@pytest.mark.parametrize(
    "entry",
    [
        Fraction(1, 4),
        "1/4",
        " 0.25",
        0.25,
        np.float32(0.25),
        Decimal("0.25"),
        mpmath.mpf(0.25),
        Rational(1, 4),
    ],
)
def test_entries_of_every_type(entry):
    assert float(Moments.from_raw([entry, 1])[1]) == 0.25


def test_moments_are_computed_on_demand_and_once():
    asked = []
    moments = Moments.from_raw(lambda order: asked.append(order) or sympy.factorial(order))
    assert (moments[6], (moments + moments)[6], moments[0]) == (720, 5040, 1)
    assert asked == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("mgf", "law"),
    [
        (exp(2 * t + 9 * t**2 / 2), stats.norm(2, 3)),
        ((exp(3 * t) - exp(t)) / (2 * t), stats.uniform(1, 2)),
        ((1 - 2 * t) ** Rational(-5, 2), stats.chi2(5)),
        (exp(4 * t / (1 - 2 * t)) / sympy.sqrt(1 - 2 * t), stats.ncx2(1, 4)),
        (sympy.pi * t / sympy.sin(sympy.pi * t), stats.logistic()),
        (sympy.sinh(t) / t, stats.uniform(-1, 2)),
        (1 / (1 - 0.25 * t**2), stats.laplace(scale=0.5)),
    ],
)
def test_from_mgf(mgf, law):
    assert_has_moments_of(Moments.from_mgf(mgf, t), law)


def test_from_mgf_to_high_order_and_with_symbols():
    assert Moments.from_mgf((exp(t) - 1) / t, t)[30] == Rational(1, 31)
    assert Moments.from_mgf((1 - theta * t) ** -k, t)[3] == theta**3 * k * (k + 1) * (k + 2)


@pytest.mark.parametrize(
    ("pdf", "support", "law"),
    [
        (x**2 * exp(-x), (0, oo), stats.gamma(3)),
        (exp(-abs(x)), None, stats.laplace()),
        (sympy.Piecewise((3 * x, x < Rational(1, 4)), (1 - x, True)), (0, 1), stats.triang(0.25)),
        (x**2 * exp(-(x**3)), (0, oo), stats.weibull_min(3)),
        (exp(-(x**2) / 2), (-1, 2), stats.truncnorm(-1, 2)),
        (x**2 / (1 + x**3) ** 3, (0, oo), stats.burr12(3, 2)),
    ],
)
def test_from_pdf(pdf, support, law):
    assert_has_moments_of(Moments.from_pdf(pdf, x, support), law)


@pytest.mark.parametrize(
    ("variable", "law", "existing"),
    [
        (sympy.stats.Normal("X", 1, 2), stats.norm(1, 2), 8),
        (sympy.stats.Uniform("X", 1, 3), stats.uniform(1, 2), 8),
        (sympy.stats.StudentT("X", 5), stats.t(5), 4),
        (sympy.stats.FDistribution("X", 6, 11), stats.f(6, 11), 5),
        (sympy.stats.GammaInverse("X", 7, 2), stats.invgamma(7, scale=2), 6),
        (sympy.stats.Cauchy("X", 0, 1), stats.cauchy(), 0),
        (3 * sympy.stats.Gamma("X", 2, 1) + 3 * sympy.stats.Exponential("Y", 1), stats.gamma(3, scale=3), 8),
        (sympy.stats.Normal("X", 0, 1) ** 2, stats.chi2(1), 8),
    ],
)
def test_from_distribution_knows_the_support_and_which_moments_exist(variable, law, existing):
    moments = Moments.from_distribution(variable)
    assert moments.available(8) == existing
    assert tuple(map(float, moments.support)) == law.support()
    assert_has_moments_of(moments, law, min(existing, 4))


def test_from_distribution_with_symbols():
    moments = Moments.from_distribution(sympy.stats.Gamma("X", k, theta))
    assert sympy.expand(moments[3] - sympy.expand_func(rf(k, 3)) * theta**3) == 0


def test_from_sample():
    data = np.random.default_rng(0).gamma(2, size=500)
    expected = [np.mean(data**order) for order in range(1, 7)]
    assert list(map(float, first(Moments.from_sample(data), 6))) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Moments.from_raw([]), "give from 1"),
        (lambda: Moments.from_raw(3), "give a list"),
        (lambda: Moments.from_raw(["one", 2]), "not a number"),
        (lambda: Moments.from_raw([float("nan"), 2]), "not a real number"),
        (lambda: Moments.from_raw([1j, 2]), "not a real number"),
        (lambda: Moments.from_raw(["1e999999999", 2]), "digits"),
        (lambda: Moments.from_raw([0, 1], support=(1, 0)), "lower end first"),
        (lambda: Moments.from_raw([0, 1], support=1), "give a pair"),
        (lambda: Moments.from_raw([0, 1])[3], "only 2 are given"),
        (lambda: Moments.from_raw([0, 1, oo])[3], "only 2 exist"),
        (lambda: Moments.from_mgf("exp(t)", t), "not text"),
        (lambda: Moments.from_mgf(2 * exp(t), t), "not 1 at"),
        (lambda: Moments.from_mgf(1 / (1 - sympy.I * t), t), "characteristic function"),
        (lambda: Moments.from_mgf(exp(-abs(t)), t), "no power series"),
        (lambda: Moments.from_pdf(exp(-x), x), "its support"),
        (lambda: Moments.from_pdf(sympy.sin(x), x, (0, 4)), "negative"),
        (lambda: Moments.from_pdf(1 - x, x, (0, Rational(3, 2))), "negative"),
        (lambda: Moments.from_pdf(x**2 - 1, x, (0, 4)), "negative"),
        (lambda: Moments.from_distribution(sympy.stats.Poisson("N", 2)), "not a continuous"),
        (lambda: Moments.from_distribution(x), "not random"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(SymlogdensError, match=message):
        make()
