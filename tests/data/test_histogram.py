"""The histogram against the rows themselves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symlogdens as sld
from symlogdens.data.column import ColumnSummary

SIZE = 400_000


def mix(generator, *parts):
    return generator.permutation(np.concatenate(parts))


LAWS = {
    "normal": lambda g: g.normal(size=SIZE),
    "far Cauchy": lambda g: g.standard_cauchy(SIZE) + 1e9,
    "tiny": lambda g: g.exponential(1e-300, SIZE),
    "huge": lambda g: g.uniform(-1, 1, SIZE) * 1.7e308,
    "pole": lambda g: g.gamma(0.2, size=SIZE),
    "far modes": lambda g: mix(g, g.normal(size=SIZE // 2), g.normal(1e6, 1, SIZE // 2)),
    "needle": lambda g: mix(g, g.uniform(0, 2e6, SIZE // 2), g.normal(1e6, 1e-3, SIZE // 2)),
    "atoms": lambda g: mix(g, g.normal(size=SIZE // 2), np.full(SIZE // 2, 0.3), np.full(900, -0.7)),
    "latencies": lambda g: np.ceil(g.lognormal(7, 2, SIZE)),
}


def bins_of(values):
    return sld.summarize(values, order=0).column(0).bins()


def add_parts(parts):
    return sld.summarize([sld.summarize(part, order=0) for part in parts]).column(0)


@pytest.mark.parametrize("law", LAWS)
def test_bins_hold_exactly_the_rows_between_their_ends(law):
    values = np.sort(LAWS[law](np.random.default_rng(0)))
    bins = bins_of(values)
    inside = values.searchsorted(bins.upper, "right") - values.searchsorted(bins.lower)
    np.testing.assert_allclose(bins.weight * len(values), inside, rtol=1e-12)
    assert inside.sum() == len(values) and (bins.lower[1:] > bins.upper[:-1]).all()
    assert 2048 <= len(inside) < 6000
    assert bins.weight[bins.lower < bins.upper].max() <= 1.000001 / 2048
    distinct = np.unique(values)
    assert np.array_equal(bins.upper[:50], distinct[:50]) and np.array_equal(bins.lower[-50:], distinct[-50:])


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("law", LAWS)
def test_splitting_moves_almost_no_rows(law, ordered):
    values = LAWS[law](np.random.default_rng(1))
    parts = np.split(np.sort(values) if ordered else values, [7, 50_000, 90_000, 250_000])
    assert_same_bins(add_parts(parts[::-1]).bins(), values)


def test_a_drifting_stream():
    generator = np.random.default_rng(2)
    parts = [generator.normal(day, 3.0**-day, 50_000) for day in range(10)]
    assert_same_bins(add_parts(parts).bins(), np.concatenate(parts))


def assert_same_bins(bins, values):
    """The CDF at every bin's end is right to a hundredth of the sampling error, 1/sqrt(n)."""
    exact = np.sort(values).searchsorted(bins.upper, "right") / len(values)
    assert np.abs(np.cumsum(bins.weight) - exact).max() < 0.01 / np.sqrt(len(values))
    assert np.isin(bins.lower, bins_of(values).lower).mean() > 0.97


def test_frequent_values_stay_exact_across_parts():
    values = LAWS["atoms"](np.random.default_rng(3))
    bins = add_parts(np.array_split(values, 5)).bins()
    for value, rows in [(0.3, SIZE // 2), (-0.7, 900)]:
        (weight,) = bins.weight[(bins.lower == value) & (bins.upper == value)]
        assert weight * len(values) == pytest.approx(rows)


def test_the_rest_is_resolved_beside_a_dominant_value():
    values = np.concatenate([np.zeros(SIZE), np.random.default_rng(4).lognormal(size=8000)])
    assert len(bins_of(values).weight) > 2048


def test_the_facing_tails_of_far_modes_are_resolved():
    bins = bins_of(LAWS["far modes"](np.random.default_rng(5)))
    facing = (np.abs(bins.lower - 3) < 0.7) | (np.abs(bins.upper - (1e6 - 3)) < 0.7)
    assert (bins.upper - bins.lower)[facing].max() <= 0.25


def test_an_outlier_in_any_chunk_leaves_the_bulk_alone():
    values = np.random.default_rng(6).normal(size=100_000)
    levels = np.linspace(0.01, 0.99, 99)
    for parts in (
        [np.r_[1e9, values[:50_000]], values[50_000:]],
        [values[:50_000], np.r_[values[50_000:], 1e9]],
    ):
        column = add_parts(parts)
        assert column.maximum == 1e9
        np.testing.assert_allclose(column.quantile(levels), np.quantile(values, levels), atol=2e-3)


def test_quantiles_of_heavy_tailed_whole_numbers():
    values = np.ceil(100 * np.random.default_rng(7).pareto(1.2, 5_000_000))
    levels = [0.5, 0.9, 0.99, 0.999, 0.9999]
    np.testing.assert_allclose(
        sld.summarize(values, order=0).quantile(levels), np.quantile(values, levels), rtol=0.005
    )


def test_size_does_not_follow_the_rows():
    generator = np.random.default_rng(8)
    summary = sld.summarize((generator.normal(size=10**6) for _ in range(12)), order=0)
    assert summary.count == 12 * 10**6 and len(summary.histograms[0].values) < 40_000


@given(st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=50), st.floats(0, 1))
def test_few_values_give_numpys_quantile(values, level):
    found = ColumnSummary.from_values(values).quantile(level)
    assert found == pytest.approx(np.quantile(values, level), abs=1e-12 * np.abs(values).max())


def test_up_to_4096_distinct_values_are_all_exact():
    levels = np.random.default_rng(9).normal(size=4096)
    bins = add_parts([np.tile(levels, 20), levels[:10]]).bins()
    assert np.array_equal(bins.lower, np.sort(levels)) and np.array_equal(bins.lower, bins.upper)


def test_quantile_shapes_and_refusal():
    summary = sld.summarize(np.arange(10).reshape(5, 2))
    assert summary.quantile(0.5).tolist() == [4, 5] and summary.quantile([[0, 1]]).shape == (1, 2, 2)
    with pytest.raises(sld.SymlogdensError, match="from 0 to 1"):
        summary.quantile(95)


@pytest.mark.parametrize("ordered", [False, True])
def test_split_rows_give_the_same_density(ordered):
    generator = np.random.default_rng(10)
    values = mix(generator, generator.normal(size=120_000), generator.gamma(5, size=80_000) + 2)
    parts = np.array_split(np.sort(values) if ordered else values, 5)
    whole, merged = sld.fit(values), sld.fit(sum(sld.summarize(part, order=0) for part in parts))
    points = np.linspace(-4, 20, 200)
    assert np.abs(whole.cdf(points) - merged.cdf(points)).max() < 0.05 / np.sqrt(len(values))
