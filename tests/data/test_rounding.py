import numpy as np
import pytest

from symlogdens.data.column import ColumnSummary

STORAGE = {
    "as it is": lambda values: values,
    "float32": lambda values: values.astype(np.float32),
    "shifted": lambda values: values + np.pi,
    "centred": lambda values: (values + 1e5) - (1e5 + np.e),
    "float32, centred": lambda values: values.astype(np.float32).astype(float) - 0.123456789,
}


def unit_of(values):
    return ColumnSummary.from_values(values).unit


@pytest.mark.parametrize("storage", STORAGE)
@pytest.mark.parametrize("unit", [0.001, 0.1, 0.25, 1, 5, 1000, 2.54, 1 / 3])
@pytest.mark.parametrize("size", [30, 5000])
def test_lattices(storage, unit, size):
    steps = np.rint(np.random.default_rng(size).normal(100, 40, size))
    assert unit_of(STORAGE[storage](steps * unit)) == pytest.approx(unit, rel=1e-5)


@pytest.mark.parametrize(("unit", "offset"), [(1e-8, 0), (1e12, 0), (0.01, 1e9), (1, 1.6e12)])
def test_scales_and_offsets_give_the_short_decimal(unit, offset):
    steps = np.rint(np.random.default_rng(1).normal(0, 300, 200))
    assert unit_of(steps * unit + offset) == unit


def test_sparse_values_whose_gaps_are_all_many_steps():
    assert unit_of(np.round(np.random.default_rng(2).uniform(0, 1000, 15), 2)) == 0.01


def test_many_distinct_values_with_a_heavy_tail():
    assert unit_of(np.round(np.random.default_rng(3).pareto(0.7, 300_000) * 100, 2)) == 0.01


def test_float32_grain_is_the_unit_at_a_large_offset():
    assert unit_of(np.random.default_rng(4).normal(1.6e12, 1e7, 1000).astype(np.float32)) == 2**17


def test_values_that_differ_by_arithmetic_alone_are_one():
    assert unit_of([0.3, 0.1 + 0.2, 0.5, 0.6, 1.1, 1.8]) == 0.1


@pytest.mark.parametrize("storage", [*STORAGE, "far"])
def test_unrounded_values_have_no_unit_that_matters(storage):
    generator = np.random.default_rng(5)
    for size in [10, 30, 100, 1000] * 10 + [100_000]:
        values = STORAGE.get(storage, lambda values: values + 1e9)(generator.normal(size=size))
        assert unit_of(values) < 1e-6
    assert unit_of(generator.normal(size=1000)) == 0.0
