"""Power sums Σ w·x₁^a₁···x_d^a_d of all total degrees up to an order, as exact rationals.

Floats lose the shape of the data when it is far from 0, strongly correlated, or has far outliers. So each
block is summed in floats only after it is centred and whitened, its far rows are summed apart, and every
partial result is mapped back to the user's variables in exact arithmetic.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import comb, ulp
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from symlogdens.data.histogram import Floats, Indices
from symlogdens.data.monomials import positions, sum_monomials
from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_SUMMARY_ORDER, whole_number

MAX_POWER_SUMS = 50_000
_DEFAULT_ORDERS = {1: 24, 2: 18, 3: 12, 4: 8, 5: 6, 6: 6, 7: 4, 8: 4, 9: 4, 10: 4}
_PILOT_ROWS = 512
_FAR = 2.0  # in units of a deviation that nine rows in ten stay within
_EXACT_ROWS = 24
_EXACT_TERMS = 5000


class _Frame(NamedTuple):
    """The map x_i = centre + Σ_{j<i} slopes[j]·z_j + scale·z_i from whitened variables to one column."""

    centre: float
    slopes: Floats
    scale: float


def choose_order(order: int | None, dim: int) -> int:
    """Return the total degree to store for `dim` columns: `order`, once checked, or the default."""
    if order is None:
        return _DEFAULT_ORDERS.get(dim, 2)
    order = whole_number(order, "order", 0, MAX_SUMMARY_ORDER)
    if comb(order + dim, dim) > MAX_POWER_SUMS:
        raise SymlogdensError(
            f"order={order} with {dim} columns needs {comb(order + dim, dim):,} power sums, past the "
            f"limit of {MAX_POWER_SUMS:,}; lower the order or take fewer columns."
        )
    return order


def sum_powers(columns: Sequence[Floats], weights: Floats | None, order: int) -> tuple[Fraction, ...]:
    """Return the power sums of `columns`, each (n,), in the order of `positions`; none for order 0."""
    if not order:
        return ()
    sums = _sum_group(columns, weights, order)
    return tuple(Fraction(int(total.numerator), int(total.denominator)) for total in sums)


def _sum_group(columns: Sequence[Floats], weights: Floats | None, order: int) -> np.ndarray:
    """Sum a few rows exactly. Of many, sum the near ones in floats, and each column's far ones apart."""
    from gmpy2 import mpq

    exact = np.frompyfunc(mpq, 1, 1)
    size, terms = len(columns[0]), len(positions(len(columns), order))
    if not size:
        return exact(np.zeros(terms))
    if size <= max(1, min(_EXACT_ROWS, _EXACT_TERMS // terms)):
        return sum_monomials(
            exact(np.array(columns)), exact(np.ones(size) if weights is None else weights), order
        )
    frames, whitened, far_groups = _whiten(columns)
    largest = 1.0 if weights is None else 2.0 ** np.frexp(weights.max())[1]
    relative = np.ones(size) if weights is None else weights / largest
    for far in far_groups:
        whitened[:, far] = relative[far] = 0.0
    sums = _unwhiten(exact(sum_monomials(whitened, relative, order)), frames, order) * mpq(largest)
    for far in filter(len, far_groups):
        sums += _sum_group(
            [values[far] for values in columns], None if weights is None else weights[far], order
        )
    return sums


def _whiten(columns: Sequence[Floats]) -> tuple[list[_Frame], Floats, list[Indices]]:
    """Return each column's frame, the whitened rows, shape (dim, n), and the rows that are first far in each.

    Frames come from quantiles of a few hundred rows, so that far rows cannot move them. The centre is midway
    between two outer ones: the median of two clusters lies in one, and the other's powers would then cancel.
    """
    dim, size = len(columns), len(columns[0])
    pilot = slice(None, None, size // _PILOT_ROWS | 1)
    whitened = np.empty((dim, size))
    near = np.ones(size, dtype=bool)
    frames, far_groups = [], []
    with np.errstate(all="ignore"):  # what overflows is far, and is summed in another frame
        for index, (values, residual) in enumerate(zip(columns, whitened, strict=True)):
            low, high = (_order_statistic(values[pilot], share) for share in (0.05 / dim, 1 - 0.05 / dim))
            centre = low if low == high else low / 2 + high / 2
            np.subtract(values, centre, out=residual)
            slopes = _regress(residual[pilot][near[pilot]], whitened[:index, pilot].T[near[pilot]], dim)
            for earlier in np.flatnonzero(slopes):
                residual -= slopes[earlier] * whitened[earlier]
            scale = _spread(residual[pilot][near[pilot]], dim)
            residual /= scale
            far = np.flatnonzero(near & ~((residual <= _FAR) & (residual >= -_FAR)))
            near[far] = False
            frames.append(_Frame(centre, slopes, scale))
            far_groups.append(far)
    return frames, whitened, far_groups


def _regress(deviations: Floats, earlier: Floats, dim: int) -> Floats:
    """Return the slopes of `deviations`, (m,), on `earlier`, (m, j); 0 unless they halve the spread."""
    if earlier.size:
        spread = _spread(deviations, dim)
        usable = np.abs(deviations) <= _FAR * spread
        slopes = np.linalg.lstsq(earlier[usable], deviations[usable])[0].astype(np.float64)
        if 2 * _spread(deviations - earlier @ slopes, dim) < spread:
            return slopes
    return np.zeros(earlier.shape[1])


def _spread(deviations: Floats, dim: int) -> float:
    """Return a size that all but a share 0.1/dim of the deviations stay within; never 0 or infinite."""
    sizes = np.nan_to_num(np.abs(deviations))
    return _order_statistic(sizes, 1 - 0.1 / dim) or float(sizes.max()) or ulp(0.0)


def _order_statistic(values: Floats, share: float) -> float:
    """Return the value with this share of the others below it; of ten or more, never an extreme one."""
    spare = int(len(values) >= 10)
    return float(np.sort(values)[min(max(int(share * len(values)), spare), len(values) - 1 - spare)])


def _unwhiten(sums: np.ndarray, frames: Sequence[_Frame], order: int) -> np.ndarray:
    """Turn exact power sums of the whitened variables into those of the columns, the last first."""
    from gmpy2 import mpq

    exponents = _exponents(len(frames), order)
    for index, frame in reversed(list(enumerate(frames))):
        degrees = exponents[:, index]
        sums *= np.array([mpq(frame.scale) ** degree for degree in range(order + 1)])[degrees]
        for other, coefficient in filter(itemgetter(1), [(None, frame.centre), *enumerate(frame.slopes)]):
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
    """For each monomial, find the one with a factor `index` exchanged for `other` (None: for 1)."""
    moved = _exponents(dim, order).copy()
    moved[:, index] -= 1
    if other is not None:
        moved[:, other] += 1
    return np.array([positions(dim, order).get(tuple(exponent), 0) for exponent in moved.tolist()])
