"""Held-out log-likelihood on real columns."""

from collections.abc import Callable

import numpy as np
from scipy import stats

import symlogdens as sld
from benchmarks.accuracy.columns import real_columns
from benchmarks.accuracy.methods import score_peers
from benchmarks.markdown import print_table
from benchmarks.peers import PEERS
from symlogdens.data.rounding import rounding_unit


def split(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of shuffled values: the training half as recorded, the same spread, and the held-out half spread.

    Ties would reward spikes, so values are spread evenly over their rounding intervals.
    """
    unit = rounding_unit(np.unique(values))
    spread = values + unit * np.random.default_rng(len(values)).uniform(-0.5, 0.5, len(values))
    half = len(values) // 2
    return values[:half], spread[:half], spread[half:]


def mean_log_density(
    pdf: Callable[[np.ndarray], np.ndarray], training: np.ndarray, held: np.ndarray
) -> float:
    """With 0.1% of one wide Student law mixed in, so that no row scores minus infinity."""
    wide = stats.t.pdf(held, 2, np.median(training), 3 * np.std(training))
    return float(np.mean(np.log(0.999 * np.nan_to_num(pdf(held)).clip(0) + 0.001 * wide)))


def score_peers_held_out(values: np.ndarray) -> np.ndarray:
    """The peers know nothing of rounding, so they are given the spread rows."""
    training, spread, held = split(values)
    return score_peers(spread, lambda estimate: [mean_log_density(estimate.pdf, training, held)], 1)[:, 0]


def report_held_out(remember: Callable) -> None:
    leads = []
    for _, values in real_columns(300):
        training, _, held = split(values)
        density = sld.fit(training)
        if not density.atoms:  # a point mass has no height to compare
            leads.append(
                mean_log_density(density.pdf, training, held) - remember(score_peers_held_out)(values)
            )
    lead = np.array(leads)
    print(f"Our held-out log-likelihood less each peer's, in nats a row, on {len(lead)} real columns\n")
    print_table(
        ["", *PEERS],
        [
            ["mean", *(f"{x:+.3f}" for x in np.nanmean(lead, axis=0))],
            ["median", *(f"{x:+.3f}" for x in np.nanmedian(lead, axis=0))],
            ["columns won", *(f"{x:.0%}" for x in (lead > 0).sum(axis=0) / np.isfinite(lead).sum(axis=0))],
        ],
    )
