"""The shortcuts for many rows against the rows themselves."""

import numpy as np
import pytest

import symlogdens as sld
from symlogdens.data.counting import count_on_grid
from symlogdens.data.monomials import positions, sum_monomials

SIZE = 2**20


def hide_a_value(values):
    """A frequent value that a strided pilot never meets."""
    values[1::129] = 0.7
    return values


LAWS = {
    "normal": lambda g: g.normal(size=SIZE),
    "uniform": lambda g: g.uniform(-3, 1e-3, SIZE),
    "skewed and far": lambda g: 1e5 + g.gamma(2, size=SIZE),
    "heavy and tiny": lambda g: 1e-200 * g.standard_t(3, SIZE),
    "overflowing outlier": lambda g: np.append(g.normal(size=SIZE), 1.7e308),
    "hidden atom": lambda g: hide_a_value(g.normal(size=SIZE)),
}


@pytest.mark.parametrize("law", LAWS)
def test_counted_bins_hold_exactly_the_rows_between_their_ends(law):
    values = LAWS[law](np.random.default_rng(0))
    before = values.copy()
    assert count_on_grid(values, 8192, 256) is not None
    column = sld.summarize(values, order=0).column(0)
    assert np.array_equal(values, before)
    bins, ordered = column.bins(), np.sort(values)
    inside = ordered.searchsorted(bins.upper, "right") - ordered.searchsorted(bins.lower)
    np.testing.assert_allclose(bins.weight * len(values), inside, rtol=1e-12)
    assert bins.weight[bins.lower < bins.upper].max() <= 1.000001 / 2048
    assert np.array_equal(bins.upper[:50], ordered[:50]) and np.array_equal(bins.lower[-50:], ordered[-50:])
    assert column.unit == 0


def test_rounded_values_are_not_counted_on_the_grid():
    values = np.random.default_rng(1).normal(size=SIZE).round(4)
    assert count_on_grid(values, 8192, 256) is None
    assert sld.summarize(values, order=0).column(0).unit == 1e-4


def test_counted_and_sorted_rows_give_the_same_fit():
    values = np.random.default_rng(2).gumbel(size=2 * SIZE)
    parts = sum(sld.summarize(part, order=0) for part in np.split(values, 8))
    grid = np.linspace(-2, 8, 50)
    assert sld.fit(values).cdf(grid) == pytest.approx(
        sld.fit(parts).cdf(grid), abs=0.1 / np.sqrt(len(values))
    )


def test_a_shortlisted_sample_is_that_of_small_parts():
    rows = np.random.default_rng(3).normal(size=(600_000, 2))
    rows[::500] = 1.5
    whole = sld.summarize(rows, order=0)
    parts = sum(sld.summarize(part, order=0) for part in np.split(rows, 4))
    assert np.array_equal(whole.rows, parts.rows)
    assert whole.row_weights == pytest.approx(parts.row_weights)
    assert whole.row_weights.max() == pytest.approx(1 / 500)


@pytest.mark.parametrize(("dim", "order"), [(1, 1), (1, 40), (2, 18), (3, 12), (4, 8), (7, 4), (20, 2)])
def test_power_sums_are_the_naive_ones(dim, order):
    generator = np.random.default_rng(4)
    rows, weights = generator.uniform(0.5, 1.5, (dim, 3001)), generator.random(3001)
    naive = [
        weights @ np.prod(rows.T**exponent, axis=1) for exponent in np.array(list(positions(dim, order)))
    ]
    assert sum_monomials(rows, weights, order) == pytest.approx(naive, rel=1e-12)
