"""Print the accuracy tables: ``python -m benchmarks.moments``."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import symlogdens as sld
from benchmarks.markdown import print_table
from benchmarks.moments import peers
from benchmarks.moments.laws import Law, reported_laws
from benchmarks.moments.scoring import Truth, tabulate

PEERS = {
    "polynomial series": peers.polynomial_series,
    "maximum entropy": peers.maximum_entropy,
    "Edgeworth": peers.edgeworth,
    "momentchi2": peers.momentchi2,
}
# The number of moments, and the factor by which the polynomial series is to be beaten.
TARGETS = {12: 100, 24: 10_000}


class Result(NamedTuple):
    """Worst relative errors of `sf`, and our worst absolute error beside its estimate."""

    ours: float
    others: list[float | None]
    cdf_error: float
    estimate: float


def measure(law: Law, truth: Truth, order: int) -> Result:
    density = sld.approximate(law.moments, max_order=order)
    sf = density.sf(truth.x)
    rivals = [peer(law, order) for peer in PEERS.values()]
    others = [rival and truth.tail_error(rival(truth.x)) for rival in rivals]
    return Result(truth.tail_error(sf), others, truth.cdf_error(sf), density.error)


def print_verdicts(results: Sequence[Result], target: int) -> None:
    gains = [result.others[0] / result.ours for result in results]
    shares = [result.estimate / result.cdf_error for result in results]
    print(
        f"The series' error over ours: {statistics.geometric_mean(gains):,.0f} in geometric mean "
        f"(target {target:,}), and {min(gains):.2g} at the least (target 0.5)."
        f"\nThe estimate over the CDF error: at least 0.1 on {sum(share >= 0.1 for share in shares)} "
        f"of {len(shares)} laws (target nine in ten), {min(shares):.2g} at the least (target 0.01), "
        f"and {statistics.median(shares):.2g} in the median.\n"
    )


def main() -> None:
    laws = [(law, tabulate(law)) for law in reported_laws()]
    for order, target in TARGETS.items():
        print(f"### {order} moments\n")
        results, lines = [], []
        for law, truth in laws:
            results.append(result := measure(law, truth, order))
            figures = [result.ours, *result.others, result.cdf_error, result.estimate]
            lines.append([law.name, *("" if figure is None else f"{figure:.0e}" for figure in figures)])
        print_table(["law", "symlogdens", *PEERS, "CDF error", "its estimate"], lines)
        print_verdicts(results, target)


if __name__ == "__main__":
    main()
