"""Delimited text as people write it: read rightly or refused, never guessed."""

import random

import numpy as np
import pytest

import symlogdens as sld
from symlogdens.data import text
from symlogdens.data.summarize import iterate_rows

ROWS = [[1.5, 20.25], [-3.0, 1234.5], [0.125, 7.0]]
COLUMN = [[1.5], [2.0], [-30.25]]
WHOLE = [[1, 5], [2, 25], [30, 7]]


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def read(path, **options):
    return np.concatenate([rows for rows, _ in iterate_rows(path, **options)]).tolist()


TWO_COLUMNS = {
    "clean": "a,b\n1.5,20.25\n-3,1234.5\n0.125,7\n",
    "no last line end": "a,b\n1.5,20.25\n-3,1234.5\n0.125,7",
    "decimal commas": "a;b\n1,5;20,25\n-3;1234,5\n0,125;7\n",
    "thousands points": "a;b\n1,5;20,25\n-3;1.234,5\n0,125;7\n",
    "thousands spaces": "a;b\n1,5;20,25\n\u22123;1\u00a0234,5\n0,125;7\n",
    "thousands commas": 'a,b\n1.5,20.25\n-3,"1,234.5"\n0.125,7\n',
    "currency": 'a,b\n$1.50,20.25 €\n-$3.00,"$1,234.5"\n$0.125,7\n',
    "quoted decimal commas": '"a","b"\n"1,5","20,25"\n"-3","1234,5"\n"0,125","7"\n',
    "tabs": "a\tb\n1.5\t20.25\n-3\t1234.5\n0.125\t7\n",
    "bars": "a|b\n1.5|20.25\n-3|1234.5\n0.125|7\n",
    "aligned": "      a       b\n    1.5   20.25\n     -3  1234.5\n  0.125       7\n",
    "aligned with commas": "a b\n1,5 20,25\n-3 1234,5\n0,125 7\n",
    "aligned with places": "city name   a      b\nNew York    1.5    20.25\nOslo        -3     1234.5\n"
    "La Paz      0.125  7\n",
    "spaces after commas": "a, b\n1.5, 20.25 \n-3, 1234.5\n0.125, 7\n",
    "mark and CRLF": "\ufeffa,b\r\n1.5,20.25\r\n-3,1234.5\r\n0.125,7\r\n",
    "CR": "a,b\r1.5,20.25\r-3,1234.5\r0.125,7\r",
    "blank lines": "\n\na,b\n\n1.5,20.25\n\n  \n-3,1234.5\n0.125,7\n\n\n",
    "title": "Tests, spring 2020, by batch\nYear,2020\n\na,b\n1.5,20.25\n-3,1234.5\n0.125,7\n",
    "padded title": "Report;;\n;;\nid;a;b\nk;1,5;20,25\nl;-3;1234,5\nm;0,125;7\n;;\n;;\n",
    "units": "a,b\nkg/m3,MPa\n1.5,20.25\n-3,1234.5\n0.125,7\n",
    "comments": "# made by hand\na,b\n1.5,20.25\n# 5,6\n-3,1234.5\n0.125,7\n",
    "savetxt": "# a b\n1.5e+00 2.025e+01\n-3e+00 1.2345e+03\n1.25e-01 7e+00\n",
    "pandas index": ",a,b\n0,1.5,20.25\n1,-3,1234.5\n2,0.125,7\n",
    "R row names": '"a" "b"\n"1" 1.5 20.25\n"2" -3 1234.5\n"3" 0.125 7\n',
    "trailing delimiter": "a,b\n1.5,20.25,\n-3,1234.5,\n0.125,7,\n",
    "total and source": "k,a,b\np,1.5,20.25\nq,-3,1234.5\nr,0.125,7\nTotal,-1.375,1261.75\nSource: us\n",
    "text with delimiters": 'n,a,b\n"p;q, r",1.5,20.25\n"two\nlines",-3,1234.5\n"5"" nail",0.125,7\n',
    "inches": 'n,a,b\n5" nail,1.5,20.25\nbolt,-3,1234.5\nnut,0.125,7\n',
    "dates": "day,a,b\n2020-01-01 10:00,1.5,20.25\n2020-01-02 11:00,-3,1234.5\n2020-01-03 12:00,0.125,7\n",
    "repeated header": "a,b\n1.5,20.25\n-3,1234.5\na,b\n0.125,7\n",
    "other bytes in text": b"n,a,b\ngr\xf6\xdfe,1.5,20.25\nx,-3,1234.5\ny,0.125,7\n",
}


@pytest.mark.parametrize("form", TWO_COLUMNS)
def test_forms_of_one_table(write, form):
    path = write(TWO_COLUMNS[form])
    summary = sld.summarize(path, order=0)
    assert (summary.columns, summary.missing) == (("a", "b"), 0)
    assert read(path) == ROWS


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("1.5,20.25\n-3,1234.5\n0.125,7\n", ("x1", "x2"), ROWS),
        ("Report\n1.5,20.25\n-3,1234.5\n0.125,7\n", ("x1", "x2"), ROWS),
        ("1,5;20,25\n-3;1234,5\n0,125;7\n", ("x1", "x2"), ROWS),
        ("1,5 20,25\n-3 1234,5\n0,125 7\n", ("x1", "x2"), ROWS),
        ("0,1\n1.5,20.25\n-3,1234.5\n0.125,7\n", ("0", "1"), ROWS),
        ("land,2019,2020\np,1.5,20.25\nq,-3,1234.5\nr,0.125,7\n", ("2019", "2020"), ROWS),
        ("1.5,20.25\n-3,1234.5\n0.125,7\n\n", ("x1", "x2"), ROWS),
        ("1.5\n2\n-30.25\n", ("x",), COLUMN),
        ("body mass\n1.5\n2\n-30.25\n", ("body mass",), COLUMN),
        ("mass, kg\n1.5\n2\n-30.25\n", ("mass, kg",), COLUMN),
        ("A title, with a comma\nmass\n1,5\n2,0\n-30,25\n", ("mass",), COLUMN),
        ("mass\n1,5\n2,0\n-30,25\n", ("mass",), COLUMN),
        ("mass, kg\n1,5\n2\n-30,25\n", ("mass, kg",), COLUMN),
        ("1,5\n2\n-30,25\n", ("x",), COLUMN),
        ('"1,5"\n"2,0"\n"-30,25"\n', ("x",), COLUMN),
        ("a,b\n1.5,\n2,\n-30.25,\n", ("a",), COLUMN),
        ("a,b\n1,5\n2,25\n30,7\n", ("a", "b"), WHOLE),
        ("a,b\n1,5\n2,25\n4\n30,7\n", ("a", "b"), WHOLE),
        ("a b\n1 5\n2 25\n30 7\n", ("a", "b"), WHOLE),
        ("1 5\n2 25\n30 7\n", ("x1", "x2"), WHOLE),
        ("n\n1,234\n1,234,567\n12\n", ("n",), [[1234], [1234567], [12]]),
        ("n\n1,234\n0,5\n", ("n",), [[1.234], [0.5]]),
        ("n\n1.234\n12.500\n", ("n",), [[1.234], [12.5]]),
        ("n\n1 234\n12\n", ("n",), [[1234], [12]]),
    ],
)
def test_headers_and_single_columns(write, content, names, rows):
    path = write(content)
    assert sld.summarize(path, order=0).columns == names
    assert read(path) == rows


@pytest.mark.parametrize(
    ("content", "options", "largest"),
    [
        ("n\n1,234\n2,500\n", {"decimal": ","}, 2.5),
        ("n\n1,234\n2,500\n", {"decimal": "."}, 2500),
        ('n,k\n"1,234",p\n"2,500",q\n', {"decimal": "."}, 2500),
        ("n;k\n1.234;p\n2.500;q\n", {"decimal": ","}, 2500),
        ("n\n1.000\n987\n", {"decimal": ","}, 1000),
        ("1,5\n2,25\n", {"decimal": ","}, 2.25),
        ("1,5\n2,25\n", {"delimiter": ","}, [2, 25]),
        ("mass, kg\n1,5\n2,25\n", {"decimal": ","}, 2.25),
    ],
)
def test_an_ambiguity_is_named_and_an_option_settles_it(write, content, options, largest):
    path = write(content)
    with pytest.raises(sld.SymlogdensError, match=f"ambiguous.*--{next(iter(options))}"):
        sld.summarize(path)
    assert sld.summarize(path, **options).quantile(1).tolist() == largest


@pytest.mark.parametrize("late", ["x\n{}2.5\n", "x\n{}2,5\n", "x;k\n{}2,5\n"])
def test_a_late_decimal_is_not_cut(write, monkeypatch, late):
    monkeypatch.setattr(text, "_HEAD_BYTES", 2**12)
    monkeypatch.setattr(text, "_PIECE_BYTES", 2**15)
    monkeypatch.setattr(text, "_FOOTER_BYTES", 50)
    row = "1;p\n" if ";" in late else "1\n"
    summary = sld.summarize(write(late.format(row * 50_000)))
    assert (summary.count, summary.quantile(1)) == (50_001, 2.5)


def test_missing_cells_are_counted(write):
    path = write("a,b,c\nNA,1,p\n1,2,q\n,3,r\n4,n/a,\n,,\n5,6,\nNaN,7,s\n")
    both, one = sld.summarize(path), sld.summarize(path, columns="b")
    assert (both.count, both.missing, one.count, one.missing) == (2, 5, 5, 2)
    assert sld.summarize(write('x\nNA\n1\n\n""\n2\n\n')).missing == 3
    with pytest.raises(sld.SymlogdensError, match="missing value"):
        sld.summarize(write("x\n1\nNA\n2\n"), nan_policy="raise")


@pytest.mark.parametrize("row", [1, 2, 70_001])
def test_text_in_a_numeric_column_is_named(write, row):
    lines = ["1.5,2"] * 70_010
    lines[row - 1] = "1.5,n/a?"
    with pytest.raises(
        sld.SymlogdensError, match=rf"table.csv: Column 'b' holds 'n/a\?' in data row {row:,},"
    ):
        sld.summarize(write("a,b\n" + "\n".join(lines)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\np,q\n", "No column holds numbers.*'a', 'b'"),
        ("k,a\np,1\nq,2\nSmith, 3,4\nr,5\n", "row 3 does not have the 2 cells"),
        ("a  b\n1  2\n3  4\n   5\n6  7\n", "row 3 does not have the 2 cells"),
        ("a;b\n1.5;2\n2,5;3\n", "'2,5'.*--decimal"),
        ("a\n1\ninf\n", "infinite"),
        ("a\n#DIV/0!\n1\n2\n", "'a' holds '#DIV/0!' in data row 1"),
        ("n/a?,1.5\n1,2.5\n3,4.5\n\n", "'x1' holds 'n/a\\?' in data row 1"),
        ('a,b\n1,2\n"', "quotation mark"),
        ("a,a\n1.5,2\n", "'a' occurs twice"),
        ("a\n1.5\n2.5\n__import__('os')\n", "not a number"),
        ("a\tb\n1\t2\n".encode("utf-16"), "--encoding"),
    ],
)
def test_refusals(write, content, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        sld.summarize(write(content))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_named_encoding(write, encoding):
    summary = sld.summarize(write("größe\n1,5\n2\n".encode(encoding)), encoding=encoding)
    assert (summary.columns, summary.moment(1)) == (("größe",), 1.75)


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"delimiter": "ab"}, {"encoding": "none"}])
def test_bad_options(write, options):
    with pytest.raises(sld.SymlogdensError, match=f"{next(iter(options))} is"):
        sld.summarize(write("a\n1\n"), **options)


def test_choosing_columns(write):
    path = write("id,year, strength ,cost_$ (%),note\n1,2001,3.5,4,p\n2,2002,4.5,6,q\n3,2003,5.5,1,r\n")
    with pytest.raises(sld.SymlogdensError, match=r"4 numeric columns: 'id', 'year', 'strength', 'cost_\$"):
        sld.summarize(path)
    with pytest.raises(sld.SymlogdensError, match="no column 'power'.*'strength'.*'note'"):
        sld.summarize(path, columns="power")
    assert sld.summarize(path, columns="all", weights="id").columns == ("year", "strength", "cost_$ (%)")
    assert read(path, columns=["Strength", 0]) == [[3.5, 1], [4.5, 2], [5.5, 3]]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_pieces_are_cut_between_rows(write, monkeypatch, end):
    monkeypatch.setattr(text, "_HEAD_BYTES", 512)
    monkeypatch.setattr(text, "_PIECE_BYTES", 701)
    monkeypatch.setattr(text, "_FOOTER_BYTES", 50)
    notes = ["plain", f'"one{end}7,8{end}three"', '"a ""b"", c"']
    lines = ["note,x", *(f"{notes[number % 3]},{number}" for number in range(900)), "Total,404550", ""]
    path = write(end.join(lines))
    assert read(path) == [[number] for number in range(900)]
    assert sld.summarize(path).missing == 0


def test_damaged_text_is_read_or_refused_but_never_crashes(write):
    generator = random.Random(0)
    tables = [table if isinstance(table, bytes) else table.encode() for table in TWO_COLUMNS.values()]
    insertions = [b"", b",", b";", b"\t", b" ", b'"', b"\n", b"\r", b"# ", b"\xff", b"NA", b"1e999"]
    refused = 0
    for _ in range(300):
        content = bytearray(generator.choice(tables))
        for _ in range(generator.randint(1, 4)):
            start = generator.randrange(len(content) + 1)
            content[start : start + generator.choice([0, 0, 3, 100])] = generator.choice(insertions)
        try:
            assert 1 <= sld.summarize(write(bytes(content)), order=0).count <= 8
        except sld.SymlogdensError:
            refused += 1
    assert 0 < refused < 300
