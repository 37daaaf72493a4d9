"""The default fit on samples as people really have them."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import symlogdens as sld
from tests.conformance import check_density

RNG = np.random.default_rng(21)
SKEWED = np.r_[RNG.normal(0, 1, 1500), RNG.normal(3, 0.5, 500)]
GRID = np.linspace(-2.5, 4, 60)


def modes(d):
    heights = d.pdf(np.linspace(*d.interval(0.99), 5000))
    return int(((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:])).sum())


def test_the_fit_is_deterministic_and_ignores_order():
    assert sld.fit(SKEWED).expr == sld.fit(SKEWED[::-1]).expr


@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1), (0, 1e-8), (0, 1e12), (0, -1)])
def test_moved_or_scaled_rows_give_the_same_density(shift, factor):
    d = sld.fit(SKEWED * factor + shift)
    assert abs(factor) * d.pdf(GRID * factor + shift) == pytest.approx(sld.fit(SKEWED).pdf(GRID), abs=2e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_narrow_types_are_fitted_as_float64(dtype):
    values = (1.6e12 + 1e7 * SKEWED).astype(dtype)
    assert sld.fit(values).expr == sld.fit(values.astype(float)).expr


@pytest.mark.parametrize("position", [0, 3])
def test_one_wild_value_leaves_the_bulk_alone(position):
    chunks = np.split(np.random.default_rng(1).normal(size=3000), 3)
    clean = sld.fit(chunks)
    chunks.insert(position, np.array([1e9]))
    d = sld.fit(iter(chunks))
    assert d.pdf(GRID) == pytest.approx(clean.pdf(GRID), abs=1e-3)
    assert "1e+09" in d.notes[0]


def test_whole_years_give_a_smooth_density():
    law = stats.gamma(9, scale=4)
    d = sld.fit(law.rvs(200_000, random_state=2).round())
    assert modes(d) == 1 and not d.atoms
    assert sld.isd(d, law) < 1e-6


@pytest.mark.parametrize("size", [1000, 100_000])
def test_heaped_prices_give_a_smooth_density(size):
    rng, law = np.random.default_rng(3), stats.lognorm(0.5, scale=60)
    prices = law.rvs(size, random_state=rng)
    step = rng.choice([0.01, 1, 5, 10], size, p=[0.4, 0.2, 0.2, 0.2])
    d = sld.fit((np.round(prices / step) * step).round(2))
    assert modes(d) == 1 and not d.atoms
    assert d.pdf(law.ppf([0.2, 0.5, 0.8])) == pytest.approx(law.pdf(law.ppf([0.2, 0.5, 0.8])), rel=0.12)


def test_a_large_heap_stays_a_mode_but_no_spike():
    rng = np.random.default_rng(8)
    years = np.r_[rng.normal(12, 4, 15_000).round(), np.full(5000, 12)]
    d = sld.fit(years)
    assert not d.atoms and 1.3 < d.pdf(12) / stats.norm.pdf(0, scale=4) < 2.2


def test_heaps_do_not_bend_a_flat_density():
    rng = np.random.default_rng(9)
    values = rng.uniform(101.3, 507.8, 300_000)
    step = rng.choice([1, 5], values.size)
    grid = np.linspace(110, 500, 20)
    expected = stats.uniform.cdf(grid, 101.3, 406.5)
    assert sld.fit(np.round(values / step) * step).cdf(grid) == pytest.approx(expected, abs=0.015)


def test_replicated_rows_make_no_spike():
    d = sld.fit(Path(__file__).parents[2] / "paper_examples/data/concrete.csv", columns="cement")
    assert d.pdf(np.linspace(100, 540, 5000)).max() < 2 * 3.6e-3  # a ten-bar histogram peaks at 3.8e-3


def test_zeros_become_an_atom():
    positive = np.random.default_rng(4).gamma(3, size=200)
    d = sld.fit(np.r_[np.zeros(800), positive])
    assert d.atoms == pytest.approx({0: 0.8})
    assert d.cdf(0) == pytest.approx(0.8) and d.ppf(0.5) == 0
    assert d.mean() == pytest.approx(positive.sum() / 1000, rel=0.02)
    assert np.mean(d.rvs(5000, random_state=0) == 0) == pytest.approx(0.8, abs=0.03)
    assert "0.8" in d.latex()
    check_density(d)


def test_a_cap_becomes_an_atom():
    claims = np.minimum(np.random.default_rng(5).lognormal(size=100_000), 3)
    d = sld.fit(claims)
    assert d.atoms == pytest.approx({3: np.mean(claims == 3)})
    assert d.support()[1] == 3
    assert d.pdf([0.5, 1, 2.9]) == pytest.approx(stats.lognorm.pdf([0.5, 1, 2.9], 1), rel=0.07)
    check_density(d)


def test_weights_are_relative_and_counts_are_repeats():
    weights = np.random.default_rng(6).uniform(0.5, 2, len(SKEWED))
    d = sld.fit(SKEWED, weights=weights)
    assert sld.fit(SKEWED, weights=1000 * weights).pdf(GRID) == pytest.approx(d.pdf(GRID), rel=1e-6)
    values, counts = np.unique(SKEWED.round(1), return_counts=True)
    assert sld.fit(values, counts=counts).pdf(GRID) == pytest.approx(sld.fit(SKEWED.round(1)).pdf(GRID))


def test_weights_tilt_the_density():
    values = np.random.default_rng(7).normal(size=50_000)
    assert sld.isd(sld.fit(values, weights=np.exp(values / 2)), stats.norm(0.5)) < 5e-5


def test_missing_values_are_counted():
    d = sld.fit(np.r_[SKEWED, np.nan, np.nan])
    assert (d.count, d.missing) == (2000, 2)
    assert d.expr == sld.fit(SKEWED).expr


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([14.3] * 7, {}, "constant"),
        ([1, 1, 1, 1, 2], {}, "2 distinct"),
        ([3.0], {}, "one row"),
        ([1, 2, 3, 4, np.inf], {}, "infinit"),
        ([1, 2, 3, 4, np.nan], {"nan_policy": "raise"}, "missing"),
        ([1, 2, 3, 4, 5], {"weights": [0, 0, 3, 0, 0]}, "weights"),
        ([1, 2, 3, 4, 5], {"weights": [1, 1, -1, 1, 1]}, "weights"),
    ],
)
def test_samples_without_a_shape_are_refused(values, options, cause):
    with pytest.raises(sld.SymlogdensError, match=cause):
        sld.fit(values, **options)
