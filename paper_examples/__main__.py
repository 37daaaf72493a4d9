"""``python -m paper_examples [NAME ...] [--data DIR] [--out DIR]``."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

import matplotlib

from paper_examples.datasets import MissingData
from paper_examples.report import Report

EXAMPLES = {name: f"example_{name.replace('.', '_')}" for name in ("2.1", "3.1", "4.1", "4.2", "4.3", "4.4")}
EXAMPLES["monsalve"] = "monsalve"


def main(arguments=None):
    parser = argparse.ArgumentParser("python -m paper_examples", description="Rerun the papers' examples.")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"any of {', '.join(EXAMPLES)}; by default all"
    )
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder with the data sets")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", default=Path("paper_results"), help="where to write"
    )
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in EXAMPLES]:
        parser.error(f"there is no example {unknown[0]}; choose from {', '.join(EXAMPLES)}")
    if options.data and not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")
    matplotlib.use("Agg")
    options.out.mkdir(parents=True, exist_ok=True)
    report = Report(options.data, options.out)
    for name in options.names or EXAMPLES:
        print(f"Running {name}", file=sys.stderr)
        try:
            import_module(f"paper_examples.{EXAMPLES[name]}").run(report)
        except MissingData as missing:
            report.remarks.append(f"Example {name} was skipped: {missing}")
    print(report.write(), end="")
    print(f"Figures, formulas.tex and results.md are in {options.out}.", file=sys.stderr)


if __name__ == "__main__":
    main()
