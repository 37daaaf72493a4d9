"""``python -m benchmarks.speed [GROUP ...] [--data DIR] [--seed N]``: print each ratio beside its peer."""

import argparse
import warnings
from pathlib import Path

import numpy as np

from benchmarks.speed.evaluation import arrays, joint_pdf, scalars
from benchmarks.speed.exact import exact
from benchmarks.speed.fitting import command, dask, joint, one
from benchmarks.speed.growth import growth

GROUPS = {group.__name__: group for group in (one, joint, dask, arrays, scalars, joint_pdf, exact, command)}


def _duration(seconds):
    size, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if seconds >= s or u == "µs")
    return f"{seconds / size:.3g} {unit}"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}, growth")
    parser.add_argument("--data", type=Path, help="a folder with covertype.csv.gz")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = options.groups or [*GROUPS, "growth"]
    warnings.filterwarnings("ignore", module="sklearn")
    print("| work | peer | ours | peer's | times faster | target |\n" + "| --- " * 6 + "|")
    for name in (name for name in names if name != "growth"):
        for row in GROUPS[name](np.random.default_rng(options.seed), options.data):
            ratio = row.peer_seconds / row.ours_seconds
            target = "none" if row.target is None else f"{row.target}" + ", missed" * (ratio < row.target)
            times = f"{_duration(row.ours_seconds)} | {_duration(row.peer_seconds)}"
            print(
                f"| {row.work} | {row.peer} | {times} | {ratio:,.{0 if ratio > 20 else 1}f} | {target} |",
                flush=True,
            )
    if "growth" in names:
        growth(np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
