"""Sums of all monomials up to a total degree, as one matrix product.

Each exponent is split as r + base·q with r < base. The monomials of the remainders and those of the quotients
are two short tables, and every wanted sum is the product of a row of one with a row of the other.
"""

from functools import cache
from itertools import pairwise
from math import comb
from typing import Any

import numpy as np

from symlogdens.data.histogram import Indices

_CACHED_VALUES = 400_000
_ONE_THREAD_PRODUCT = 2**17  # on larger products BLAS starts threads, which fight ours and cost 20 times more
_ROW_COST = 8  # making a row of a table takes about as long as this many sums of products


@cache
def positions(dim: int, order: int) -> dict[tuple[int, ...], int]:
    """Number the exponents (a₁, …, a_dim) of total degree at most `order`, in lexicographic order."""
    exponents: list[tuple[int, ...]] = [()]
    for _ in range(dim):
        exponents = [(*head, last) for head in exponents for last in range(order - sum(head) + 1)]
    return {exponent: position for position, exponent in enumerate(exponents)}


def sum_monomials(rows: np.ndarray, weights: np.ndarray, order: int) -> np.ndarray:
    """The weighted power sums of `rows`, (dim, n), floats or rationals, in the order of `positions`."""
    base, (lows, highs), wanted = _plan(len(rows), order)
    size = rows.shape[1]
    run = max(8, _ONE_THREAD_PRODUCT // (lows * highs) // 8 * 8)  # whole cache lines
    step = run * max(1, _CACHED_VALUES // (lows + highs) // run)
    whole = size - size % run
    products: Any = 0
    for start, stop in pairwise(sorted({*range(0, whole, step), whole, size})):
        low, high = _tables(rows[:, start:stop], weights[start:stop], base, order, np.multiply)
        runs = (-1, max(1, (stop - start) // run), min(run, stop - start))
        products += (low.reshape(runs).transpose(1, 0, 2) @ high.reshape(runs).transpose(1, 2, 0)).sum(axis=0)
    return products.take(wanted)


@cache
def _plan(dim: int, order: int) -> tuple[int, tuple[int, int], Indices]:
    """The cheapest base, the lengths of its two tables, and where each sum stands in their product."""
    lengths = {base: (base**dim, comb(order // base + dim, dim)) for base in range(1, order + 2)}
    base = min(lengths, key=lambda b: _ROW_COST * sum(lengths[b]) + lengths[b][0] * lengths[b][1])
    # Adding exponent vectors, where values would be multiplied, labels the tables' rows.
    low, high = _tables(np.eye(dim, dtype=int), np.zeros(dim, dtype=int), base, order, np.add)
    places = {
        tuple(exponent): k for k, exponent in enumerate((low[:, None] + high).reshape(-1, dim).tolist())
    }
    return base, lengths[base], np.array([places[exponent] for exponent in positions(dim, order)])


def _tables(
    rows: np.ndarray, weights: np.ndarray, base: int, order: int, times: np.ufunc
) -> tuple[np.ndarray, np.ndarray]:
    """`weights` times each monomial with exponents below `base`, and the monomials of the rows**`base`."""
    dim, size = rows.shape
    low, done = np.empty((base**dim, size), rows.dtype), 1
    low[0] = weights
    for values in rows:
        for start in range(0, (base - 1) * done, done):
            times(low[start : start + done], values, out=low[start + done : start + 2 * done])
        done *= base

    raised = rows
    for _ in range(base - 1):
        raised = times(raised, rows)
    high = np.empty((comb(order // base + dim, dim), size), rows.dtype)
    high[0] = times.identity
    # The monomials of the last degree that use no variable before the k-th are high[starts[k]:stop].
    starts, done = [0] * dim, 1
    for _ in range(order // base):
        stop = done
        for k, values in enumerate(raised):
            block, starts[k] = high[starts[k] : stop], done
            done += len(times(block, values, out=high[done : done + len(block)]))
    return low, high
