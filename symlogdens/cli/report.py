"""Print, draw and save what a command has produced."""

import sys
from glob import glob
from pathlib import Path
from typing import Any

from symlogdens.cli.options import Format, parse_numbers
from symlogdens.errors import SymlogdensError

_SAMPLE_BLOCK = 100_000


def note(sentence: str) -> None:
    """Tell the user something that is not the result."""
    print(sentence, file=sys.stderr)


def check_targets(targets: list[Path | None], inputs: list[str]) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    taken = {Path(path).resolve() for pattern in inputs for path in (pattern, *glob(pattern))}
    for target in filter(None, targets):
        if target.resolve() in taken:
            raise SymlogdensError(
                f"Writing {target} would replace another file of this command; choose another name."
            )
        if not target.parent.is_dir():
            raise SymlogdensError(f"The folder {target.parent} does not exist; create it or choose another.")
        taken.add(target.resolve())


def report(
    result: Any,
    output: Format | None,
    digits: int | None,
    plot: Path | None,
    kind: str | None,
    save: Path | None,
    candidates: bool,
    data: Any = None,
) -> None:
    """Save first, so that a later refusal loses nothing; then print and draw."""
    if save:
        result.save(save)
    for sentence in getattr(result, "notes", ()):
        note(sentence)
    if candidates:
        _print_candidates(result.candidates)
    if output:
        print(_render(result, output, digits).rstrip())
    if plot:
        _draw(result, data, kind, plot)


def _render(result: Any, output: Format, digits: int | None) -> str:
    if output == Format.json:
        from symlogdens.output.saving import to_json

        return to_json(result)
    from symlogdens.output.formulas import latex, text

    typeset = {Format.text: text, Format.latex: latex}.get(output)
    return typeset(result, digits) if typeset else result.code(output.value)


def _draw(density: Any, data: Any, kind: str | None, path: Path) -> None:
    import matplotlib
    from matplotlib.backend_bases import FigureCanvasBase

    if (suffix := path.suffix[1:].lower()) not in FigureCanvasBase.get_supported_filetypes():
        raise SymlogdensError(f"Cannot draw a {suffix!r} file; end the plot's name in .png, .pdf or .svg.")
    if kind and not hasattr(density, "names"):
        raise SymlogdensError("--kind is for several columns; leave it out.")
    matplotlib.use("Agg")
    density.plot(data, **({"kind": kind} if kind else {})).figure.savefig(path, dpi=150)


def _print_table(headings: list[str], rows: list[list[str]], stderr: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None)
    for row in rows:
        table.add_row(*row)
    Console(stderr=stderr, markup=False, highlight=False, emoji=False).print(table)


def _print_candidates(candidates: Any) -> None:
    rows = [
        [
            "*" * candidate.chosen,
            ", ".join(
                f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in candidate.settings.items()
            ),
            candidate.reason or f"{candidate.criterion} {candidate.score:.6g}",
        ]
        for candidate in candidates
    ]
    _print_table(["", "candidate", "score, or why it was refused"], rows, stderr=True)


def print_summary(summary: Any) -> None:
    """The counts, and a few quantiles of each column."""
    print(
        f"{summary.count:,} rows; {summary.missing:,} left out as missing; moments to order {summary.order}"
    )
    quantiles = (summary.column(name).quantile([0, 0.25, 0.5, 0.75, 1]) for name in summary.columns)
    rows = [
        [name, *(f"{q:.6g}" for q in found)] for name, found in zip(summary.columns, quantiles, strict=True)
    ]
    _print_table(["column", "minimum", "25%", "median", "75%", "maximum"], rows, stderr=False)


def print_queries(loaded: Any, queries: dict[str, list[str]], sample: int | None, seed: int | None) -> None:
    """Answer --pdf, --cdf, --sf, --ppf and --sample, in that order."""
    import numpy as np

    def print_rows(values: Any) -> None:
        for row in np.reshape(values, (len(values), -1)).tolist():
            print(",".join(map(repr, row)))

    joint = hasattr(loaded, "names")
    for name, entries in queries.items():
        if joint and name == "ppf":
            raise SymlogdensError("A density of several columns has no quantiles; fit the one column alone.")
        method = getattr(loaded, "quantile", None) or getattr(loaded, name)
        for entry in entries:
            numbers = parse_numbers(entry, f"--{name}")
            if name == "ppf" and not all(0 <= p <= 1 for p in numbers):
                raise SymlogdensError(f"--ppf is {entry}; give probabilities from 0 to 1.")
            print_rows(method([numbers] if joint else numbers))
    generator = np.random.default_rng(seed)
    for start in range(0, sample or 0, _SAMPLE_BLOCK):
        print_rows(loaded.rvs(min(_SAMPLE_BLOCK, (sample or 0) - start), random_state=generator))
