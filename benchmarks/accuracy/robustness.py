"""Awkward random samples and real columns must each give a true density without a spike."""

import warnings
from collections.abc import Iterable

import numpy as np

import symlogdens as sld
from benchmarks.accuracy.columns import real_columns
from symlogdens.data.rounding import rounding_unit


def random_sample(seed: int, most_rows: int = 100_000) -> np.ndarray:
    """A mixture of one to four random laws at a random scale and offset, perhaps rounded or heaped."""
    rng = np.random.default_rng([seed, 2718])
    size = int(10 ** rng.uniform(1, np.log10(most_rows)))
    laws = [
        lambda k: rng.normal(size=k),
        lambda k: rng.standard_t(rng.uniform(0.8, 8), k),
        lambda k: rng.gamma(10 ** rng.uniform(-0.6, 1), size=k),
        lambda k: rng.lognormal(0, rng.uniform(0.2, 2.5), k),
        lambda k: rng.beta(*10 ** rng.uniform(-0.4, 0.8, 2), k),
        lambda k: rng.pareto(rng.uniform(0.5, 4), k),
        lambda k: rng.laplace(size=k),
        lambda k: rng.uniform(size=k),
    ]
    sizes = rng.multinomial(size, rng.dirichlet(np.ones(rng.integers(1, 5))))
    parts = [laws[rng.integers(len(laws))](k) for k in sizes]
    parts[1:] = [
        rng.normal(0, 4) + rng.choice([-1, 1]) * 10 ** rng.uniform(-1, 0.7) * part for part in parts[1:]
    ]
    values = np.concatenate(parts)
    unit = np.subtract(*np.quantile(values, [0.8, 0.2])) * 10 ** rng.uniform(-3, -1)
    rounded = np.round(values / unit) * unit
    if rng.random() < 0.3:
        rounded = np.where(
            rng.random(size) < rng.uniform(0, 0.7), np.round(values / unit / 5) * 5 * unit, rounded
        )
    if rng.random() < 0.4 and len(np.unique(rounded)) >= 10:
        values = rounded
    offset = rng.choice([0, 0, 10 ** rng.uniform(0, 5)])
    return rng.permutation(values + offset) * rng.choice([1, 1, -1]) * 10 ** rng.uniform(-6, 6)


def find_fault(values: np.ndarray) -> str | None:
    """What is wrong with the default fit of `values`, if anything. A warning or an error counts."""
    try:
        with warnings.catch_warnings(action="error"):
            density = sld.fit(values)
            return (
                _mass_fault(density, values)
                or _distance_fault(density, values)
                or _spike_fault(density, values)
            )
    except Exception as error:
        return repr(error)


def _mass_fault(density: sld.Density, values: np.ndarray) -> str | None:
    """Between close quantiles, a Gauss rule on `pdf` must give the steps of `cdf`."""
    levels = 1 / (1 + np.exp(-np.linspace(-9, 9, 600)))
    edges = np.unique(np.r_[density.ppf(levels), values[:1000], list(density.atoms)])
    # Each gap is cut at 1/2, 1/4, ... of its length from both ends, to follow a tail or a pole into it.
    cuts = 0.5 ** np.arange(1, 16)[:, None] * np.diff(edges)
    edges = np.unique([*(edges[:-1] + cuts).flat, *(edges[1:] - cuts).flat, *edges])
    edges = edges[(edges > density.support()[0]) & (edges < density.support()[1])]
    nodes, weights = np.polynomial.legendre.leggauss(6)
    heights = density.pdf(edges[:-1, None] + np.diff(edges)[:, None] * (nodes + 1) / 2)
    atoms = sum(mass for value, mass in density.atoms.items() if edges[0] < value <= edges[-1])
    missing = np.diff(edges) @ heights @ weights / 2 + atoms - np.ptp(density.cdf(edges[[0, -1]]))
    return None if (heights >= 0).all() and abs(missing) < 1e-3 else f"the mass is off by {missing:.2g}"


def _distance_fault(density: sld.Density, values: np.ndarray) -> str | None:
    """Half way between distinct values the CDF must be near the rows', allowing for the largest tie."""
    distinct, ties = np.unique(values, return_counts=True)
    gaps = density.cdf((distinct[1:] + distinct[:-1]) / 2) - np.cumsum(ties)[:-1] / len(values)
    gaps = gaps[np.diff(distinct) > 1e-12 * np.ptp(distinct)]  # 0 and 1e-17 are one value
    largest_tie = ties[~np.isin(distinct, list(density.atoms))].max() / len(values)
    distance = np.abs(gaps).max()
    return (
        None
        if distance < 1.63 / np.sqrt(len(values)) + largest_tie + 0.02
        else f"the CDF is off by {distance:.2g}"
    )


def _spike_fault(density: sld.Density, values: np.ndarray) -> str | None:
    """A spike is a tall inner peak that has fallen tenfold at the next distinct value on each side."""
    distinct = np.unique(values)
    grid = np.unique(density.ppf(np.linspace(0.001, 0.999, 4000)))
    unit = rounding_unit(distinct)
    grid = grid[(grid > distinct[1] + unit / 2) & (grid < distinct[-2] - unit / 2)]
    nearest = np.searchsorted((distinct[1:] + distinct[:-1]) / 2, grid)
    heights = density.pdf(grid)
    beside = np.maximum(density.pdf(distinct[nearest - 1]), density.pdf(distinct[nearest + 1]))
    spikes = (heights > 10 * beside) & (heights > 3 * np.median(density.pdf(values)))
    return f"a spike at {grid[spikes][0]:g}" if spikes.any() else None


def _sweep(title: str, samples: Iterable[tuple[str, np.ndarray]]) -> None:
    faults = {name: find_fault(values) for name, values in samples}
    print(f"{title}: {sum(fault is None for fault in faults.values())} of {len(faults)} without a fault")
    for name, fault in faults.items():
        if fault:
            print(f"  {name}: {fault}")


def report_robustness(first_seed: int) -> None:
    _sweep(
        "Random samples",
        ((f"seed {seed}", random_sample(seed)) for seed in range(first_seed, first_seed + 500)),
    )
    _sweep("Real columns", real_columns(300))
