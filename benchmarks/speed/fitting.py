"""Fitting and summarising, through Python, Dask and the command line."""

import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
from KDEpy import FFTKDE

import symlogdens as sld
from benchmarks.joint.peers import fit_mixture
from benchmarks.peers import fit_gaussian_mixture, fit_kdepy
from benchmarks.speed.timing import many_columns, one_column, process, race

CONCRETE = Path(__file__).parents[2] / "paper_examples" / "data" / "concrete.csv"
_KERNEL_SCRIPT = """import sys, numpy, pandas
from scipy.stats import gaussian_kde
x = pandas.read_csv(sys.argv[1])[sys.argv[2]].to_numpy()
print(gaussian_kde(x)(numpy.linspace(x.min(), x.max(), 200)))"""
_KDEPY_SCRIPT = """import sys, polars
from KDEpy import FFTKDE
print(FFTKDE(bw="silverman").fit(polars.read_csv(sys.argv[1])["x"].to_numpy()).evaluate())"""


def one(rng, data):
    small = {"two modes": one_column(1000, rng), "lognormal": rng.lognormal(0, 0.7, 1000)}
    for name, values in small.items():
        ours, theirs = partial(sld.fit, values), partial(fit_gaussian_mixture, values)
        yield race(f"fit 10³ values, {name}", "Gaussian mixture by BIC", 2, ours, theirs)
    laws = {"two modes": partial(one_column, rng=rng), "normal": rng.standard_normal}
    for (power, label, target), (name, draw) in product(((7, "10⁷", 3), (8, "10⁸", 10)), laws.items()):
        values = draw(10**power)
        rows = [
            race(
                f"fit {label} values, {name}",
                f"KDEpy, {rule}",
                target,
                partial(sld.fit, values),
                partial(fit_kdepy, values, rule),
            )
            for rule in ("silverman", "ISJ")
        ]
        yield min(rows, key=lambda row: row.peer_seconds)


def joint(rng, data):
    rows = many_columns(10**7, 2, rng)
    yield race(
        "summarise 10⁷ rows of two columns",
        "KDEpy `FFTKDE`",
        5,
        partial(sld.summarize, rows),
        lambda: FFTKDE().fit(rows).evaluate(),
    )
    few = rows[:10_000]
    yield race(
        "fit 10⁴ rows of two columns",
        "Gaussian mixture by BIC",
        1,
        partial(sld.fit, few),
        partial(fit_mixture, few),
    )
    if data:
        forest = pl.read_csv(data / "covertype.csv.gz").to_numpy().astype(float)
        tenth = partial(fit_mixture, rng.permutation(forest)[: len(forest) // 10])
        for method in ("likelihood", "moments"):
            ours = partial(sld.fit, forest, method=method)
            yield race(f"fit Covertype, {method}", "the mixture on a tenth of the rows", 1, ours, tenth)


def dask(rng, data):
    import dask.array

    values = dask.array.from_array(one_column(10**8, rng), chunks=5 * 10**6, name=False)
    yield race(
        "fit a Dask array of 10⁸ values",
        "Dask's histogram of 1,024 bins",
        None,
        partial(sld.fit, values),
        lambda: dask.array.histogram(values, 1024, dask.compute(values.min(), values.max()))[0].compute(),
    )


def command(rng, data):
    yield race(
        "the README's fit, whole process",
        "pandas and `gaussian_kde`",
        1,
        process("-m", "symlogdens", "fit", CONCRETE, "--columns", "strength"),
        process("-c", _KERNEL_SCRIPT, CONCRETE, "strength"),
    )
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame({"x": np.round(one_column(10**7, rng), 5)}).write_csv(path := Path(folder) / "x.csv")
        ours, theirs = process("-m", "symlogdens", "fit", path), process("-c", _KDEPY_SCRIPT, path)
        yield race("fit a CSV file of 10⁷ rows, whole process", "Polars and KDEpy", None, ours, theirs)
    yield race(
        "`symlogdens --help`",
        "`import sympy`",
        1,
        process("-m", "symlogdens", "--help"),
        process("-c", "import sympy"),
    )
