"""The default fit on samples from known laws."""

import numpy as np
import pytest
import sympy
from scipy import stats

import symlogdens as sld
from benchmarks.accuracy.laws import LAWS
from benchmarks.accuracy.robustness import find_fault, random_sample
from tests.conformance import check_density


def degrees(d):
    return d.numerator.degree(), d.denominator.degree()


@pytest.mark.parametrize("size", [1000, 100_000])
@pytest.mark.parametrize(
    ("law", "support", "expected"),
    [
        (stats.norm(5, 2), None, (1, 0)),
        (stats.gamma(0.5), None, (1, 1)),
        (stats.gamma(2), None, (1, 1)),
        (stats.gamma(5, scale=3), None, (1, 1)),
        (stats.expon(), None, (0, 0)),
        (stats.invgamma(4), None, (1, 2)),
        (stats.t(4), None, (1, 2)),
        (stats.beta(2, 5), (0, 1), (1, 2)),
    ],
    ids=lambda value: getattr(getattr(value, "dist", None), "name", None),
)
def test_a_law_of_the_family_comes_back_as_itself(law, support, expected, size):
    d = sld.fit(law.rvs(size, random_state=11), support)
    assert degrees(d) == expected
    assert d.support() == law.support()
    grid = law.ppf(np.linspace(0.01, 0.99, 50))
    assert d.cdf(grid) == pytest.approx(law.cdf(grid), abs=1.4 / np.sqrt(size))


def test_a_normal_sample_gets_the_maximum_likelihood_normal():
    values = np.random.default_rng(1).normal(3, 2, 20_000)
    d = sld.fit(values)
    assert (d.mean(), d.std()) == pytest.approx((values.mean(), values.std()), abs=0.003)
    assert not d.expr.has(sympy.atan, sympy.log)


@pytest.mark.parametrize("name", ["claw", "Laplace", "lognormal(0.8)", "triangular", "two Students"])
def test_other_laws_give_true_densities_that_converge(name):
    law, rng = LAWS[name], np.random.default_rng(5)
    small, large = (sld.fit(law.sample(size, rng)) for size in (500, 50_000))
    check_density(small)
    check_density(large)
    assert law.squared_error(large.pdf) < law.squared_error(small.pdf) / 8


def test_it_is_more_accurate_than_a_kernel_estimate():
    ratios = []
    for seed, law in enumerate(LAWS.values()):
        values = law.sample(1000, np.random.default_rng([seed, 99]))
        ratios.append(law.squared_error(stats.gaussian_kde(values)) / law.squared_error(sld.fit(values).pdf))
    assert stats.gmean(ratios) > 2


@pytest.mark.parametrize("law", [stats.cauchy(), stats.pareto(2), stats.lognorm(1)])
def test_tails_have_the_right_weight(law):
    d = sld.fit(law.rvs(50_000, random_state=2))
    assert d.isf([1e-3, 1e-4]) == pytest.approx(law.isf([1e-3, 1e-4]), rel=0.3)


def test_a_pareto_law_of_index_below_one_has_no_mean():
    assert sld.fit(stats.pareto(0.7).rvs(5000, random_state=3)).mean() == np.inf


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize("law", [stats.uniform(2, 3), stats.expon(1, 2)])
def test_an_edge_keeps_its_full_height(law, declared):
    d = sld.fit(law.rvs(2000, random_state=4), law.support() if declared else None)
    edge = law.ppf(0.002)
    assert d.pdf(edge) == pytest.approx(law.pdf(edge), rel=0.1)
    assert any("closed" in note for note in d.notes) != declared


def test_a_declared_infinite_end_is_never_closed():
    values = np.random.default_rng(6).uniform(size=3000)
    assert sld.fit(values, support=(-np.inf, np.inf)).support() == (-np.inf, np.inf)


@pytest.mark.parametrize("name", ["smooth comb", "exponential and bump", "Gumbel"])
def test_open_tails_stay_open(name):
    fits = [sld.fit(LAWS[name].sample(100, np.random.default_rng([seed, 7]))) for seed in range(10)]
    assert all(d.support()[1] == np.inf for d in fits)


def test_the_thousand_year_flood_is_well_above_the_largest_seen(shared_data):
    d = sld.fit(shared_data / "flood.csv", columns="peak")
    assert d.support()[1] == np.inf
    assert d.isf(1e-3) > 1.1 * sld.summarize(shared_data / "flood.csv", "peak").quantile(1)


@pytest.mark.parametrize("most", [2, 3, 6, 12])
def test_max_parameters_bounds_the_formula(most):
    d = sld.fit(LAWS["claw"].sample(20_000, np.random.default_rng(8)), max_parameters=most)
    assert d.parameters <= most
    assert most > 6 or "larger max_parameters" in d.notes[-1]
    check_density(d)


def test_candidates_show_what_each_term_bought():
    values = LAWS["trimodal"].sample(20_000, np.random.default_rng(9))
    d = sld.fit(values)
    (chosen,) = [candidate for candidate in d.candidates if candidate.chosen]
    assert chosen.settings["parameters"] == d.parameters
    assert chosen.score == min(candidate.score for candidate in d.candidates) == 0


@pytest.mark.parametrize("seed", range(30))
def test_awkward_samples_give_true_densities(seed):
    assert find_fault(random_sample(seed, most_rows=20_000)) is None
