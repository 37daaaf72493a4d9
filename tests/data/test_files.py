"""File formats, globs, standard input and saved summaries."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
import xlsxwriter

import symlogdens as sld
from symlogdens.data import files

TABLE = pl.DataFrame(
    np.random.default_rng(0).normal(size=(200, 2)).round(6) * [1, 2**-40], ["a", "b"], orient="row"
)
CSV = TABLE.write_csv().encode()
WRITERS = {
    "csv": lambda path: path.write_bytes(CSV),
    "csv.gz": lambda path: path.write_bytes(gzip.compress(CSV)),
    "csv.bz2": lambda path: path.write_bytes(bz2.compress(CSV)),
    "csv.xz": lambda path: path.write_bytes(lzma.compress(CSV)),
    "parquet": lambda path: TABLE.write_parquet(path, row_group_size=64),
    "arrow": TABLE.write_ipc,
    "xlsx": TABLE.write_excel,
    "npy": lambda path: np.save(path, TABLE.to_numpy(structured=True)),
}


def assert_is_table(summary):
    assert summary.columns == ("a", "b")
    np.testing.assert_allclose(summary.rows, TABLE.sort("a").to_numpy(), rtol=1e-15)


@pytest.mark.parametrize("suffix", WRITERS)
def test_formats_by_path_on_standard_input_and_cut_short(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"table[1].{suffix}"
    WRITERS[suffix](path)
    assert_is_table(sld.summarize(path))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert_is_table(sld.summarize("-"))
    if suffix != "csv":
        path.write_bytes(path.read_bytes()[:-100])
        with pytest.raises(sld.SymlogdensError, match=suffix):
            sld.summarize(path)


def test_a_pipe_and_light_imports():
    program = (
        "import sys, symlogdens as sld; sld.summarize([1, 2, 3]);"
        "print({'polars', 'scipy', 'sympy', 'dask', 'pandas', 'rich'} & set(sys.modules));"
        "print(sld.summarize('-').count)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=gzip.compress(CSV), capture_output=True, check=True
    )
    assert (done.stdout.split(), done.stderr) == ([b"set()", b"200"], b"")


def test_npy_in_several_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MAPPED_BYTES", 100)
    np.save(tmp_path / "rows.npy", np.asfortranarray(TABLE.to_numpy()))
    assert np.array_equal(sld.summarize(tmp_path / "rows.npy").rows, TABLE.sort("a").to_numpy())
    np.save(tmp_path / "objects.npy", np.array([{}], dtype=object))
    with pytest.raises(sld.SymlogdensError, match="not a whole array of numbers"):
        sld.summarize(tmp_path / "objects.npy")


def test_a_glob_of_days_in_mixed_forms(tmp_path):
    TABLE[:50].write_csv(tmp_path / "day1.csv")
    TABLE[:0].write_csv(tmp_path / "day2.csv")
    sld.summarize(TABLE[50:90]).save(tmp_path / "day3.json")
    TABLE[90:].select(pl.lit(3).alias("extra"), B="b", A="a").write_parquet(tmp_path / "day4.parquet")
    assert_is_table(sld.summarize(str(tmp_path / "day*")))
    assert_is_table(sld.summarize(sorted(tmp_path.iterdir())))
    assert sld.summarize(tmp_path.iterdir(), columns="b").moment(1) == pytest.approx(
        TABLE["b"].mean(), rel=1e-12
    )
    assert sld.summarize(tmp_path, ["a", "b"]).count == 110


def test_a_saved_summary_is_the_same(tmp_path):
    summary = sld.summarize(TABLE, weights=np.linspace(1, 2, 200))
    summary.save(tmp_path / "saved.json")
    loaded = sld.summarize(tmp_path / "saved.json")
    assert (loaded.tally, loaded.power_sums) == (summary.tally, summary.power_sums)
    assert np.array_equal(loaded.extreme_rows, summary.extreme_rows)


def test_a_workbook_as_people_keep_it(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Tests")
        table = [
            ["Report"],
            [],
            ["k", "mass"],
            ["p", 1.25],
            ["q", "2,5"],
            ["r", "NA"],
            ["s", 3],
            ["Total", 6.75],
        ]
        for number, row in enumerate(table):
            sheet.write_row(number + 1, 1, row)
        book.add_worksheet("Other").write_column(0, 0, ["y", 1, 2, "n/a?", 4])
        book.add_worksheet("Typed").write_column(0, 0, ["z", "1.234,5", "15.000"])
    with pytest.raises(sld.SymlogdensError, match="'15.000' .* ambiguous"):
        sld.summarize(path, sheet="Typed")
    assert sld.summarize(path, sheet="Typed", decimal=",").quantile(1) == 15_000
    summary = sld.summarize(path)
    assert (summary.columns, summary.count, summary.missing, summary.moment(1)) == (("mass",), 3, 1, 2.25)
    with pytest.raises(sld.SymlogdensError, match=r"'y' holds 'n/a\?' in data row 3"):
        sld.summarize(path, sheet="Other")
    with pytest.raises(sld.SymlogdensError, match="no sheet 'Else'.*'Tests'"):
        sld.summarize(path, sheet="Else")


def test_refusals_name_the_file(tmp_path):
    with pytest.raises(sld.SymlogdensError, match="No file is named .*absent"):
        sld.summarize(tmp_path / "absent*.csv")
    (tmp_path / "1.csv").write_text("a\n1\n")
    (tmp_path / "2.csv").write_text("b\n1\n")
    with pytest.raises(sld.SymlogdensError, match="2.csv: There is no column 'a'"):
        sld.summarize(tmp_path / "*.csv")


def test_the_papers_data(shared_data):
    cover = sld.summarize(shared_data / "covertype.csv.gz", order=1)
    assert cover.count == 581_012 and cover.column(0).unit == 1
    assert [float(cover.moment(orders)) for orders in ((1, 0), (0, 1))] == pytest.approx(
        [2350.15, 1980.29], abs=0.005
    )
    chile = sld.summarize(shared_data / "chile.csv", columns="all", order=0)
    assert (chile.count, chile.missing) == (2590, 110)
