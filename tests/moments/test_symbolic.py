"""Moments in symbols give a formula in those symbols."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import exp

import symlogdens as sld
from symlogdens import Moments, SymlogdensError
from tests.conformance import check_density
from tests.moments.laws import beta, gamma, normal

k, theta = sympy.symbols("k theta", positive=True)
n = sympy.Symbol("n", positive=True, integer=True)


@pytest.mark.parametrize("support", [(0, None), None])
def test_gamma(support):
    d = sld.approximate(gamma(k, theta, support))
    x = sympy.Symbol("x", positive=True)
    expected = x ** (k - 1) * exp(-x / theta) / (sympy.gamma(k) * theta**k)
    assert sympy.simplify(d.expr.subs(d.symbol, x) / expected) == 1
    assert d.support() == (0, sympy.oo)
    assert r"\Gamma" in d.latex()


@pytest.mark.parametrize(
    ("moments", "law"),
    [
        (gamma(k, theta), stats.gamma(3, scale=2.5)),
        (beta(k, theta), stats.beta(3, 2.5)),
        (normal(k, theta**2), stats.norm(3, 2.5)),
        (Moments.from_raw([0, theta, 0, theta**2 * (3 + 6 / k)]), stats.t(7, scale=(2.5 * 5 / 7) ** 0.5)),
    ],
)
def test_subs_makes_the_law_numeric(moments, law):
    symbolic = sld.approximate(moments)
    d = symbolic.subs(k, 3).subs(theta=2.5)
    points = law.ppf([0.01, 0.5, 0.99])
    assert d.cdf(points) == pytest.approx([0.01, 0.5, 0.99], rel=1e-10)
    value = symbolic.expr.subs({k: 3, theta: 2.5, d.symbol: points[1]})
    assert float(value) == pytest.approx(law.pdf(points[1]), rel=1e-10)
    check_density(d)


def test_pearsons_approximant_as_a_function_of_n():
    mean = beta(1, 1).sum_of_copies(n).with_support(None) / n
    d = sld.approximate(mean).subs(n=6)
    points = np.linspace(0.2, 0.9, 8)
    assert d.cdf(points) == pytest.approx(stats.irwinhall(6).cdf(6 * points), abs=1e-3)
    assert d.moment(4) == pytest.approx(float(mean[4].subs(n, 6)), rel=1e-10)


def test_the_constant_is_written_as_in_a_textbook():
    d = sld.approximate(Moments.quadratic_form([1], dof=n))
    assert d.expr == d.symbol ** (n / 2 - 1) * exp(-d.symbol / 2) / (2 ** (n / 2) * sympy.gamma(n / 2))


def test_an_open_sign_is_named():
    with pytest.raises(SymlogdensError, match=r"assumption is needed: the sign of .*k - 3"):
        sld.approximate(Moments.from_raw([0, 1, 0, k]))


def test_a_symbolic_density_is_not_evaluated_or_given_wrong_values():
    d = sld.approximate(gamma(k, theta))
    with pytest.raises(SymlogdensError, match="subs"):
        d.pdf(1)
    with pytest.raises(SymlogdensError, match="assumptions"):
        d.subs(k=-1, theta=1)
