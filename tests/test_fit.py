from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats

import symlogdens as sld
from tests.conformance import check_density
from tests.laws import known, x

VALUES = np.random.default_rng(3).gamma(5, size=400)


@pytest.mark.parametrize(("nu", "delta"), [(3, 0), (6, 0), (3, 2)])
def test_the_papers_fit_is_dlda_on_the_exact_sample_moments(nu, delta):
    exact = [sum(Fraction(value) ** k for value in VALUES) / len(VALUES) for k in range(1, 15)]
    expected = sld.dlda(sld.Moments.from_raw(exact, support=(0, 20)), nu, delta)
    d = sld.fit(VALUES, support=(0, 20), method="moments", nu=nu, delta=delta)
    assert d.pdf(VALUES) == pytest.approx(expected.pdf(VALUES), rel=1e-7)


def test_omitted_degrees_are_chosen_by_ssd():
    d = sld.fit(VALUES, method="moments")
    scores = [candidate.score for candidate in d.candidates if candidate.score is not None]
    (chosen,) = [candidate for candidate in d.candidates if candidate.chosen]
    assert len(scores) > 5 and min(scores) <= chosen.score <= 1.1 * min(scores)
    assert sld.ssd(d, VALUES) == pytest.approx(chosen.score)
    check_density(d)


def test_the_margin_widens_the_range():
    d = sld.fit(VALUES, method="moments", nu=3, delta=0, margin=0.25)
    assert d.support() == pytest.approx((VALUES.min() - VALUES.std() / 4, VALUES.max() + VALUES.std() / 4))


def test_ssd_is_the_naive_sum_with_ties():
    d, rounded = known("gamma"), VALUES.round(1)
    naive = sum((np.mean(rounded <= value) - d.cdf(value)) ** 2 for value in rounded)
    assert sld.ssd(d, rounded) == pytest.approx(naive) == sld.ssd(d, sld.summarize(rounded))


def test_isd_between_two_normals():
    exact = (1 - np.exp(-1 / 4)) / np.sqrt(np.pi)
    for truth in (
        stats.norm(1),
        stats.norm(1).pdf,
        sympy.exp(-((x - 1) ** 2) / 2) / sympy.sqrt(2 * sympy.pi),
    ):
        assert sld.isd(known("normal"), truth) == pytest.approx(exact, rel=1e-8)


def test_isd_counts_a_law_beyond_the_densitys_support():
    assert sld.isd(known("uniform"), stats.uniform(0, 2)) == pytest.approx(0.5)


def test_isd_is_infinite_at_a_steep_pole_that_the_truth_lacks():
    assert sld.isd(known("arcsine"), stats.uniform()) == np.inf
    assert sld.isd(known("arcsine"), stats.beta(0.5, 0.5)) < 1e-20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"support": (1, 0)}, "lower end first"),
        ({"support": (3, None)}, "outside the declared support"),
        ({"support": {"y": (0, 1)}}, "names 'y'"),
        ({"max_parameters": 0}, "max_parameters"),
        ({"method": "moments", "nu": 10**6}, "nu is"),
        ({"method": "moments", "p": 3}, "between columns"),
        ({"method": "moments", "margin": -1}, "margin"),
        ({"margin": 1}, "belongs to the method moments"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(sld.SymlogdensError, match=cause):
        sld.fit(VALUES, **options)


@pytest.mark.parametrize("method", ["likelihood", "moments", "gram-schmidt"])
@pytest.mark.parametrize("values", [[14.3] * 7, [1, 1, 1, 1, 2], [3.0], []])
def test_every_method_refuses_a_sample_without_a_shape(method, values):
    with pytest.raises(sld.SymlogdensError):
        sld.fit(values, method=method)
