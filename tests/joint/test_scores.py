from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import symlogdens as sld
from symlogdens.estimators.fitness import cdf_pairs
from symlogdens.joint.dominance import empirical_cdf
from tests.joint.laws import NORMAL, normal, sheared_square

STANDARD = normal([0, 0], np.eye(2))


def naive_cdf(rows, weights, points):
    return (rows <= points[:, None]).all(axis=2) @ weights / weights.sum()


@given(st.integers(0, 10**6), st.integers(1, 70), st.integers(1, 4))
def test_empirical_cdf_counts_ties_and_weights(seed, size, dim):
    generator = np.random.default_rng(seed)
    rows, weights = generator.integers(0, 9, (size, dim)).astype(float), generator.random(size)
    points = generator.integers(-2, 20, (40, dim)) / 2
    assert empirical_cdf(rows, weights, points) == pytest.approx(naive_cdf(rows, weights, points), abs=1e-12)


def test_ssd_is_the_papers_sum_from_every_kind_of_source(tmp_path):
    rows = STANDARD.rvs(300, 0).round(1) + [0.3, 0]
    expected = ((naive_cdf(rows, np.ones(300), rows) - stats.norm.cdf(rows).prod(axis=1)) ** 2).sum()
    frame = pd.DataFrame({"b": rows[:, 1], "other": 1.0, "a": rows[:, 0]})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for data in (rows, frame, tmp_path / "rows.csv", sld.summarize(rows), sld.summarize(frame)):
        assert sld.ssd(replace(STANDARD, names=("a", "b")), data) == pytest.approx(expected, rel=1e-5)
    with pytest.raises(sld.SymlogdensError, match="3 columns"):
        sld.ssd(STANDARD, np.ones((9, 3)))


def test_ssd_of_many_rows_is_estimated_from_some():
    rows = STANDARD.rvs(100_000, 0) + 0.1
    differences = empirical_cdf(rows, np.ones(len(rows)), rows) - stats.norm.cdf(rows).prod(axis=1)
    assert sld.ssd(STANDARD, rows) == pytest.approx(differences @ differences, rel=0.01)


@pytest.mark.parametrize(("dim", "tolerance"), [(2, 1e-5), (3, 1e-2)])
def test_isd_between_normal_laws(dim, tolerance):
    mean, first, second = np.full(dim, 0.4), np.eye(dim), np.eye(dim) + 0.5
    terms = ((1, 0 * mean, 2 * first), (1, 0 * mean, 2 * second), (-2, mean, first + second))
    expected = sum(k * stats.multivariate_normal(cov=cov).pdf(gap) for k, gap, cov in terms)
    found = sld.isd(normal(0 * mean, first), stats.multivariate_normal(mean, second))
    assert found == pytest.approx(expected, rel=tolerance)


def test_isd_takes_functions_and_expressions_and_counts_where_the_fit_is_zero():
    a, b = sympy.symbols("x1 x2")
    square = sympy.Piecewise((1, (a > 0) & (a < 1) & (b > 0) & (b < 1)), (0, True))
    by_columns = sympy.lambdify([a, b], square)
    for truth in (square, by_columns, lambda points: by_columns(*points.T)):
        assert sld.isd(sheared_square(), truth) == pytest.approx(1, abs=1e-3)


def test_fitness_is_monsalves_weighted_regression():
    rows = normal([0.3, 0], [[1, 0.7], [0.7, 1]]).rvs(401, 0)
    sample, estimated = naive_cdf(rows, np.ones(401), rows), stats.norm.cdf(rows).prod(axis=1)
    counts, edges = np.histogram(sample, 10)
    weights = 1 / counts[np.digitize(sample + 1e-12, edges[1:-1])]
    slope, intercept = np.polyfit(sample, estimated, 1, w=np.sqrt(weights))
    residual = weights @ (estimated - slope * sample - intercept) ** 2
    determination = 1 - residual / (weights @ (estimated - np.average(estimated, weights=weights)) ** 2)
    expected = determination / (1 + abs(intercept)) / (1 + abs(slope - 1))
    assert np.array(cdf_pairs(STANDARD, rows, rows)) == pytest.approx(np.array([sample, estimated]), abs=1e-6)
    assert sld.fitness(STANDARD, rows, points=rows) == pytest.approx(expected, rel=1e-5)


def test_fitness_tells_a_right_law_from_a_wrong_one():
    rows = STANDARD.rvs(3000, 0)
    assert sld.fitness(STANDARD, rows) > 0.97 > 0.8 > sld.fitness(STANDARD, rows + 1)
    assert sld.fitness(NORMAL, rows[:, 0]) > 0.97 > 0.8 > sld.fitness(NORMAL, 3 * rows[:, 0] + 1)
    with pytest.raises(sld.SymlogdensError, match="same at every point"):
        sld.fitness(STANDARD, rows, points=[[9, 9], [10, 10], [11, 11]])
