"""Every kind of source in memory gives the same summary; weights, counts and refusals."""

import io
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import symlogdens as sld
from symlogdens.data import progress, rows

A, B = [1.5, None, 4.0, 2.5], [1, 2, 3, 7]
ARRAY = np.array([A, B], dtype=float).T

ONE_COLUMN = {
    "list": lambda: A,
    "tuple": lambda: tuple(A),
    "array": lambda: ARRAY[:, 0],
    "array of one column": lambda: ARRAY[:, :1],
    "masked": lambda: np.ma.masked_equal([1.5, -9, 4, 2.5], -9),
    "exact numbers": lambda: [Fraction(3, 2), None, 4, Decimal("2.5")],
    "numerals": lambda: ["1.5", None, "4", "2.5"],
    "pandas": lambda: pd.Series(A),
    "nullable pandas": lambda: pd.Series(A, dtype="Float64"),
    "Polars": lambda: pl.Series(A),
    "Polars decimals": lambda: pl.Series(A).cast(pl.Decimal(5, 1)),
    "Arrow": lambda: pa.array(A),
    "generator of numbers": lambda: (value for value in A),
    "dict values": lambda: dict(enumerate(A)).values(),
    "list of arrays": lambda: [ARRAY[:1, 0], ARRAY[:0, 0], ARRAY[1:, 0]],
    "generator of lists": lambda: iter([A[:2], A[2:]]),
}
TWO_COLUMNS = {
    "dict": lambda: {"a": A, "b": B},
    "pandas": lambda: pd.DataFrame({"k": list("pqrs"), "a": A, "b": pd.array(B, dtype="Int64")}),
    "Polars": lambda: pl.DataFrame({"a": A, "k": list("pqrs"), "b": B, "flag": [True] * 4}),
    "lazy": lambda: pl.LazyFrame({"a": A, "k": list("pqrs"), "b": B}),
    "Arrow": lambda: pa.table({"a": A, "b": B}),
    "records": lambda: np.rec.fromarrays(ARRAY.T, names="a,b"),
    "list of dicts": lambda: [{"a": a, "b": b} for a, b in zip(A, B, strict=True)],
    "pandas reader": lambda: pd.read_csv(io.StringIO("a,b\n1.5,1\n,2\n4,3\n2.5,7\n"), chunksize=1),
    "frames": lambda: [pl.DataFrame({"a": A[:2], "b": B[:2]}), pd.DataFrame({"b": B[2:], "a": A[2:]})],
}


@pytest.mark.parametrize("kind", ONE_COLUMN)
def test_one_column(kind):
    summary = sld.summarize(ONE_COLUMN[kind]())
    assert (summary.columns, summary.count, summary.missing, summary.moment(1)) == (
        ("x",),
        3,
        1,
        Fraction(8, 3),
    )


@pytest.mark.parametrize("kind", TWO_COLUMNS)
def test_named_columns(kind):
    summary = sld.summarize(TWO_COLUMNS[kind]())
    assert (summary.columns, summary.missing) == (("a", "b"), 1)
    assert summary.rows.tolist() == [[1.5, 1], [2.5, 7], [4, 3]]
    assert sld.summarize(TWO_COLUMNS[kind](), "A", counts="b").moment(1) == Fraction(31, 11)


@pytest.mark.parametrize("source", [ARRAY, ARRAY.tolist(), zip(A, B, strict=True), [ARRAY[:1], ARRAY[1:]]])
def test_unnamed_columns(source):
    summary = sld.summarize(source)
    assert (summary.columns, summary.moment((1, 1))) == (("x1", "x2"), Fraction(31, 3))


def test_a_frame_of_numbers_is_taken_whole_but_a_mixed_one_is_not():
    frame = pd.DataFrame({"a": B, "b": B, "c": B})
    assert sld.summarize(frame).dim == 3
    with pytest.raises(sld.SymlogdensError, match="3 numeric columns: 'a', 'b', 'c'"):
        sld.summarize(frame.assign(note="p"))


def test_a_stream_may_reuse_its_buffer():
    def fill():
        buffer = np.empty(3)
        for value in range(5):
            buffer[:] = value
            yield buffer

    assert sld.summarize(fill()).moment(1) == 2


def test_blocks_on_threads_with_weights_as_an_array(monkeypatch):
    values, weights = np.random.default_rng(0).exponential(size=(2, 3000))
    monkeypatch.setattr(rows, "_BLOCK_VALUES", 128)
    summary = sld.summarize(iter(np.split(values, [5, 1000])), weights=weights, order=1)
    assert summary.count == 3000
    assert summary.moment(1) == pytest.approx(np.average(values, weights=weights), rel=1e-14)
    assert summary.effective_count == pytest.approx(weights.sum() ** 2 / (weights**2).sum(), rel=1e-14)


@pytest.mark.parametrize("factor", [1000, 1e-200, 1e200])
def test_weights_are_relative(factor):
    values, weights = np.random.default_rng(1).exponential(size=(2, 6000))
    one, other = (sld.summarize(values, weights=weights * scale) for scale in (1, factor))
    assert other.effective_count == pytest.approx(one.effective_count, rel=1e-14)
    assert other.moment(5) == pytest.approx(one.moment(5), rel=1e-13)
    np.testing.assert_allclose(other.column(0).bins().weight, one.column(0).bins().weight, rtol=1e-12)


def test_counts_are_repeats():
    values, counts = [1.5, 2, np.nan, 7, 9], [3, 0, 2, 1, 4]
    counted, repeated = sld.summarize(values, counts=counts), sld.summarize(np.repeat(values, counts))
    assert (counted.count, counted.missing, counted.effective_count) == (8, 2, 8)
    assert counted.power_sums == repeated.power_sums and counted.quantile(0.4) == repeated.quantile(0.4)


def test_a_summary_passes_through_or_gives_some_columns():
    summary = sld.summarize({"a": B, "b": [2, 0, 1, 1], "c": [5, 6, 7, 8]})
    assert sld.summarize(summary, order=0) is summary
    some, direct = sld.summarize(summary, ["C", "a"]), sld.summarize({"c": [5, 6, 7, 8], "a": B}, order=12)
    assert some.power_sums == direct.power_sums and np.array_equal(some.rows, direct.rows)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "no rows"),
        (iter([]), {}, "no rows"),
        (np.empty((0, 2)), {}, "no rows"),
        (pd.DataFrame({"a": []}), {}, "no rows"),
        ([np.nan, None], {}, "All 2 rows have a missing value"),
        (A, {"nan_policy": "raise"}, "missing value"),
        (A, {"nan_policy": "propagate"}, "'omit' or 'raise'"),
        ({"a": [1, -np.inf]}, {}, r"infinite value \(-inf\) in column 'a'"),
        (np.ones((2, 5000)), {}, "transpose"),
        (np.ones((2, 5000)).tolist(), {}, "transpose"),
        (np.ones((50, 21)), {}, "from 1 to 20"),
        (np.ones((5, 2, 2)), {}, r"shape \(5, 2, 2\)"),
        (list(np.ones((50, 2))), {}, "rows or chunks"),
        (3.5, {}, "type float"),
        ([1, 2j], {}, "complex"),
        (np.array(["2020-01-01"], dtype="M8[D]"), {}, "datetime"),
        ([1, "two"], {}, "'two', which is not a number"),
        ({"a": [1, 2], "b": [1, 2, 3]}, {}, "'b' has shape"),
        ([np.ones((5, 2)), np.ones((5, 3))], {}, "same columns"),
        ([1, 2, 3, 4, 5], {"weights": [0, 0, 3, 0, 0]}, "weights .* are 0 for 4 of the 5"),
        ([1, 2], {"weights": [1, -1]}, "weights include -1"),
        ([1, 2], {"weights": [1, np.inf]}, "infinite value .* weights"),
        ([1, 2], {"weights": [1]}, "1 weights for at least 2 rows"),
        ([1, 2], {"weights": [1, 2, 3]}, "3 weights for 2 rows"),
        ([1, 2], {"weights": "w"}, "no column 'w'"),
        ([1, 2], {"counts": [1, 2.5]}, "counts include 2.5"),
        (sld.summarize(B), {"weights": B}, "weighted afterwards"),
        ([sld.summarize(B), sld.summarize({"a": B})], {}, "cannot be merged"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        sld.summarize(source, **options)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(monkeypatch, capsys, terminal):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    sld.summarize(np.arange(1234))
    assert "1,234 rows" in screen.getvalue() if terminal else not screen.getvalue()
    assert not capsys.readouterr().out
