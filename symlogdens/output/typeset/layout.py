"""Break equations into lines that fit a page or a terminal."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symlogdens.output.typeset.boxes import EMPTY, TIMES, Box, plain, words
from symlogdens.output.typeset.measure import width

# The text block of LaTeX's 10-point article is 345 by 550 points.
PAGE_WIDTH = 335.0
_PAGE_HEIGHT = 480.0
_TERMINAL_WIDTH = 100


class Equation(NamedTuple):
    """``left = pieces``, where a line may end after any piece."""

    left: Box
    pieces: list[Box]


def name_legend(variable: Box, name: str) -> Equation:
    """Say which column a variable stands for."""
    return Equation(variable, [words(part) for part in re.findall(r"(?s).{1,16}", name)])


def _lines(pieces: Sequence[Box], room: float, measure: Callable[[Box], float]) -> list[Box]:
    lines = [EMPTY]
    for piece in pieces:
        if lines[-1] == EMPTY or measure(lines[-1] + piece) <= room:
            lines[-1] += piece
        elif piece.latex.startswith(TIMES.latex):
            lines.append(
                Box(r"\times ", "* ") + Box(piece.latex.removeprefix(TIMES.latex), piece.text.lstrip(" *"))
            )
        elif piece.latex.startswith((" + ", " - ")):
            lines.append(Box(r"\quad {}", "   ") + piece)
        else:
            lines.append(Box(piece.latex.removeprefix(r"\quad "), piece.text.lstrip()))
    return lines


def _height(row: str) -> float:
    """About how many points a row takes."""
    if "cases" in row:
        return 20 * (row.count("\\\\") + 1) + 4
    if r"\frac" in row:
        return 36 if r"\left" in row else 28
    return 22 if "Big" in row else 16


def to_latex(equations: Sequence[Equation]) -> str:
    r"""What goes between ``\[`` and ``\]``. Past a page's height it starts another display."""
    room = PAGE_WIDTH - max(width(equation.left.latex) for equation in equations) - width("=")
    rows = []
    for left, pieces in equations:
        first, *rest = _lines(pieces, room, lambda box: width(box.latex))
        rows += [f"{left.latex} &= {first.latex}", *(rf"&\quad {line.latex}" for line in rest)]
    if len(rows) == 1:
        return rows[0].replace("&=", "=", 1)
    pages: list[list[str]] = [[]]
    height = 0.0
    for row in rows:
        tall = _height(row)
        if (height := height + tall) > _PAGE_HEIGHT:
            pages, height = [*pages, []], tall
        pages[-1].append(row)
    blocks = ["\\begin{aligned}\n" + " \\\\\n".join(page) + "\n\\end{aligned}" for page in pages]
    return "\n\\]\n\\[\n".join(blocks)


def to_text(equations: Sequence[Equation]) -> str:
    """The equations for a terminal, aligned on their equals signs."""
    indent = max(len(equation.left.text) for equation in equations)
    rows = []
    for left, pieces in equations:
        first, *rest = _lines(pieces, _TERMINAL_WIDTH - indent - 3, lambda box: len(box.text))
        rows += [f"{left.text:>{indent}} = {first.text}"]
        rows += [" " * (indent + 3) + line.text for line in rest]
    return "\n".join(row.rstrip() for row in rows)


def with_range(pieces: list[Box], variable: Box, lower: Box, upper: Box) -> list[Box]:
    """The pieces of a formula, followed by the interval on which it holds."""
    interval = [Box(r"\quad {@}", "   @").format(lower) + plain(" < ") + variable, plain(" < ") + upper]
    whole = interval[0] + interval[1]
    return [*pieces[:-1], pieces[-1] + plain(","), *([whole] if width(whole.latex) < 200 else interval)]
