"""Power sums Σ w·x₁^a₁···x_d^a_d of all total degrees up to an order, as exact rationals.

Floats lose the shape of the data when it is far from 0, strongly correlated, or has far outliers. So each block
is summed in floats only after it is centred and whitened, its far rows are summed apart, and every partial
result is mapped back to the user's variables in exact arithmetic.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from symlogdens.data.histogram import Floats, Indices
from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_SUMMARY_ORDER, whole_number

MAX_POWER_SUMS = 50_000
_DEFAULT_ORDERS = {1: 24, 2: 20, 3: 12, 4: 8, 5: 6, 6: 6, 7: 4, 8: 4, 9: 4, 10: 4}
_PILOT_ROWS = 512
_FAR = 4.0  # in units of a deviation that nine rows in ten stay within
_EXACT_ROWS = 24
_CACHED_VALUES = 2**16


class _Frame(NamedTuple):
    """The map x_i = centre + Σ_{j<i} slopes[j]·z_j + scale·z_i from whitened variables to one column."""

    centre: float
    slopes: Floats
    scale: float


def choose_order(order: int | None, dim: int) -> int:
    """Return the total degree to store for `dim` columns: `order` if it is within the limits, or the default."""
    if order is None:
        return _DEFAULT_ORDERS.get(dim, 2)
    order = whole_number(order, "order", 0, MAX_SUMMARY_ORDER)
    if comb(order + dim, dim) > MAX_POWER_SUMS:
        raise SymlogdensError(
            f"order={order} with {dim} columns needs {comb(order + dim, dim):,} power sums, past the limit of "
            f"{MAX_POWER_SUMS:,}; lower the order or take fewer columns."
        )
    return order


@cache
def positions(dim: int, order: int) -> dict[tuple[int, ...], int]:
    """Number the exponents (a₁, …, a_dim) of total degree at most `order`, in lexicographic order."""
    exponents: list[tuple[int, ...]] = [()]
    for _ in range(dim):
        exponents = [(*head, last) for head in exponents for last in range(order - sum(head) + 1)]
    return {exponent: position for position, exponent in enumerate(exponents)}


def sum_powers(columns: Sequence[Floats], weights: Floats | None, order: int) -> tuple[Fraction, ...]:
    """Return the power sums of `columns`, each of shape (n,), in the order of `positions`; none for order 0."""
    if not order:
        return ()
    from gmpy2 import mpq

    exact = np.frompyfunc(mpq, 1, 1)
    dim = len(columns)
    sums = np.full(len(positions(dim, order)), mpq(0))
    while len(columns[0]) > min(_EXACT_ROWS, 10_000 // len(sums)):
        frames, whitened, near = _whiten(columns)
        far = np.flatnonzero(~near)
        whitened[:, far] = 0.0
        largest = 1.0 if weights is None else 2.0 ** np.frexp(weights.max())[1]
        relative = near.astype(np.float64) if weights is None else near * weights / largest
        sums += _unwhiten(exact(_sum_monomials(whitened, relative, order)), frames, order) * mpq(largest)
        columns = [values[far] for values in columns]
        weights = None if weights is None else weights[far]
    if len(columns[0]):
        weights = np.ones(len(columns[0])) if weights is None else weights
        sums += _sum_monomials(exact(np.array(columns)), exact(weights), order)
    return tuple(Fraction(int(total.numerator), int(total.denominator)) for total in sums)


def _whiten(columns: Sequence[Floats]) -> tuple[list[_Frame], Floats, np.ndarray]:
    """Return each column's frame, the whitened rows, shape (dim, n), and which rows lie near the centre.

    Frames come from medians and quantiles of a few hundred rows, so that far rows cannot move them.
    """
    dim, size = len(columns), len(columns[0])
    pilot = slice(None, None, size // _PILOT_ROWS | 1)
    whitened = np.empty((dim, size))
    near = np.ones(size, dtype=bool)
    frames = []
    with np.errstate(all="ignore"):  # what overflows is far, and is summed in another frame
        for index, (values, residual) in enumerate(zip(columns, whitened, strict=True)):
            centre = _order_statistic(values[pilot], 0.5)
            np.subtract(values, centre, out=residual)
            slopes: np.ndarray = np.zeros(index)
            if index:
                usable = near[pilot] & (np.abs(residual[pilot]) <= _FAR * _spread(residual[pilot], dim))
                slopes = np.linalg.lstsq(whitened[:index, pilot].T[usable], residual[pilot][usable])[0]
                for slope, earlier in zip(slopes, whitened, strict=False):
                    residual -= slope * earlier
            scale = _spread(residual[pilot][near[pilot]], dim)
            residual /= scale
            near &= (residual <= _FAR) & (residual >= -_FAR)
            frames.append(_Frame(centre, slopes, scale))
    return frames, whitened, near


def _spread(deviations: Floats, dim: int) -> float:
    """Return a size that all but a share 0.1/dim of the deviations stay within; never 0 or infinite."""
    sizes = np.minimum(np.abs(deviations), 1e300)
    return _order_statistic(sizes, 1 - 0.1 / dim) or float(sizes.max()) or 2.0**-200


def _order_statistic(values: Floats, share: float) -> float:
    return float(np.sort(values)[int(share * len(values))])


def _sum_monomials(rows: np.ndarray, weights: np.ndarray, order: int) -> np.ndarray:
    """Return the power sums of `rows`, shape (dim, n), of floats or of rationals.

    Each is a monomial in the first columns times one in the rest, so a matrix product gives them all.
    """
    half = len(rows) // 2
    heads, tails = _exponents(half, order), _exponents(len(rows) - half, order)
    step = max(256, _CACHED_VALUES // (len(heads) + len(tails)))
    products = sum(
        _monomials(rows[:half, start : start + step], heads, weights[start : start + step])
        @ _monomials(rows[half:, start : start + step], tails, 1).T
        for start in range(0, rows.shape[1], step)
    )
    return np.asarray(products)[heads.sum(axis=1)[:, None] + tails.sum(axis=1) <= order]


def _monomials(rows: np.ndarray, exponents: Indices, factor: np.ndarray | int) -> np.ndarray:
    """Return factor·Π_j rows[j]^exponents[m, j], shape (monomials, n)."""
    if not len(rows):
        return np.atleast_2d(factor)
    order = exponents.max()
    product = _powers(rows[0], order, factor)
    if len(rows) > 1:
        product = product[exponents[:, 0]]
        for values, degrees in zip(rows[1:], exponents.T[1:], strict=True):
            product *= _powers(values, order, 1)[degrees]
    return product


def _powers(values: np.ndarray, order: int, factor: np.ndarray | int) -> np.ndarray:
    """Return factor·values^k for k = 0 … order, shape (order + 1, n), doubling the table at each step."""
    table = np.empty((order + 1, len(values)), dtype=values.dtype)
    table[0] = factor
    for doubling in range(int(order).bit_length()):
        done = 1 << doubling
        values = values * values if doubling else values
        np.multiply(table[: min(done, order + 1 - done)], values, out=table[done : 2 * done])
    return table


def _unwhiten(sums: np.ndarray, frames: Sequence[_Frame], order: int) -> np.ndarray:
    """Turn exact power sums of the whitened variables into those of the columns, from the last to the first."""
    from gmpy2 import mpq

    exponents = _exponents(len(frames), order)
    for index, frame in reversed(list(enumerate(frames))):
        degrees = exponents[:, index]
        sums *= np.array([mpq(frame.scale) ** degree for degree in range(order + 1)])[degrees]
        for other, coefficient in [(None, frame.centre), *enumerate(frame.slopes)]:
            # Adding c·y to the variable: Pascal's rule expands one more factor of (z + c·y)^k on each pass.
            exchanged = _exchange(len(frames), order, index, other)
            for factors in range(1, order + 1):
                changed = degrees >= factors
                sums[changed] += sums[exchanged[changed]] * mpq(coefficient)
    return sums


@cache
def _exponents(dim: int, order: int) -> Indices:
    return np.array(list(positions(dim, order)), dtype=np.intp)


@cache
def _exchange(dim: int, order: int, index: int, other: int | None) -> Indices:
    """For each monomial, find the one with a factor of variable `index` exchanged for `other` (None: for 1)."""
    moved = _exponents(dim, order).copy()
    moved[:, index] -= 1
    if other is not None:
        moved[:, other] += 1
    return np.array([positions(dim, order).get(tuple(exponent), 0) for exponent in moved.tolist()])
