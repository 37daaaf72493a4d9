"""Numbers as people write them in the cells of a table."""

import re
import unicodedata
from collections.abc import Iterable

import polars as pl

from symlogdens.errors import SymlogdensError

MISSING = ["", "NA", "N/A", "n/a", "na", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None", "\\N"]
MISSING += [".", "-", "--", "–", "—", "?"]


def _number_pattern(mark: str, other: str) -> str:
    """The grammar of a number with this decimal `mark`, in the syntax that `re` and Polars share."""
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+|[1-9][0-9]?(?:{other}[0-9]{{2}})+{other}[0-9]{{3}}"
    )
    fraction = r"\.[0-9]*" if other == "," else ",[0-9]+"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:{fraction})?|{mark}[0-9]+)(?:[eE][-+−]?[0-9]+)?"
    return rf"^(?:[-+−]?(?:[$€£¥] ?)?|[$€£¥] ?[-−])(?:{digits}|(?i:inf|infinity))(?: ?[$€£¥%])?$"


_PATTERNS = {".": _number_pattern(r"\.", ","), ",": _number_pattern(",", r"\.")}
_ANY_NUMBER = re.compile("|".join(_PATTERNS.values()))
_WHOLE = r"^-?[1-9][0-9]*$"


def is_number(cell: str) -> bool:
    """Whether a stripped cell is a number under either decimal mark."""
    return _ANY_NUMBER.match(unicodedata.normalize("NFKC", cell)) is not None


def is_text(cell: str) -> bool:
    """Whether a stripped cell is neither a number nor a mark for a missing one."""
    return cell not in MISSING and not is_number(cell)


def evident_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark of the first of some stripped cells that can be read in only one way."""
    for cell in cells:
        marks = [mark for mark, pattern in _PATTERNS.items() if re.match(pattern, cell)]
        if len(marks) == 1:
            return marks[0]
    return None


def tidy(cells: pl.Series) -> pl.Series:
    """Strip cells, and make those that mark a missing value null."""
    stripped = cells.str.strip_chars()
    return stripped.set(stripped.is_in(MISSING).fill_null(False), None)


def settle_mark(columns: Iterable[pl.Series], delimiter: str | None) -> str | None:
    """Return the decimal mark of tidy columns, None if it does not matter yet, or refuse if it is in doubt.

    `1,234` alone is always in doubt. `1.234` is a decimal, unless semicolons or whole numbers beside it
    suggest that the point may group thousands.
    """
    marked = [(cells, cells.filter(cells.str.contains("[.,]"))) for cells in columns]
    for _, cells in marked:
        point, comma = (cells.str.contains(pattern) for pattern in _PATTERNS.values())
        if mark := evident_mark(cells.filter(point != comma).head(1)):
            return mark
    mark = None
    for column, cells in marked:
        for cell in cells.filter(cells.str.contains(_PATTERNS["."])).head(1):
            if "," in cell or delimiter == ";" or (delimiter != "," and column.str.contains(_WHOLE).any()):
                readings = [re.sub("[.,]", replacement, cell) for replacement in (".", "")]
                raise SymlogdensError(
                    f"The value {cell!r} in column {column.name!r} is ambiguous: it could be "
                    f"{readings[0]} or {readings[1]}. "
                    "Name the decimal mark with decimal='.' or decimal=',' (--decimal)."
                )
            mark = "."
    return mark


def parse_numbers(cells: pl.Series, mark: str, first_row: int) -> pl.Series:
    """Return tidy cells as floats, or refuse the first that is not a number. Rows count from `first_row`."""
    if mark == ".":
        plain = cells.cast(pl.Float64, strict=False)
        if plain.null_count() == cells.null_count():
            return plain
    normal = cells.str.normalize("NFKC")
    wrong = normal.str.contains(_PATTERNS[mark]).not_().arg_true()
    if len(wrong):
        cell, other = cells[wrong[0]], "," if mark == "." else "."
        remedy = (
            f"the decimal mark is {mark!r} here, so correct it or pass decimal={other!r} (--decimal)"
            if is_number(cell)
            else "correct it, or empty the cell if the value is missing"
        )
        raise SymlogdensError(
            f"Column {cells.name!r} holds {cell!r:.60} in data row {first_row + wrong[0]:,}, "
            f"which is not a number; {remedy}."
        )
    bare = normal.str.replace_all(f"[^-−0-9A-Za-z{mark}]", "").str.replace_many([",", "−"], [".", "-"])
    return bare.cast(pl.Float64)
