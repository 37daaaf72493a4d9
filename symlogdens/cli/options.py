"""The options that several commands share, and the parsing of their values."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from symlogdens.errors import SymlogdensError


class Format(StrEnum):
    """What is printed."""

    text = "text"
    latex = "latex"
    json = "json"
    python = "python"
    c = "c"
    r = "r"
    julia = "julia"
    mathematica = "mathematica"


def text(metavar: str, help: str) -> Any:
    """An option that takes some text."""
    return Option(metavar=metavar, help=help, show_default=False)


Files = Annotated[
    list[str], Argument(metavar="FILE...", help="Tables, globs or saved summaries; - reads standard input.")
]
Columns = Annotated[str | None, text("A,B", "The columns to use, or all.")]
Weights = Annotated[str | None, text("COLUMN", "A column of relative weights.")]
Counts = Annotated[str | None, text("COLUMN", "A column that says how often each row occurs.")]
NanPolicy = Annotated[str, Option(metavar="omit|raise", help="What to do with rows that miss a value.")]
Delimiter = Annotated[str | None, text("CHAR", "What separates the cells: a character, tab or space.")]
DecimalMark = Annotated[str | None, text("CHAR", "The decimal mark, . or ,")]
Encoding = Annotated[str | None, text("NAME", "The encoding of a text file that is not UTF-8.")]
Sheet = Annotated[str | None, text("NAME", "The sheet of a workbook.")]
Roots = Annotated[str | None, text("R,S", "The fixed roots of D, or none.")]
Boundary = Annotated[str | None, text("exact|drop", "The rule for an end that is not a root of D.")]
Output = Annotated[Format, Option("--format", help="What to print.", case_sensitive=False)]
Digits = Annotated[int | None, text("N", "Significant digits in text and LaTeX; by default the fewest safe.")]
Plot = Annotated[Path | None, text("OUT.png", "Draw the density: png, pdf or svg.")]
Kind = Annotated[str | None, text("KIND", "For several columns: contour, surface, pairs or fitness.")]
Save = Annotated[Path | None, text("OUT.json", "Save the result.")]
Candidates = Annotated[bool, Option("--candidates", help="List on standard error what the search tried.")]


def split(values: str) -> list[str]:
    """The entries of a comma-separated list."""
    return [value.strip() for value in values.split(",")]


def parse_numbers(values: str, option: str, kind: type = float) -> list[Any]:
    """A comma-separated list of numbers."""
    try:
        return [kind(value) for value in split(values)]
    except ValueError:
        wanted = "whole numbers" if kind is int else "numbers"
        raise SymlogdensError(f"{option} is {values!r}; give {wanted}, separated by commas.") from None


def parse_degrees(values: str | None, option: str) -> int | list[int] | None:
    """One degree, or one for each column."""
    degrees = None if values is None else parse_numbers(values, option, int)
    return degrees[0] if degrees and len(degrees) == 1 else degrees


def parse_pair(values: str) -> tuple[str | None, str | None]:
    """``LO,HI``, where an empty end is left undeclared."""
    ends = split(values)
    if len(ends) != 2:
        raise SymlogdensError(f"--support is {values!r}; write it as LO,HI, such as 0,1 or 0,inf.")
    return ends[0] or None, ends[1] or None


def parse_roots(values: str | None) -> list[str] | None:
    """A list of roots; ``none`` fixes no root."""
    return None if values is None else [] if values.strip().lower() in ("", "none") else split(values)
