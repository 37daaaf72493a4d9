"""Tables that have no joint density, or too little in them to estimate one."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from symlogdens.data.summary import Summary
from symlogdens.errors import SymlogdensError
from symlogdens.estimators.likelihood.screening import check_column, find_atoms
from symlogdens.forms.form import Array

_LARGEST_ATOM = 0.1
_FEW_VALUES = 12
_EXACT = 1e-5  # errors below this share of a column's spread are no scatter
_TESTED_ROWS = 1000
_MOST_TERMS = 120


def check_columns(summary: Summary) -> None:
    """Refuse too few rows, a constant or nearly discrete column, and an atom of a tenth of the rows."""
    needed = 2 * summary.dim + 6
    if summary.effective_count < needed - 1e-6:
        held = f"There are only {summary.count} row(s)"
        if summary.count >= needed:
            held = f"The weights are so uneven that the rows count as {summary.effective_count:.3g}"
        raise SymlogdensError(
            f"{held}, and a joint density of {summary.dim} columns needs at least {needed}. "
            "Give more rows or fewer columns."
        )
    for index, name in enumerate(summary.columns):
        column = summary.column(index)
        bins = column.bins()
        try:
            check_column(column)
            shares = bins.weight * find_atoms(bins, column.count)
        except SymlogdensError as error:
            raise SymlogdensError(f"Column {name!r} cannot be fitted; leave it out. {error}") from None
        distinct = len(bins.weight)
        if (
            distinct < min(_FEW_VALUES, column.count / 5)
            and column.maximum - column.minimum > 2 * distinct * column.unit
        ):
            raise SymlogdensError(
                f"Column {name!r} is nearly discrete: it has only {distinct} values, unevenly spaced. "
                "Leave it out, or fit the rows of each value apart."
            )
        if shares.max() >= _LARGEST_ATOM - 1e-9:
            raise SymlogdensError(
                f"{shares.max():.0%} of the rows have the value {bins.lower[shares.argmax()]:.10g} in column "
                f"{name!r}, an atom that no joint density can hold. Fit the two groups apart: the rows with "
                "that value, without the column, and the other rows."
            )


def check_dependence(values: Array, summary: Summary) -> None:
    """Refuse a column that is a function of the others, given rows in random order, shape (dim, n)."""
    values, names = np.unique(values[:, :_TESTED_ROWS], axis=1), summary.columns
    if values.shape[1] < 2 * len(values) + 4:
        raise SymlogdensError(
            f"Nearly all the data are repeats of {values.shape[1]} distinct rows, too few for a joint "
            "density. Report the share of each row instead."
        )
    for k in reversed(range(len(values))):
        # A function that was rounded finely is still one.
        tolerance = np.clip(1.5 * summary.column(k).unit / (_spread(values[k]) or np.inf), _EXACT, 2e-3)
        for j in (j for j in range(len(values)) if j != k):
            if _is_monotone(values[j], values[k]) or _lies_on_curve(values[j], values[k], tolerance):
                # Of a step function and its argument, the former has fewer values.
                effect, cause = sorted((k, j), key=lambda i: len(np.unique(values[i])))
                raise _functional(names[effect], repr(names[cause]))
    for k in reversed(range(len(values))):
        if _lies_on_surface(np.delete(values, k, axis=0), values[k]):
            raise _functional(names[k], "the other columns")


def _functional(name: str, cause: str) -> SymlogdensError:
    return SymlogdensError(
        f"Column {name!r} is a function of {cause}, so the rows lie on a curve or surface and have no "
        f"joint density. Leave {name!r} out, and compute it from the fit of the rest."
    )


def _is_exact(errors: Array, y: Array, tolerance: float = _EXACT) -> bool:
    """Whether nine errors in ten are negligible beside the spread of y."""
    return bool(np.mean(np.abs(errors) <= tolerance * _spread(y)) >= 0.9)


def _spread(values: Array) -> float:
    return float(np.ptp(np.quantile(values, [0.1, 0.9])))


def _is_monotone(x: Array, y: Array) -> bool:
    """Whether no two rows are out of order. In few rows that can be chance, so the curve must be smooth."""
    ordered = any((np.diff(z[np.lexsort([z, x])]) >= 0).all() for z in (y, -y))
    if not ordered:
        return False
    is_step_function = len(np.unique(x)) == len(x) and len(np.unique(y)) <= len(y) / 3
    return len(x) >= 50 or is_step_function or _lies_on_curve(x, y, 1e-3) or _is_power_law(x, y)


def _is_power_law(x: Array, y: Array) -> bool:
    """Whether y is linear in x, once neither, either or both are replaced by their logarithms."""
    return any(_fits(np.vstack([np.ones(len(a)), a - a.mean()]), b) for a in _views(x) for b in _views(y))


def _views(values: Array) -> list[Array]:
    return [values, np.log(values)] if (values > 0).all() else [values]


def _lies_on_curve(x: Array, y: Array, tolerance: float) -> bool:
    """Whether the x hardly repeat, and the cubic through each row's four neighbours passes through it."""
    distinct, first = np.unique(x, return_index=True)
    if len(distinct) < max(0.9 * len(x), 8):
        return False
    near_x, near_y = (np.lib.stride_tricks.sliding_window_view(part, 5).T for part in (distinct, y[first]))
    offsets, errors, around = near_x - near_x[2], 0.0, (0, 1, 3, 4)
    for i in around:
        weight = np.prod([offsets[j] / (offsets[j] - offsets[i]) for j in around if j != i], axis=0)
        errors = errors + weight * (near_y[i] - near_y[2])
    return _is_exact(np.asarray(errors), y, tolerance)


def _lies_on_surface(x: Array, y: Array) -> bool:
    """Whether y is a polynomial in the rows of x, or a product of their powers."""
    if (y > 0).all() and _fits(_polynomials(np.array([_views(row)[-1] for row in x]), 1), np.log(y)):
        return True
    most = min(_MOST_TERMS, len(y) // 4)
    degree = max((d for d in range(2, 13) if comb(len(x) + d, d) <= most), default=1)
    return any(_fits(_polynomials(x, d), y) for d in {1, degree})


def _polynomials(x: Array, degree: int) -> Array:
    """A basis, shape (terms, n), of the polynomials up to a total degree."""
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    table = chebvander(2 * (x - low) / np.where(high > low, high - low, 1) - 1, degree).transpose(0, 2, 1)
    choices = combinations_with_replacement(range(len(x) + 1), degree)
    powers = np.array([np.bincount(choice, minlength=len(x) + 1)[1:] for choice in choices])
    return table[np.arange(len(x)), powers].prod(axis=1)


def _fits(basis: Array, y: Array) -> bool:
    y = y - np.median(y)
    return _is_exact(y - np.linalg.lstsq(basis.T, y)[0] @ basis, y)
