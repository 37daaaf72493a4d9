"""Fit large Parquet and CSV files, beside Polars only reading them.

    python -m benchmarks.massive [--rows 10000000 100000000] [--folder DIR]

Each measurement runs in a fresh process, so that its peak resident memory is its own. Times leave out imports
and are the best of a few runs. At 10^8 rows the files take 3 GB in the folder, and the exact quantiles
2 GB of memory.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import symlogdens as sld

LEVELS = [0.5, 0.75, 0.9, 0.95, 0.99, 0.999, 0.9999]
CHUNK_ROWS = 10**6


def draw_continuous(generator: np.random.Generator, size: int) -> np.ndarray:
    """Two overlapping modes, the upper one skewed."""
    upper = generator.random(size) < 0.4
    return np.where(upper, 3 + generator.gamma(4, 0.5, size), generator.normal(size=size))


def draw_latencies(generator: np.random.Generator, size: int) -> np.ndarray:
    """Whole microseconds: lognormal, with one request in twenty delayed by a Pareto time of index 1.3."""
    delay = (generator.random(size) < 0.05) * 2000 * generator.pareto(1.3, size)
    return np.rint(generator.lognormal(6.5, 0.5, size) + delay).astype(np.int64)


LAWS = {"continuous": draw_continuous, "latencies": draw_latencies}


def draw_chunks(law: str, rows: int, seed: int) -> Iterator[np.ndarray]:
    generator = np.random.default_rng(seed)
    for start in range(0, rows, CHUNK_ROWS):
        yield LAWS[law](generator, min(CHUNK_ROWS, rows - start))


def write_files(law: str, rows: int, seed: int, parquet: Path, csv: Path) -> np.ndarray:
    """Write one sample in both formats, and return its exact quantiles."""
    table = pl.concat(pl.DataFrame({"x": chunk}) for chunk in draw_chunks(law, rows, seed))
    table.write_parquet(parquet)
    table.write_csv(csv)
    return np.quantile(table["x"].to_numpy(), LEVELS)


def best_time(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes() -> float:
    """This process's peak resident memory, on Linux. `getrusage` would include the parent's."""
    line = next(
        line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM")
    )
    return int(line.split()[1]) * 1024 / 1e6


def measure_fit(path: Path, repeats: int) -> dict[str, Any]:
    density = sld.fit(path)
    peak = peak_megabytes()
    summary = sld.summarize(path)
    saved = path.with_suffix(".json")
    summary.save(saved)
    return {
        "peak": peak,
        "seconds": best_time(lambda: sld.fit(path), repeats),
        "pass": best_time(lambda: sld.summarize(path, order=0), repeats),
        "size": saved.stat().st_size,
        "summary": summary.quantile(LEVELS),
        "fit": density.ppf(LEVELS),
    }


def measure_read(path: Path, repeats: int) -> float:
    read = pl.read_parquet if path.suffix == ".parquet" else pl.read_csv
    return best_time(lambda: read(path, columns=["x"]), repeats + 1)


def in_fresh_process(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[10**7, 10**8])
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--folder", help="where to write the files (default: the system's temporary folder)")
    options = parser.parse_args()

    print(
        "| data | rows | format | peak MB | saved summary kB | pass s | fit s | Polars read s | fit / read |"
    )
    print("| --- " * 9 + "|")
    errors = []
    for law in LAWS:
        for rows in options.rows:
            with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                paths = [Path(folder, "rows.parquet"), Path(folder, "rows.csv")]
                exact = in_fresh_process(write_files, law, rows, options.seed, *paths)
                for path in paths:
                    ours = in_fresh_process(measure_fit, path, options.repeats)
                    read = in_fresh_process(measure_read, path, options.repeats)
                    print(
                        f"| {law} | {rows:,} | {path.suffix[1:]} | {ours['peak']:.0f} "
                        f"| {ours['size'] / 1e3:.0f} | {ours['pass']:.2f} | {ours['seconds']:.2f} "
                        f"| {read:.2f} | {ours['seconds'] / read:.2f} |",
                        flush=True,
                    )
            if law == "latencies":
                errors += [(rows, source, ours[source] / exact - 1) for source in ("summary", "fit")]

    print("\nRelative error of the latencies' quantiles\n")
    print("| rows | from | " + " | ".join(f"{100 * level:g}%" for level in LEVELS) + " |")
    print("| --- " * (2 + len(LEVELS)) + "|")
    for rows, source, error in errors:
        print(f"| {rows:,} | {source} | " + " | ".join(f"{value:+.3%}" for value in error) + " |")
