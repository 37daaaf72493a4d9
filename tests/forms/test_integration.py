import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Rational, oo

from symlogdens import Density, SymlogdensError
from symlogdens.forms.integration import closed_form
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Polynomial, Power
from tests.laws import from_ratio, known, x

small = st.integers(-4, 4)
# Roots that are real and outside [0, 1], surds, complex, and of an irreducible cubic or quartic.
factors = st.sampled_from(
    [x + 1, 2 * x - 5, x**2 - 3, x**2 + x + 1, 4 * x**2 - 4 * x + 2, x**3 + x + 1, x**4 + x + 1]
)


@settings(max_examples=15)
@given(
    st.lists(st.tuples(factors, st.integers(1, 3)), min_size=1, max_size=2),
    st.lists(small, min_size=1, max_size=8),
    st.sampled_from([0, Rational(1, 2), 2]),
    st.sampled_from([0, 1, Rational(5, 3)]),
)
def test_a_random_closed_form_has_its_derivative_and_mass_one(powers, coefficients, at_end, inside):
    assume(any(coefficients))
    smooth = sympy.Poly(coefficients, x).as_expr() / sympy.prod(base**power for base, power in powers)
    slope = sympy.together(smooth + at_end / x + inside / (x - Rational(1, 3)))
    d = from_ratio(*sympy.fraction(slope), (0, 1), 0.5, 0.3)
    with mpmath.workdps(30):
        f = sympy.lambdify(x, d.expr, "mpmath")
        for point in (Rational(1, 7), Rational(4, 5)):
            derivative = mpmath.diff(lambda t: mpmath.log(f(t)), mpmath.mpf(point.p) / point.q, h=1e-9)
            assert float(derivative) == pytest.approx(float(slope.subs(x, point)), rel=1e-10, abs=1e-10)
        assert abs(mpmath.quad(f, [0, mpmath.mpf(1) / 3, 1]) - 1) < 1e-18
    assert not d.expr.has(sympy.I)


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("normal", sympy.exp(-(x**2) / 2) / sympy.sqrt(2 * sympy.pi)),
        ("gamma", x**2 * sympy.exp(-x / 2) / 16),
        ("arcsine", 1 / (sympy.pi * sympy.sqrt(x) * sympy.sqrt(1 - x))),
        ("student", 8 / (3 * sympy.sqrt(5) * sympy.pi * (1 + x**2 / 5) ** 3)),
        ("inverse gamma", 32 * sympy.exp(-2 / x) / (24 * x**6)),
        ("pareto", Rational(7, 10) * x ** Rational(-17, 10)),
    ],
)
def test_classical_normalisers_are_exact(name, formula):
    assert sympy.simplify(known(name).expr - formula) == 0


def test_the_support_ends_at_the_nearest_roots():
    assert known("surd ends").form.support == (-sympy.sqrt(2), sympy.sqrt(2))
    assert known("uniform").support() == (0, 1)


@pytest.mark.parametrize(
    ("numerator", "denominator", "support", "reason"),
    [
        (x, 1, (-oo, oo), "grows without bound"),
        (-x, 1 + x**2, (-oo, oo), r"like \|x\|\^-1"),
        (-1, x, (0, 1), "pole of exponent -1 at 0"),
        (-1, x**2, (0, 1), "faster than any power at 0"),
    ],
)
def test_a_result_without_finite_mass_is_refused_with_the_reason(numerator, denominator, support, reason):
    with pytest.raises(SymlogdensError, match=reason):
        from_ratio(numerator, denominator, support, 0.5)


def test_rounded_coefficients_keep_a_repeated_root_at_the_end():
    bottom = sympy.Poly([1.0, 3e-17, -1e-18], x)
    d = Density(closed_form(sympy.Poly([-6.0, 2.0], x), bottom, (0, oo), 0.5, 0.3))
    assert d.pdf(0.4) == pytest.approx(known("inverse gamma").pdf(0.4), rel=1e-12)


def test_terms_that_cancel_keep_their_digits():
    d = known("cancelling")
    slope = sympy.lambdify(x, (d.numerator.as_expr() / d.denominator.as_expr()), "mpmath")
    for point in (-6.0, 0.7, 20.0):
        assert d.logpdf(point) - d.logpdf(0.0) == pytest.approx(
            float(mpmath.quad(slope, [0, point])), abs=1e-11
        )


def test_n_and_d_follow_from_fitted_terms():
    terms = (Power(0.0, 1.5), Polynomial((-2.0,), 0.0, 4.0), Pair(1.0, 0.5, -0.25, 2.0))
    d = Density(RationalForm(terms, (0.0, float("inf")), 3.0, 2.0))
    assert (d.denominator.degree(), float(d.denominator.LC())) == (3, 1.0)
    slope = (d.logpdf(2 + 1e-5) - d.logpdf(2 - 1e-5)) / 2e-5
    assert float(d.numerator.eval(2) / d.denominator.eval(2)) == pytest.approx(slope, rel=1e-8)
