"""Delimited text, read in pieces of whole rows. No column's type is ever inferred from its first rows."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, cast

import polars as pl

from symlogdens.data.cells import MISSING, parse_numbers, settle_mark, tidy
from symlogdens.data.layout import (
    COMMENT,
    HEAD_ROWS,
    SPACES,
    Layout,
    find_delimiter,
    find_layout,
    is_footer,
    split_lines,
)
from symlogdens.data.rows import Batch
from symlogdens.data.selection import FileOptions, Selection
from symlogdens.errors import SymlogdensError

_PIECE_BYTES = 2**23
_LONGEST_ROWS = 2**26
_HEAD_BYTES = 2**18
_FOOTER_BYTES = 2**16  # held back until it is known whether they end the file
_OLD_LINE_END = re.compile(rb"\r\n|\r(?!\Z)")  # a last CR waits to see whether LF follows
_UNCLOSED = "A row never ends; look for a quotation mark that is not closed."
_SURPLUS = (
    "surplus"  # one column past the table's last, which must stay empty: Polars skips unread cells unseen
)


def read_text(stream: IO[bytes], selection: Selection, options: FileOptions) -> Iterator[Batch]:
    """Yield the selected columns of a CSV-like file."""
    if options.encoding is not None:
        stream = cast(IO[bytes], codecs.EncodedFile(stream, "utf-8", options.encoding))
    head = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    if 20 * head.count(0) > len(head):
        raise SymlogdensError(
            "It is not UTF-8 text, Parquet, xlsx or .npy; if it is text in another encoding, name that, "
            "as in encoding='utf-16' (--encoding)."
        )
    if not head.strip():
        raise SymlogdensError("It is empty; give a file with rows of numbers.")
    raw_lines = head.splitlines(keepends=True)
    whole_lines = raw_lines[:-1] if len(head) > _HEAD_BYTES - 4 and len(raw_lines) > 1 else raw_lines
    lines = [line.decode("utf-8", errors="replace") for line in whole_lines[:HEAD_ROWS]]
    delimiter = options.separator or find_delimiter(lines, options.decimal)
    split = split_lines(lines, delimiter)
    layout = find_layout(split.rows)
    first_line = split.starts[layout.start]
    if not layout.has_header and first_line and lines[first_line - 1].startswith(COMMENT):
        layout = _name_from_comment(layout, lines[first_line - 1], delimiter)
    if layout.start == len(split.rows) and len(head) < _HEAD_BYTES - 4 and len(lines) < HEAD_ROWS:
        return  # a header alone, as a day without records leaves
    resolved = selection.resolve(layout.names, layout.numeric, take_all=False)
    parser = _Parser(layout.names, resolved.needed, delimiter, options.decimal or layout.mark)
    old_line_ends = any(line.endswith(b"\r") for line in whole_lines[:HEAD_ROWS])
    for piece in _read_pieces(stream, b"".join(raw_lines[first_line:]), parser, old_line_ends):
        yield resolved.batch({cells.name: cells.to_numpy() for cells in parser.parse(piece)})


def _name_from_comment(layout: Layout, comment: str, delimiter: str) -> Layout:
    """Use the header that `numpy.savetxt` writes as a comment, if it has a name for each column."""
    (names,) = split_lines([comment.lstrip("# ")], delimiter).rows
    if len(names) != len(layout.names):
        return layout
    return replace(layout, names=names, numeric=[names[layout.names.index(name)] for name in layout.numeric])


def _read_pieces(stream: IO[bytes], rest: bytes, parser: "_Parser", old_line_ends: bool) -> Iterator[bytes]:
    """Yield `rest` and then the stream in pieces of whole rows, each under the parser's heading."""
    while fresh := stream.read(_PIECE_BYTES):
        if old_line_ends:
            fresh, rest = _OLD_LINE_END.sub(b"\n", rest + fresh), b""
        end = fresh.rfind(b"\n", 0, max(len(fresh) - _FOOTER_BYTES, 0)) + 1
        if parser.is_quoted(rest) or parser.is_quoted(fresh):
            quotes = rest.count(b'"') + fresh.count(b'"', 0, end)
            while quotes % 2 and end:  # the cut is inside a quoted cell
                end, stop = fresh.rfind(b"\n", 0, end - 1) + 1, end
                quotes -= fresh.count(b'"', end, stop)
        if end:
            yield b"".join([parser.heading, rest, memoryview(fresh)[:end]])
        elif len(rest) > _LONGEST_ROWS:
            raise SymlogdensError(_UNCLOSED)
        rest = fresh[end:] if end else rest + fresh
    if parser.is_quoted(rest) and rest.count(b'"') % 2:
        raise SymlogdensError(_UNCLOSED)
    yield parser.heading + _strip_footer(_OLD_LINE_END.sub(b"\n", rest) if old_line_ends else rest, parser)


def _strip_footer(data: bytes, parser: "_Parser") -> bytes:
    """Remove the blank rows, notes and totals that end a file."""
    end = len(data)
    while end:
        start = data.rfind(b"\n", 0, end - 1) + 1
        line = data[start:end].decode("utf-8", errors="replace")
        rows = split_lines(line.splitlines(), parser.delimiter).rows
        if line.count('"') % 2 or not all(is_footer(row, len(parser.names)) for row in rows):
            break
        end = start
    return data[:end]


class _Parser:
    """Turns successive pieces of one file into numbers, and keeps the decimal mark once it is known."""

    def __init__(self, names: list[str], needed: list[str], delimiter: str, mark: str | None) -> None:
        self.names, self.delimiter, self.mark = names, delimiter, mark
        self.separator = "\t" if delimiter in SPACES else delimiter
        self.fields = [*map(str, range(len(names))), _SURPLUS]
        self.needed = {str(names.index(name)): name for name in needed}
        self.heading = (self.separator.join(self.fields[:-1]) + "\n").encode()
        self.next_row = 1

    def is_quoted(self, data: bytes) -> bool:
        """Whether a cell starts with a quotation mark; if none does, such marks are inches or seconds."""
        openings = (b'\n"', self.delimiter.encode() + b'"', self.separator.encode() + b'"')
        return b'"' in data and (data.startswith(b'"') or any(opening in data for opening in openings))

    def parse(self, piece: bytes) -> list[pl.Series]:
        """Return the needed columns of a piece, with nulls where values are missing."""
        if self.delimiter in SPACES:
            piece = _spaces_to_tabs(piece, self.delimiter)
        columns = None if self.delimiter in SPACES else self._parse_plain(piece)
        if columns is None or all(cells.has_nulls() for cells in columns):
            solid = piece if len(self.names) == 1 else re.sub(rb"\n[ \r]*(?=\n)", b"", piece)
            if columns is None or len(solid) < len(piece):  # a blank line is not a row with missing values
                columns = self._parse_written(solid)
        self.next_row += len(columns[0])
        return columns

    def _parse_plain(self, piece: bytes) -> list[pl.Series] | None:
        """Let Polars read the numbers itself; None if any cell needs a closer look."""
        pointed = b"." in piece
        if self.mark == "," and (self.separator == "," or pointed):
            return None
        # Whole numbers are read faster as such. Polars then refuses 2.5; it never cuts it to 2.
        for dtype in [pl.Float64] if pointed or self.mark == "," else [pl.Int64, pl.Float64]:
            try:
                table = self._read(piece, dtype, [])
            except pl.exceptions.PolarsError:
                continue
            columns = [table[field].alias(name) for field, name in self.needed.items()]
            undecided = self.mark is None and pointed and self._shows_mark(piece, columns)
            return None if undecided or (_SURPLUS in table and table[_SURPLUS].count()) else columns
        return None

    def _shows_mark(self, piece: bytes, columns: list[pl.Series]) -> bool:
        """Whether the points in a piece may be in the needed columns, and may group thousands."""
        fractional = any((cells != cells.floor()).any() for cells in columns)
        return fractional or (self.separator != "," and b".000" in piece)

    def _parse_written(self, piece: bytes) -> list[pl.Series]:
        """Read the cells as text, and turn them into numbers one rule at a time."""
        aligned = self.delimiter in SPACES
        table = self._read(piece, pl.String, self.fields[-2:-1] if aligned else [])
        wrong = table[_SURPLUS].str.strip_chars().fill_null("") != ""
        if aligned:
            wrong |= table[self.fields[-2]].is_null()
        if wrong.any():
            raise SymlogdensError(
                f"Data row {self.next_row + wrong.arg_true()[0]:,} does not have the "
                f"{len(self.names)} cells of the other rows, so its values cannot be placed; "
                "correct it, or name the delimiter (--delimiter)."
            )
        columns = [tidy(table[field].alias(name)) for field, name in self.needed.items()]
        heading = columns[0].str.strip_chars_start("\ufeff").eq_missing(columns[0].name)
        if not columns[0].name.isdigit():  # files joined end to end repeat their header
            columns = [cells.filter(~heading) for cells in columns]
        self.mark = self.mark or settle_mark(columns, self.delimiter)
        return [parse_numbers(cells, self.mark or ".", self.next_row) for cells in columns]

    def _read(self, piece: bytes, dtype: type[pl.DataType], also: list[str]) -> pl.DataFrame:
        plain = dtype is not pl.String
        fields = self.fields[:-1] if plain and len(self.needed) == len(self.names) else self.fields
        return pl.read_csv(
            piece,
            columns=[field for field in fields if field in {*self.needed, *also, _SURPLUS}],
            schema=dict.fromkeys(fields, dtype),
            missing_columns="insert",
            separator=self.separator,
            quote_char='"' if self.is_quoted(piece) else None,
            comment_prefix=COMMENT if b"#" in piece else None,
            null_values=MISSING if plain and b"N" in piece else None,
            decimal_comma=plain and self.mark == ",",
            encoding="utf8" if plain else "utf8-lossy",
            truncate_ragged_lines=fields is self.fields,
        )


def _spaces_to_tabs(piece: bytes, delimiter: str) -> bytes:
    """Put one tab for each gap between aligned cells."""
    lines = pl.Series([piece.decode("utf-8", errors="replace")]).str.split("\n").explode().str.strip_chars()
    word = r'"[^"]*"|\S+' if delimiter == " " else r"\S+(?: \S+)*"
    cells = lines.filter(~lines.str.starts_with(COMMENT)).str.extract_all(word)
    return cells.list.join("\t").str.join("\n").item().encode()
