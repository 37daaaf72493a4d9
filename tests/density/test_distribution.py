import math
import pickle

import mpmath
import numpy as np
import pytest
import sympy
from scipy import stats

from symlogdens import Density, SymlogdensError
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Polynomial, Power
from tests.conformance import check_density
from tests.laws import NAMES, PEERS, from_ratio, known, x


@pytest.mark.parametrize("name", NAMES)
def test_conformance(name):
    check_density(known(name))


@pytest.mark.parametrize("name", PEERS)
def test_both_tails_match_scipy(name):
    d, peer = known(name), PEERS[name]
    # SciPy itself takes 1 - cdf or cancels next to these ends.
    lowest = {"pareto": (1e-5, 1e-200), "triangular": (1e-200, 1e-5)}.get(name, (1e-100, 1e-100))
    below, above = (np.geomspace(level, 0.5, 30) for level in lowest)
    assert d.cdf(d.ppf(below)) == pytest.approx(peer.cdf(d.ppf(below)), rel=1e-10, abs=0)
    assert d.sf(d.isf(above)) == pytest.approx(peer.sf(d.isf(above)), rel=1e-10, abs=0)
    assert d.entropy() == pytest.approx(peer.entropy(), abs=1e-9)
    if math.isfinite(peer.var()):
        assert (d.mean(), d.var()) == pytest.approx((peer.mean(), peer.var()), rel=1e-11, abs=1e-14)


def test_the_far_tail_of_the_normal():
    d = known("normal")
    assert d.logpdf(40) == pytest.approx(-800.9189385332047, rel=1e-14)
    assert d.sf(30) == pytest.approx(4.906713927148187e-198, rel=1e-11, abs=0)
    assert d.logsf([-9, 40, 1e3, 1e9]) == pytest.approx(
        stats.norm.logsf([-9, 40, 1e3, 1e9]), rel=1e-11, abs=0
    )
    assert d.cdf(d.ppf(1e-15)) == pytest.approx(1e-15, rel=1e-12, abs=0)
    assert known("gamma").logcdf(1e-120) == pytest.approx(3 * math.log(1e-120) - math.log(48), rel=1e-12)


@pytest.mark.parametrize("shape", [sympy.Rational(1, 100), 10**8])
def test_extreme_gamma_laws(shape):
    d = from_ratio(shape - 1 - x, x, (0, sympy.oo), shape, sympy.sqrt(shape))
    assert (d.mean(), d.var()) == pytest.approx((float(shape),) * 2, rel=1e-11)
    point = float(shape + 3 * sympy.sqrt(shape))
    assert d.sf(point) == pytest.approx(stats.gamma(float(shape)).sf(point), rel=1e-10)


def test_moments_that_do_not_exist():
    assert known("pareto").mean() == known("pareto").var() == known("cauchy").moment(2) == math.inf
    assert math.isnan(known("cauchy").mean()) and math.isnan(known("student").moment(5))
    barely = from_ratio(sympy.Rational(-201, 100), x, (1, sympy.oo), 2)
    assert barely.mean() == pytest.approx(101, rel=1e-10)


def test_a_narrow_peak_far_from_the_bulk_is_found():
    """1/(1 + t²) for a narrow t over a wide normal: nearly all the mass is in the peak."""
    d = Density(
        RationalForm((Polynomial((0.0, -0.5)), Pair(2.0, 1e-7, -1.0, 0.0)), (-np.inf, np.inf), 0.0, 1.0)
    )
    assert d.cdf(2 + 1e-7) - d.cdf(2 - 1e-7) == pytest.approx(0.5, abs=1e-5)
    assert d.cdf(1e6) == 1


@pytest.mark.parametrize("name", ["normal", "far normal", "arcsine", "cauchy", "two pairs", "zero inside"])
def test_large_arrays_give_what_small_ones_do(name):
    d = known(name)
    p = np.random.default_rng(0).random(60_000)
    p[:4] = 0, 1, np.nan, 1.5
    points = d.ppf(p)
    assert points[:5000] == pytest.approx(d.ppf(p[:5000]), rel=1e-11, abs=1e-12, nan_ok=True)
    assert d.isf(p)[:5000] == pytest.approx(d.isf(p[:5000]), rel=1e-11, abs=1e-12, nan_ok=True)
    for mass in (d.cdf, d.sf):
        assert mass(points)[:5000] == pytest.approx(mass(points[:5000]), rel=1e-11, abs=0, nan_ok=True)
    grid = np.linspace(*(d.median() + np.array([-12, 12])), 300_001)
    assert (np.diff(d.cdf(grid)) >= 0).all() and (np.diff(d.sf(grid)) <= 0).all()


def test_atoms_count_everywhere_but_in_the_pdf():
    d, gamma = known("atoms"), PEERS["gamma"]
    assert d.pdf(2) == pytest.approx(0.6 * gamma.pdf(2))
    assert d.cdf([-1e-9, 0, 5]) == pytest.approx([0, 0.3, 0.4 + 0.6 * gamma.cdf(5)])
    assert d.ppf([0.1, 0.3, d.cdf(5) - 0.05]).tolist() == [0, 0, 5]
    assert d.mean() == pytest.approx(0.6 * 6 + 0.5) == d.expect(lambda value: value)
    assert np.mean(d.rvs(20_000, random_state=0) == 0) == pytest.approx(0.3, abs=0.01)


def test_expect():
    d = known("normal")
    assert d.expect(abs) == pytest.approx(math.sqrt(2 / math.pi), rel=1e-10)
    assert d.expect(lb=1, conditional=True) == pytest.approx(stats.norm.pdf(1) / stats.norm.sf(1), rel=1e-10)


def test_requested_digits():
    with mpmath.workdps(60):
        third = mpmath.mpf(1) / 3
        pairs = [
            (known("normal").sf(30, digits=50), mpmath.ncdf(-30)),
            (known("arcsine").sf("1/3", digits=50), 2 * mpmath.acos(mpmath.sqrt(third)) / mpmath.pi),
            (known("pareto").cdf(10**6, digits=50), 1 - mpmath.mpf(10) ** (-mpmath.mpf(42) / 10)),
            (known("gamma").pdf("1/3", digits=50), third**2 * mpmath.exp(-third / 2) / 16),
            (known("student").moment(4, digits=50), mpmath.mpf(25)),
        ]
        for ours, truth in pairs:
            assert abs(ours / truth - 1) < 1e-49


def test_requested_digits_refine_numeric_roots():
    d = known("two pairs")
    with mpmath.workdps(70):
        rise = mpmath.quad(lambda t: (3 + t - t**5) / (t**4 + t + 1), mpmath.linspace(0, 1, 5))
        assert abs(mpmath.log(d.pdf(1, digits=55) / d.pdf(0, digits=55)) - rise) < 1e-53


def test_an_affine_image_stays_in_the_family():
    d = known("repeated pair")
    image = d.transform(1 - 3 * x)
    assert image.pdf(1 - 3 * 0.7) == pytest.approx(d.pdf(0.7) / 3, rel=1e-12)
    assert image.cdf(1 - 3 * 0.7) == pytest.approx(d.sf(0.7), rel=1e-12)
    slope = image.numerator.eval(-2) / image.denominator.eval(-2)
    assert slope == d.numerator.eval(1) / d.denominator.eval(1) / -3


def test_a_transform_moves_atoms():
    image = known("atoms").transform(sympy.sqrt(x + 4))
    assert image.atoms == {2: 0.3, 3: 0.1}
    assert image.cdf(3.5) == pytest.approx(known("atoms").cdf(8.25), rel=1e-10)


@pytest.mark.parametrize(
    "function", [x**2, sympy.log(x), (x - 50) ** 2, x + sympy.erf(x), sympy.Symbol("k") * x]
)
def test_a_transform_without_a_formula_is_refused(function):
    with pytest.raises(SymlogdensError):
        known("normal").transform(function)


def test_parameters_must_be_substituted():
    k = sympy.Symbol("k", positive=True)
    d = Density(RationalForm((Power(0, k - 1), Polynomial((-1,))), (0, sympy.oo), k, sympy.sqrt(k)))
    with pytest.raises(SymlogdensError, match="subs"):
        d.pdf(1)
    with pytest.raises(SymlogdensError, match="assumptions"):
        d.subs(k=-1)
    assert d.subs(k, 2.5).sf(3) == pytest.approx(stats.gamma(2.5).sf(3), rel=1e-12)


@pytest.mark.parametrize("name", ["gamma", "odds", "cancelling"])
def test_a_used_density_pickles(name):
    before = known(name).cdf(1.0)
    assert pickle.loads(pickle.dumps(known(name))).cdf(1.0) == before


def test_digits_of_a_doubly_exponential_tail():
    d = known("gamma").transform(sympy.log(x))
    assert float(d.sf(2, digits=20)) == pytest.approx(stats.gamma(3, scale=2).sf(np.exp(2)), rel=1e-14)
