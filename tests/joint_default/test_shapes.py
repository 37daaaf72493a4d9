"""The default finds each kind of dependence, and what it returns is a density."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

import symlogdens as sld
from tests.joint.conformance import check_joint
from tests.joint.laws import example_pdf, example_sample
from tests.joint_default.laws import LAWS, NORMAL, chain

SIZE = 2000


@cache
def fitted(name):
    return sld.fit(LAWS[name].sample(SIZE), support=LAWS[name].support)


@pytest.mark.parametrize("name", LAWS)
def test_the_fit_conforms(name):
    check_joint(fitted(name), tolerance=1e-4)


@pytest.mark.parametrize("name", LAWS)
def test_the_fit_is_close_to_the_law_and_closer_than_a_kernel_estimate(name):
    law, j = LAWS[name], fitted(name)
    kernel = stats.gaussian_kde(law.sample(SIZE).T)
    assert law.divergence(j.logpdf) < min(0.015 * j.dim, law.divergence(lambda x: kernel.logpdf(x.T)) / 2)


def test_the_formula_is_no_longer_than_the_law_needs():
    assert [len(fitted(name).components) for name in ("clusters", "three clusters", "ridge")] == [3, 2, 1]
    assert np.median([sld.fit(NORMAL.sample(SIZE, seed)).parameters for seed in range(7)]) == 5


def test_conditionals_follow_a_ridge_and_a_growing_spread():
    for x in (-1.5, 0, 1.5):
        assert fitted("ridge").conditional({0: x}).mean() == pytest.approx(x**2, abs=0.1)
    for x in (2, 7):
        assert fitted("fan").conditional({0: x}).std() == pytest.approx(0.3 * x, rel=0.1)


def test_no_mass_passes_a_declared_bound():
    j = fitted("shares")
    assert j.probability([0, 0], [1, 1]) == pytest.approx(1, abs=1e-6)
    assert not j.pdf([[-1e-9, 0.5], [0.5, 1 + 1e-9]]).any()
    assert j.marginal(1).support() == (0, 1)
    points = fitted("three bounded").rvs(20_000, 0)
    assert points[:, :2].min() > 0 and points[:, 0].max() < 1


def test_a_declared_bound_leaves_the_moments_finite_and_makes_no_pole():
    first, second = map(fitted("waits").marginal, (0, 1))
    assert [first.mean(), first.std(), second.mean()] == pytest.approx([1, 1, 6], rel=0.07)
    assert fitted("waits").pdf([[1e-20, 3], [1, 1e-20]]).max() < 1
    assert fitted("shares").pdf([[1e-200, 0.5], [0.5, 1e-200]]).max() < 1


def test_rows_on_a_declared_bound_keep_a_positive_density():
    rows = LAWS["waits"].sample(SIZE)
    rows[:, 1] = np.round(np.maximum(rows[:, 1] - 1, 0) + rows[:, 0] * 3)
    j = sld.fit(rows, support=(0, None))
    assert rows[:, 1].min() == 0 and (j.pdf(rows) > 0).all()
    check_joint(j)


def test_an_adjustment_holds_what_no_map_can():
    """Morgenstern's law: uniform margins, and full height along all four edges."""
    rng = np.random.default_rng(0)

    def true_pdf(points):
        return 1 + 0.9 * (2 * points - 1).prod(axis=1)

    points = rng.random((30_000, 2))
    j = sld.fit(points[2 * rng.random(30_000) < true_pdf(points)])
    errors = [np.mean(abs(density.pdf(points) - true_pdf(points))) for density in (j, j.base)]
    assert errors[0] < min(0.1, errors[1] / 2)
    check_joint(j)


def test_isd_on_example_3_1_is_a_third_of_the_kernel_estimate_s():
    axis, step = np.linspace(-5, 5, 101, retstep=True)
    grid = np.dstack(np.meshgrid(axis, axis, indexing="ij"))
    scores = []
    for rows in map(example_sample, range(10)):
        widths = rows.std(axis=0, ddof=1) * len(rows) ** (-1 / 6)
        first, second = (stats.norm.pdf(axis[:, None], rows[:, k], widths[k]) for k in (0, 1))
        estimates = sld.fit(rows).pdf(grid), first @ second.T / len(rows)
        scores.append([((values - example_pdf(grid)) ** 2).sum() * step**2 for values in estimates])
    ours, kernel = np.median(scores, axis=0)
    assert ours < kernel / 3


def test_twenty_columns():
    law = chain(stats.norm, *[lambda *earlier: stats.norm(0.7 * earlier[-1], 1)] * 19)
    j = sld.fit(law.sample(1000))
    assert law.divergence(j.logpdf) < 0.2
    assert np.cov(j.rvs(5000, 0).T) == pytest.approx(np.cov(law.sample(50_000).T), abs=0.4)


@pytest.mark.parametrize("most", [2, 3, 6])
def test_max_parameters_bounds_the_formula(most):
    assert sld.fit(LAWS["clusters"].sample(500), max_parameters=most).parameters <= 2 * most


def test_the_record_of_the_search_marks_the_best_model():
    candidates = fitted("clusters").candidates
    (chosen,) = (candidate for candidate in candidates if candidate.chosen)
    assert chosen.settings["components"] == 3
    assert chosen.score == min(candidate.score for candidate in candidates)


def test_it_says_when_it_used_a_sample_of_the_rows():
    j = sld.fit(NORMAL.sample(50_000))
    assert "a sample of 20,000 of the 50,000 rows" in j.notes[0]
    assert NORMAL.divergence(j.logpdf) < 1e-3
    assert not fitted("ridge").notes


@pytest.mark.parametrize("name", ["clusters", "waits", "five"])
def test_saving(name, tmp_path):
    j, points = fitted(name), LAWS[name].sample(50, seed=1)
    j.save(tmp_path / "joint.json")
    assert np.array_equal(sld.load(tmp_path / "joint.json").logpdf(points), j.logpdf(points))
