"""Time two pieces of work in turns, so that both see the same machine."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_BUDGET = 2.0


class Row(NamedTuple):
    """One comparison. `target` is the ratio, peer over ours, that is aimed at."""

    work: str
    peer: str
    ours_seconds: float
    peer_seconds: float
    target: float | None


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(work: str, peer: str, target: float | None, ours: Callable, theirs: Callable, calls: int = 1) -> Row:
    """The medians of up to 25 turns each. Quick work has a first turn that is not counted."""
    first = seconds(ours), seconds(theirs)
    turns = min(25, int(_BUDGET / sum(first)))
    times = [(seconds(ours), seconds(theirs)) for _ in range(max(turns, 3))] if sum(first) < 8 else [first]
    mine, other = (statistics.median(column) / calls for column in zip(*times, strict=True))
    return Row(work, peer, mine, other, target)


def process(*arguments: object) -> Callable[[], object]:
    """Running Python with these arguments, as a whole process."""
    return lambda: subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def one_column(count: int, rng: np.random.Generator) -> np.ndarray:
    """A skewed bulk with a second, narrow mode."""
    values = rng.gamma(3.5, 2.0, count)
    values[::4] = rng.normal(17, 1.1, values[::4].size)
    return values


def many_columns(count: int, dim: int, rng: np.random.Generator) -> np.ndarray:
    """Each column is a curved function of the one before, plus noise whose spread varies."""
    rows = np.empty((count, dim))
    rows[:, 0] = rng.gamma(6, 0.5, count) - 3
    for k in range(1, dim):
        before = rows[:, k - 1]
        rows[:, k] = np.sin(before) + 0.4 * before + rng.normal(size=count) * (0.6 + 0.2 * np.tanh(before))
    return rows
