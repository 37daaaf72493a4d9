"""Collect the examples' figures, formulas and scores, and write them out."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from paper_examples.datasets import load

_PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath}\n\\begin{document}\n"


@dataclass
class Report:
    """What an example reads from and writes to."""

    data_folder: Path | None
    out: Path
    rows: list[list[str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)

    def data(self, name: str) -> Any:
        """A data set, as a data frame of its complete rows."""
        return load(name, self.data_folder)

    def figure(self, name: str, figure: Any) -> None:
        """Save a figure as NAME.png."""
        figure.savefig(self.out / f"{name}.png", dpi=110)
        plt.close(figure)

    def formula(self, title: str, density: Any) -> None:
        """Add a formula to the LaTeX document."""
        self.formulas.append(f"\\subsection*{{{title}}}\n\\[\n{density.latex()}\n\\]\n")

    def score(self, example: str, measure: str, paper: Any, method: Any, default: Any = None) -> None:
        """Add a row to the table: the paper's figure, ours by its method, and ours by the default."""
        cells = [
            "–" if v is None else v if isinstance(v, str) else f"{v:.3g}" for v in (paper, method, default)
        ]
        self.rows.append([example, measure, *cells])

    def write(self) -> str:
        """Write formulas.tex and results.md, and return the text of the second."""
        document = _PREAMBLE + "\n".join(self.formulas) + "\\end{document}\n"
        (self.out / "formulas.tex").write_text(document, encoding="utf-8")
        head = [["example", "measure", "paper", "ours, paper's method", "ours, default"], ["---"] * 5]
        table = "".join(f"| {' | '.join(row)} |\n" for row in head + self.rows)
        text = table + "\n" + "".join(f"- {remark}\n" for remark in self.remarks)
        (self.out / "results.md").write_text(text, encoding="utf-8")
        return text
