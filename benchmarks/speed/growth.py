"""How time and memory grow with rows, columns and degree."""

import tracemalloc
from functools import partial

import symlogdens as sld
from benchmarks.speed.timing import many_columns, one_column, seconds

_CHUNK = 10**6


def _measure(label, work):
    """Time the work, then run it again to trace the most memory that it holds at once."""
    elapsed = seconds(work)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"| {label} | {elapsed:.3g} | {peak / 1e6:.1f} |", flush=True)


def growth(rng):
    print("\n| work | seconds | peak MB beyond the input |\n| --- | --- | --- |")
    chunks = [one_column(_CHUNK, rng) for _ in range(10)]
    sld.fit(chunks[0])
    for count in (10, 100, 1000):
        stream = lambda count=count: (chunks[k % 10] * (1 + k * 1e-7) for k in range(count))  # noqa: E731
        _measure(f"fit a stream of {count * _CHUNK:,} values", lambda stream=stream: sld.fit(stream()))
    for dim in (2, 5, 10, 20):
        _measure(f"fit 100,000 rows of {dim} columns", partial(sld.fit, many_columns(10**5, dim, rng)))
    moments = sld.Moments.quadratic_form(["3/5", "3/10", "1/10"])
    for degree in (4, 12, 20):
        _measure(f"`dlda` at ν = δ = {degree}, with one `sf`", lambda d=degree: sld.dlda(moments, d, d).sf(5))
