"""Where the table is in the first lines of a file: its delimiter, its header and its first row of data."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symlogdens.data.cells import evident_mark, is_number, is_text
from symlogdens.data.selection import default_names
from symlogdens.errors import SymlogdensError

Row = list[str]

HEAD_ROWS = 1000
COMMENT = "# "
ONE_COLUMN = "\x1f"  # the delimiter of a file that has none
SPACES = {" ": r"[ \t]+", "  ": r"[ \t]{2,}|\t"}  # aligned columns; the second lets a cell hold single spaces
_DELIMITERS = ("\t", ";", "|", ",", " ", "  ")
_SCORED_LINES = 100
_UNIT = re.compile(
    r"[(\[].*[)\]]|\S{0,6}[/%°²³$€]\S{0,6}|-?|[kcmµn]?[gmsLlVAWNJ]|[kMGh]?(Pa|Hz)|h|min|days|years"
)
_FLAWED_VALUE = re.compile(r"^#.*!$|\?$|^[<>~≈]? ?-?[0-9.,]+ ?\D{0,3}$| [0-9]+[.,][0-9]+$")
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The column `names`, the `numeric` ones, the row where data `start`s, and any evident decimal `mark`."""

    names: list[str]
    numeric: list[str]
    start: int
    has_header: bool
    mark: str | None


class Split(NamedTuple):
    """Rows of stripped cells, and the index of the line on which each starts, with one more for the end."""

    rows: list[Row]
    starts: list[int]


def split_lines(lines: Sequence[str], delimiter: str) -> Split:
    """Split lines into cells. A comment is an empty row."""
    lines = ["\n" if line.startswith(COMMENT) else line for line in lines]
    if delimiter in SPACES:
        quoted_or_gap = re.compile(f'("[^"]*")|{SPACES[delimiter]}')
        lines = [quoted_or_gap.sub(lambda found: found[1] or "\t", line.strip()) for line in lines]
    reader = csv.reader(lines, delimiter="\t" if delimiter in SPACES else delimiter)
    split = Split([], [0])
    for cells in reader:
        split.rows.append([cell.strip().strip('"') for cell in cells])
        split.starts.append(reader.line_num)
    return split


def find_delimiter(lines: Sequence[str], decimal: str | None) -> str:
    """Return the delimiter that gives a table with a header, or else that gives the most numbers."""
    lines = (
        lines[:_SCORED_LINES] if any(re.search("[0-9]", line) for line in lines[50:_SCORED_LINES]) else lines
    )
    text = "".join(lines)
    scores = {}
    for delimiter in (ONE_COLUMN, *(candidate for candidate in _DELIMITERS if candidate in text)):
        rows = split_lines(lines, delimiter).rows
        layout = find_layout(rows)
        if len(layout.names) > 1 or delimiter == ONE_COLUMN:
            body = [row for row in rows[layout.start :] if len(row) >= _usual_width(rows[-20:])]
            covered = sum(len(cell) + 1 for row in body for cell in row if is_number(cell))
            plain = not any(map(is_text, _numeric_cells(rows[layout.start : layout.start + 1], layout)))
            scores[delimiter] = (
                bool(layout.numeric),
                layout.has_header and plain and len(layout.names) > 1,
                covered,
            )
    best = max(scores, key=lambda delimiter: (*scores[delimiter], delimiter != ONE_COLUMN))
    return _one_column_or(best, lines, decimal) if best in (",", " ", ONE_COLUMN) else best


def _one_column_or(delimiter: str, lines: Sequence[str], decimal: str | None) -> str:
    """Tell lines such as `1,5` or `1 234` that are one number from those that are two."""
    rows = split_lines(lines, ONE_COLUMN).rows
    whole = find_layout(rows)
    numbers = [row[0] for row in rows[whole.start :] if row and is_number(row[0])]
    if not whole.numeric:
        return delimiter
    inside = "," if delimiter == ONE_COLUMN else delimiter
    split = split_lines(lines, inside).rows
    widths = {len(row) for row in split[whole.start :] if row and all(map(is_number, row))}
    if widths <= {1}:
        return ONE_COLUMN
    if sum(is_text(row[0]) for row in rows[whole.start :] if row) > len(numbers) / 20:
        return delimiter
    parted = find_layout(split)
    headed = parted.has_header and len(parted.names) > 1 and parted.start >= whole.start
    if inside == "," and decimal == ",":
        return ONE_COLUMN
    if headed and (inside != "," or ", " not in whole.names[0]):  # "mass, kg" may well be one name
        return inside
    if 1 in widths or (whole.has_header and not headed):
        return ONE_COLUMN
    if inside == "," and decimal == "." and evident_mark(numbers) == ",":
        return inside
    raise SymlogdensError(
        f"The line {numbers[0]!r} is ambiguous: it could be one number or several columns. Pass "
        f"delimiter={inside!r} (--delimiter) for columns; for one number pass decimal=',' (--decimal) "
        "if a comma is its decimal mark, or else delimiter=';'."
    )


def find_layout(rows: Sequence[Row]) -> Layout:
    """Find the table among rows of stripped cells, below any title and notes."""
    with_numbers = [row for row in rows if any(map(is_number, row))]
    width = _usual_width(with_numbers or rows)
    body = [row for row in with_numbers if len(row) >= width]
    numeric = [index for index in range(width) if _mostly_numbers([row[index] for row in body])]
    first = next((at for at, row in enumerate(rows) if len(row) >= width and _is_data(row, numeric)), None)
    if first is None:
        header = next((at for at, row in enumerate(rows) if len(row) == width and any(row)), None)
    else:
        header = _find_header(rows, first, numeric, width)
    if header is None:
        start = first or 0
        while start and len(rows[start - 1]) == width and _is_flawed_data(rows[start - 1], numeric):
            start -= 1
        names = default_names(width - (width > 1 and not any(row[width - 1] for row in body)))
    else:
        start = header + 1
        if width > 1 and start < len(rows) and any(rows[start]) and _is_units(rows[start]):
            start += 1
        shifted = len(rows[header]) < width and _has_row_names(rows[start:], numeric, width)
        names = [""] * shifted + rows[header]
        names += [""] * (width - len(names))
    # An unnamed first column beside named ones is the row index that pandas and R write.
    numeric = [index for index in numeric if index < len(names) and (index or names[0] or len(numeric) == 1)]
    names = [" ".join(name.split()) or f"x{index + 1}" for index, name in enumerate(names)]
    mark = evident_mark(cell for row in rows[start:] for cell in _cells_at(row, numeric))
    return Layout(names, [names[index] for index in numeric], start, header is not None, mark)


def is_footer(row: Row, width: int) -> bool:
    """Whether a row at the end of a table of `width` columns is blank, a note or a total, and not data."""
    if not any(row) or row[0] == "```":
        return True
    return width > 1 and (any(map(_TOTAL.fullmatch, row)) or (is_text(row[0]) and not any(row[1:])))


def _find_header(rows: Sequence[Row], first: int, numeric: Sequence[int], width: int) -> int | None:
    """Return the index of the row that names the columns, given the `first` row that is plainly data."""
    body = [row for row in rows[first:] if len(row) >= width]
    shifted = _has_row_names(body, numeric, width)
    least_width = width if any(row[width - 1] for row in body) else width - 1
    named, mixed = [], []
    for at, row in enumerate(rows[:first]):
        row = ["", *row] if shifted and len(row) == width - 1 else row
        cells = _cells_at(row, numeric) if len(row) >= least_width else []
        if any(map(is_number, cells)):
            if not _is_flawed_data(row, numeric):
                mixed.append(at)
        elif 2 * sum(map(is_text, cells)) > len(cells) - (cells[:1] == [""]):
            named.append(at)
    if named:
        last = rows[named[-1]]
        below_names = _is_units(last) if width > 1 else _FLAWED_VALUE.search(last[0])
        return named[-1] - bool(below_names and named[-1] - 1 in named)
    if mixed:
        return mixed[-1]
    labelled = _are_labels(_cells_at(body[0], numeric)) and not _are_labels(_cells_at(body[-1], numeric))
    return first if labelled else None


def _cells_at(row: Row, indices: Sequence[int]) -> Row:
    return [row[index] if index < len(row) else "" for index in indices]


def _is_data(row: Row, numeric: Sequence[int]) -> bool:
    cells = _cells_at(row, numeric)
    return any(map(is_number, cells)) and not any(map(is_text, cells))


def _is_flawed_data(row: Row, numeric: Sequence[int]) -> bool:
    """Whether a row above the plain data has only missing values, or numbers that no heading would be."""
    cells = _cells_at(row, numeric)
    if any(map(is_text, cells)):
        return any(is_number(cell) and not cell.isdigit() for cell in cells)
    return any(row)


def _are_labels(cells: Row) -> bool:
    """Whether cells are the headings 0, 1, 2, … that pandas writes, or consecutive years."""
    cells = list(filter(None, cells))
    if len(cells) < 2 or not re.fullmatch("0|(19|20)[0-9][0-9]", cells[0]):
        return False
    return cells == [str(int(cells[0]) + step) for step in range(len(cells))]


def _has_row_names(body: Sequence[Row], numeric: Sequence[int], width: int) -> bool:
    """Whether the first column could be R's row names, which have no heading."""
    full = [row for row in body if len(row) == width]
    counted = [row[0] for row in full[:3]] == ["1", "2", "3"]
    return width > 1 and any(row[-1] for row in full) and (counted or 0 not in numeric)


def _numeric_cells(rows: Sequence[Row], layout: Layout) -> Row:
    return [
        cell for row in rows for name, cell in zip(layout.names, row, strict=False) if name in layout.numeric
    ]


def _is_units(row: Row) -> bool:
    return all(map(_UNIT.fullmatch, row))


def _mostly_numbers(cells: Row) -> bool:
    numbers = sum(map(is_number, cells))
    return numbers > 0 and (2 * numbers >= len(cells) or numbers >= sum(map(is_text, cells)))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=1)
