import urllib.error
import urllib.request

import pytest

import symlogdens as sld
from paper_examples.__main__ import main
from paper_examples.datasets import SOURCES, MissingData, load, read_flood
from tests.output.reading import compile_formulas, needs_pdflatex


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise urllib.error.URLError("no network")

    monkeypatch.setattr(urllib.request, "urlopen", refuse)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def test_without_a_network_missing_data_is_explained_and_the_rest_runs(tmp_path, capsys):
    main(["4.4", "4.1", "2.1", "--out", str(tmp_path)])
    table = capsys.readouterr().out
    assert "| 2.1 | ISD | – | 0.00601 |" in table
    assert "Example 4.4 was skipped" in table and "flood.csv" in table and "data set 211" in table
    assert (tmp_path / "figure_01.png").stat().st_size and "arctan" in (tmp_path / "formulas.tex").read_text()


@pytest.mark.parametrize("name", ["concrete", "voting", "T01.1", "T03.1", "T07.1"])
def test_packaged_data_is_fetched_checked_and_cached(name, tmp_path):
    assert load(name, None).height > 0.8 * SOURCES[name].rows
    assert (tmp_path / "cache/symlogdens" / SOURCES[name].file).exists()


def test_a_wrong_copy_is_refused(tmp_path):
    (tmp_path / "flood.csv").write_text("peak,volume\n1,2\n")
    with pytest.raises(MissingData, match="not the expected table"):
        load("flood", tmp_path)
    with pytest.raises(ValueError, match="checksum"):
        read_flood(b"something else")


def test_the_publishers_flood_file_is_the_papers_table(shared_data):
    table = read_flood((shared_data / "mbflood.rda").read_bytes())
    assert table.to_numpy().tolist() == load("flood", shared_data).to_numpy().tolist()


@needs_pdflatex
def test_each_column_of_the_papers_data_gives_latex_that_fits_the_page(shared_data, tmp_path):
    formulas = []
    for name in SOURCES:
        for column in load(name, shared_data):
            if column.n_unique() >= 5:
                formulas.append(sld.fit(column).latex())
    compile_formulas(formulas, tmp_path)
