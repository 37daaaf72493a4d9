"""The sample of rows and the convex hull."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import symlogdens as sld


def add_parts(rows, cuts, order=0):
    return sum(sld.summarize(part, order=order) for part in np.split(rows, cuts))


def test_a_small_table_is_kept_whole_with_its_repeats():
    rows = np.random.default_rng(0).integers(0, 30, (20_000, 2))
    summary = add_parts(rows, [5000])
    assert summary.rows_complete and summary.rows.tolist() == sorted(rows.tolist())
    assert (summary.row_weights == 1 / 20_000).all()


def test_equal_weighted_rows_stand_once():
    summary = sld.summarize([[1, 2], [0, 5], [1, 2]], weights=[1, 2, 5])
    assert (summary.rows.tolist(), summary.row_weights.tolist()) == ([[0, 5], [1, 2]], [0.25, 0.75])


@pytest.mark.parametrize("decimals", [2, 12])
def test_the_sample_is_the_same_for_any_split_and_order(decimals):
    rows = np.random.default_rng(1).normal(size=(150_000, 2)).round(decimals)
    whole, merged = sld.summarize(rows, order=0), add_parts(rows[np.argsort(rows[:, 1])], [10, 60_000])
    assert not whole.rows_complete and len(whole.rows) == 20_000
    assert np.array_equal(whole.rows, merged.rows) and np.array_equal(whole.row_weights, merged.row_weights)
    np.testing.assert_allclose(np.cov(whole.rows.T, aweights=whole.row_weights), np.eye(2), atol=0.05)


def test_frequent_rows_keep_their_share():
    generator = np.random.default_rng(2)
    rows = np.r_[generator.normal(size=(140_000, 2)), np.tile([[0, 0], [0, 0], [1, 5]], (20_000, 1))]
    summary = add_parts(generator.permutation(rows), [70_000])
    shares = [summary.row_weights[(summary.rows == row).all(axis=1)].sum() for row in ([0, 0], [1, 5])]
    assert shares == pytest.approx([0.2, 0.1])


@pytest.mark.parametrize("law", ["normal", "exponential", "standard_cauchy"])
def test_extreme_rows_are_the_convex_hull(law):
    rows = getattr(np.random.default_rng(3), law)(size=(60_000, 2)) @ [[1, 0.999], [0, 0.04]]
    found = add_parts(rows, [100, 20_000], order=1).extreme_rows
    assert found.tolist() == sorted(rows[ConvexHull(rows).vertices].tolist())


def test_the_hull_of_a_circle_is_bounded():
    angles = np.random.default_rng(4).uniform(0, 2 * np.pi, 5000)
    hull = sld.summarize(np.column_stack([np.cos(angles), np.sin(angles)]), order=1).extreme_rows
    assert len(hull) == 256 and (hull @ [0.6, 0.8]).max() > 0.999
