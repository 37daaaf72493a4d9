"""Awkward tables: each gives the right density, or a refusal that names the cause."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import symlogdens as sld
from tests.joint_default.laws import LAWS, NORMAL, SKEWED, chain

ROWS = LAWS["ridge"].sample(1000)
POINTS = ROWS[:100]
X, Y = SKEWED.sample(500).T


@cache
def reference():
    return sld.fit(ROWS).pdf(POINTS)


def count_modes(density):
    heights = density.pdf(np.linspace(*density.ppf([0.01, 0.99]), 3000))
    return np.count_nonzero(np.diff(np.sign(np.diff(heights, prepend=0, append=0))) < 0)


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-8), (0, 1e12), ((0, -1e6), (1e-8, 1e3))])
def test_moving_or_scaling_the_rows_moves_the_density(shift, scale):
    moved = sld.fit(ROWS * scale + shift).pdf(POINTS * scale + shift)
    assert moved * np.prod(scale * np.ones(2)) == pytest.approx(reference(), rel=1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.int64])
def test_the_number_type_does_not_matter(dtype):
    rows = (1.6e12 + 1e9 * ROWS).astype(dtype)
    assert sld.fit(rows).pdf(rows) == pytest.approx(sld.fit(rows.astype(float)).pdf(rows), rel=1e-9, abs=0)


@pytest.mark.parametrize("position", [0, -1])
def test_one_wild_value_does_not_spoil_the_bulk(position):
    rows = NORMAL.sample(2000)
    clean = NORMAL.divergence(sld.fit(rows).logpdf)
    rows[position, 1] = 1e9
    j = sld.fit(iter(np.array_split(rows, 4)))
    assert NORMAL.divergence(j.logpdf) < clean + 0.002
    assert "far beyond" in j.notes[0]


@pytest.mark.parametrize("tail", [stats.cauchy(), stats.pareto(1.5), stats.lognorm(1.5)])
def test_heavy_tails_have_the_right_weight(tail):
    law = chain(lambda: tail, lambda x: stats.norm(np.arcsinh(x), 1))
    j = sld.fit(law.sample(5000))
    assert 0.5 < j.sf([tail.isf(0.002), -np.inf]) / 0.002 < 2
    assert law.divergence(j.logpdf) < 0.04


def test_floods_can_pass_the_largest_seen(shared_data):
    rows = pd.read_csv(shared_data / "flood.csv")
    j = sld.fit(rows)
    assert j.names == ("peak", "volume")
    assert j.marginal("peak").isf(0.001) > 1.1 * rows.peak.max()


@pytest.mark.parametrize("support", [None, [(0, 1), (0, None)]])
def test_edges_keep_their_full_height(support):
    j = sld.fit(chain(stats.uniform, lambda _: stats.expon()).sample(3000), support=support)
    assert j.pdf([[0.005, 0.005], [0.995, 0.005]]) == pytest.approx(1, abs=0.12)


def test_whole_years_and_heaped_prices_give_no_spikes():
    rng = np.random.default_rng(0)
    age = rng.gamma(20, 2, 4000)
    price = rng.lognormal(3 + age / 50, 0.4)
    price = np.where(rng.random(4000) < 0.4, np.maximum(price.round(-1), 10), price.round(2))
    j = sld.fit({"age": age.round(), "price": price})
    assert [count_modes(j.marginal(name)) for name in j.names] == [1, 1]


def test_replicated_settings_give_no_spikes():
    rng = np.random.default_rng(0)
    dose = np.repeat(rng.gamma(9, size=250), rng.geometric(1 / 6, 250))
    j = sld.fit({"dose": dose, "response": rng.normal(dose, 3)})
    assert len(j.components) == count_modes(j.marginal("dose")) == 1
    assert "repeat in groups" in j.notes[0]


def test_missing_rows_are_left_out_and_counted():
    j = sld.fit(pd.DataFrame(np.vstack([ROWS, [[np.nan, 1], [2, np.nan]]]), columns=["a", "b"]))
    assert (j.count, j.missing) == (1000, 2)
    assert j.pdf(POINTS) == pytest.approx(reference())


def test_weights_are_relative_and_counts_are_repeats():
    counts = np.arange(1000) % 3 + 1
    weighted = sld.fit(ROWS, weights=counts).pdf(POINTS)
    assert sld.fit(ROWS, weights=1000 * counts).pdf(POINTS) == pytest.approx(weighted)
    repeated = sld.fit(np.repeat(ROWS, counts, axis=0)).pdf(POINTS)
    assert sld.fit(ROWS, counts=counts).pdf(POINTS) == pytest.approx(repeated)


def test_weights_tilt_the_density():
    """Weights exp(x / 2) move the mean of a normal law by half its covariances with x."""
    rows = NORMAL.sample(4000)
    j = sld.fit(rows, weights=np.exp(rows[:, 0] / 2))
    assert j.rvs(20_000, 0).mean(axis=0) == pytest.approx([0.5, 0.3], abs=0.06)


def test_strong_correlation_is_fitted_as_well_as_the_whitened_rows():
    law = chain(stats.norm, lambda x: stats.norm(0.999 * x, np.sqrt(1 - 0.999**2)))
    rows, whitening = law.sample(2000), np.linalg.inv(np.linalg.cholesky([[1, 0.999], [0.999, 1]]))
    j, white = sld.fit(sld.summarize(rows[:700]) + sld.summarize(rows[700:])), sld.fit(rows @ whitening.T)
    expected = white.logpdf(rows @ whitening.T) + np.log(np.linalg.det(whitening))
    assert abs(j.logpdf(rows) - expected).mean() < 0.03
    assert law.divergence(j.logpdf) < 0.005


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"x": X, "y": np.where(np.arange(500) < 50, 0, Y)}, {}, "value 0 in column 'y'.* two groups apart"),
        ({"x": X, "y": 2.5 * X + 7.5}, {}, "'y' is a function of 'x'"),
        ({"x": X, "y": np.log(X)}, {}, "'y' is a function of 'x'"),
        ({"x": X[:15], "y": np.log(X[:15])}, {}, "'y' is a function of 'x'"),
        ({"x": X, "y": np.log(X).round(4)}, {}, "'y' is a function of 'x'"),
        ({"x": X, "y": np.sin(X)}, {}, "'y' is a function of 'x'"),
        ({"x": np.floor(3 * X), "y": X}, {}, "'x' is a function of 'y'"),
        ({"x": X, "y": Y, "z": X * Y}, {}, "'z' is a function of the other columns"),
        ({"x": X, "y": np.full(500, 14.3)}, {}, "'y' .* constant"),
        ({"x": X, "y": 2 ** (np.arange(500) % 7)}, {}, "'y' is nearly discrete"),
        (np.tile(ROWS[:6], (3, 1)), {}, "repeats of 6 distinct rows"),
        (ROWS[:9], {}, "only 9 row"),
        (ROWS[:1], {}, "row"),
        (ROWS[:0], {}, "no rows"),
        (np.vstack([ROWS, [1, np.inf]]), {}, "infinite"),
        (np.vstack([ROWS, [1, np.nan]]), {"nan_policy": "raise"}, "missing"),
        (ROWS, {"support": {1: (0, None)}}, "'x2' has the value -"),
        (ROWS, {"weights": np.arange(1000) == 2}, "weights"),
        (ROWS, {"weights": np.arange(1000) - 1}, "weight"),
        (NORMAL.sample(5000).T, {}, "transpose"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        sld.fit(data, **options)
