"""Stored moments against exact rational arithmetic on the rows."""

from fractions import Fraction
from math import comb, prod

import numpy as np
import pytest
from gmpy2 import mpq

import symlogdens as sld


def exact(values):
    return np.frompyfunc(mpq, 1, 1)(np.asarray(values, dtype=float))


def central(summary, centre, order):
    return sum(comb(order, k) * summary.moment(k) * (-centre) ** (order - k) for k in range(order + 1))


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 0), (1, 1e9), (1e-8, 0), (1e12, 0), (1e-200, 0), (1e200, 0)]
)
def test_central_moments_at_any_offset_and_scale(scale, offset):
    values = np.random.default_rng(0).gamma(2, size=500) * scale + offset
    summary, centre = sld.summarize(values), Fraction(np.median(values))
    for order in (2, 7, 24):
        expected = ((exact(values) - mpq(centre)) ** order).sum() / 500
        assert abs(mpq(central(summary, centre, order)) / expected - 1) < 1e-14


@pytest.mark.parametrize("place", [0, 4999])
def test_an_outlier_does_not_swamp_the_rest(place):
    values = np.random.default_rng(1).normal(size=5000)
    rest = np.delete(values, place)
    values[place] = 1e9
    summary = sld.summarize(values)
    for order in (2, 8, 16):
        assert float(summary.moment(order) * 5000 - 10 ** (9 * order)) == pytest.approx(
            (rest**order).sum(), 1e-13
        )


def test_whitened_moments_survive_strong_correlation():
    first, second = np.random.default_rng(2).normal(size=(2, 2000))
    rows = np.column_stack([first, 0.999 * first + 0.0447 * second])
    summary, slope = sld.summarize(rows), Fraction(0.999)
    found = sum(comb(7, k) * (-slope) ** k * summary.moment((7 + k, 7 - k)) for k in range(8))
    x, y = exact(rows).T
    assert abs(mpq(found) / ((x**7 * (y - mpq(slope) * x) ** 7).sum() / 2000) - 1) < 1e-11


@pytest.mark.parametrize("dim", [1, 2, 3, 4, 7, 20])
def test_weighted_mixed_moments(dim):
    generator = np.random.default_rng(dim)
    rows, weights = generator.lognormal(size=(300, dim)) + 5, generator.exponential(size=300)
    summary = sld.summarize(rows, weights=weights)
    for _ in range(3):
        orders = tuple(generator.multinomial(summary.order, np.full(dim, 1 / dim)).tolist())
        terms = prod(column**order for column, order in zip(exact(rows).T, orders, strict=True))
        assert abs(mpq(summary.moment(orders)) / (terms @ exact(weights) / exact(weights).sum()) - 1) < 1e-13


@pytest.mark.parametrize("dim", [1, 2])
def test_any_split_and_order(dim):
    generator = np.random.default_rng(3)
    rows = generator.standard_t(3, size=(100_000, dim)) + np.linspace(0, 50, 100_000)[:, None]
    whole = sld.summarize(rows)
    for arranged in (generator.permutation(rows), rows[np.argsort(rows[:, 0])]):
        merged = sum(map(sld.summarize, np.split(arranged, [3, 40, 30_000])))
        for one, other in zip(whole.power_sums, merged.power_sums, strict=True):
            assert abs(one / other - 1) < 1e-12


@pytest.mark.parametrize(
    "rows",
    [
        np.full((100, 2), 14.3),
        np.column_stack([np.arange(100.0), 2.5 * np.arange(100.0) + 7.5]),
        np.r_[np.zeros((5000, 2)), [[1e-3, 1e300]], np.zeros((5000, 2))],
        np.tile([[-1.7e308, 1], [1.7e308, 2]], (50, 1)),
    ],
    ids=["constant", "collinear", "one row apart", "widest range"],
)
def test_degenerate_rows(rows):
    x, y = exact(rows).T
    assert abs(mpq(sld.summarize(rows).moment((2, 3))) / ((x**2 * y**3).sum() / len(rows)) - 1) < 1e-13


def test_integer_and_single_precision_input():
    generator = np.random.default_rng(4)
    for values in (
        generator.integers(10**15, 2 * 10**15, 100),
        generator.normal(1.6e12, 1e7, 100).astype("f4"),
    ):
        assert sld.summarize(values).power_sums == sld.summarize(values.astype(float)).power_sums


def test_orders():
    merged = sld.summarize([1, 2], order=3) + sld.summarize([3], order=5)
    assert (merged.order, merged.moment(3)) == (3, 12)
    with pytest.raises(sld.SymlogdensError, match="order=4"):
        merged.moment(4)
    with pytest.raises(sld.SymlogdensError, match="order is 41"):
        sld.summarize([1, 2], order=41)
    with pytest.raises(sld.SymlogdensError, match="power sums, past the limit"):
        sld.summarize(np.ones((20, 10)), order=20)
