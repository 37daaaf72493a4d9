"""Integrated squared error and far quantiles on samples from known laws."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import symlogdens as sld
from benchmarks.accuracy.laws import LAWS, Law
from benchmarks.accuracy.methods import score_peers
from benchmarks.markdown import print_table
from benchmarks.peers import PEERS, Estimate

SAMPLES = {100: 20, 1000: 10, 100_000: 3}
_FAR = 0.999


@dataclass(frozen=True)
class Results:
    """`ours` is (laws, samples, 2) and `peers` (laws, samples, peers, 2), holding the squared error and
    the far quantile's distance from the true median over the true one's."""

    ours: np.ndarray
    peers: np.ndarray
    parameters: np.ndarray
    closed: np.ndarray


def draw(name: str, size: int, seed: int) -> np.ndarray:
    return LAWS[name].sample(size, np.random.default_rng([seed, size, list(LAWS).index(name)]))


def _measure(law: Law, estimate: Estimate | sld.Density) -> tuple[float, float]:
    median = law.ppf(0.5)
    return law.squared_error(estimate.pdf), (estimate.ppf(_FAR) - median) / (law.ppf(_FAR) - median)


def score_peers_on(name: str, size: int, seed: int) -> np.ndarray:
    return score_peers(draw(name, size, seed), lambda estimate: _measure(LAWS[name], estimate), 2)


def _run(size: int, first_seed: int, peers_on: Callable[[str, int, int], np.ndarray]) -> Results:
    seeds = range(first_seed, first_seed + SAMPLES[size])
    fits = {name: [sld.fit(draw(name, size, seed)) for seed in seeds] for name in LAWS}
    return Results(
        np.array([[_measure(LAWS[name], fit) for fit in row] for name, row in fits.items()]),
        np.array([[peers_on(name, size, seed) for seed in seeds] for name in LAWS]),
        np.array([[fit.parameters for fit in row] for row in fits.values()]),
        np.array([[np.isfinite(fit.support()[1]) for fit in row] for row in fits.values()]),
    )


def report_simulated(first_seed: int, remember: Callable) -> None:
    results = {size: _run(size, first_seed, remember(score_peers_on)) for size in SAMPLES}
    ratios = {
        size: np.nanmean(r.peers[..., 0], axis=1) / r.ours[..., :1].mean(axis=1)
        for size, r in results.items()
    }
    best = {size: ratio.min(axis=1) for size, ratio in ratios.items()}

    print("Each peer's integrated squared error over ours: geometric mean over the laws (median)\n")
    print_table(
        ["n", *PEERS, "best peer of each law", "worst law", "median parameters"],
        (
            [
                f"{size:,}",
                *(
                    f"{np.exp(np.log(column).mean()):.2f} ({np.median(column):.2f})"
                    for column in (*ratios[size].T, best[size])
                ),
                f"{best[size].min():.2f}",
                f"{np.median(results[size].parameters):g}",
            ]
            for size in SAMPLES
        ),
    )
    print("The best peer's error over ours, by law (median parameters); * is in the family\n")
    print_table(
        ["law", *(f"n = {size:,}" for size in SAMPLES)],
        (
            [
                name + "*" * law.in_family,
                *(f"{best[n][i]:.2f} ({np.median(results[n].parameters[i]):g})" for n in SAMPLES),
            ]
            for i, (name, law) in enumerate(LAWS.items())
        ),
    )
    print("The 99.9% quantile of an open upper tail: mean relative error of its distance from the median\n")
    is_open = np.array([law.open_above for law in LAWS.values()])
    print_table(
        ["n", "symlogdens", *PEERS, "fits that close the tail"],
        (
            [
                f"{size:,}",
                f"{np.abs(r.ours[is_open, :, 1] - 1).mean():.3f}",
                *(f"{error:.3f}" for error in np.nanmean(np.abs(r.peers[is_open, :, :, 1] - 1), axis=(0, 1))),
                f"{r.closed[is_open].sum()} of {r.closed[is_open].size}",
            ]
            for size, r in results.items()
        ),
    )
