"""The mergeable summary that every estimator reads in place of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from math import comb
from operator import add
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symlogdens.data.column import ColumnSummary
from symlogdens.data.histogram import Floats, Histogram, build_histogram, merge_histograms
from symlogdens.data.hull import find_hull
from symlogdens.data.monomials import positions
from symlogdens.data.powers import choose_order, sum_powers
from symlogdens.data.rows import Batch, Tally, clean_rows
from symlogdens.data.sample import SAMPLE_ROWS, RowSample, draw_sample, merge_samples
from symlogdens.data.selection import Selection
from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_COLUMNS


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """What one pass over the data leaves: a histogram of each column, power sums, and a sample of rows.

    Its size does not grow with the rows. Summaries of the same columns add, in any order. For two columns
    with moments, `extreme_rows`, shape (k, 2), are the vertices of the rows' convex hull.

    >>> import symlogdens as sld
    >>> both = sld.summarize([1, 2, 3]) + sld.summarize([4, float("nan"), 10])
    >>> both.count, both.missing, float(both.quantile(0.5)), both.moment((2,))
    (5, 1, 3.0, Fraction(26, 1))
    """

    columns: tuple[str, ...]
    tally: Tally
    histograms: tuple[Histogram, ...]
    order: int
    power_sums: tuple[Fraction, ...]
    sample: RowSample | None
    extreme_rows: Floats | None

    def __post_init__(self) -> None:
        if not 1 <= len(set(self.columns)) == self.dim == len(self.histograms) <= MAX_COLUMNS:
            raise SymlogdensError(
                f"A summary needs 1 to {MAX_COLUMNS} columns, each with a name and a histogram."
            )
        order = choose_order(self.order, self.dim)
        if len(self.power_sums) != (comb(order + self.dim, self.dim) if order else 0):
            raise SymlogdensError(f"The summary does not hold the power sums of order {order}.")
        weight = self.tally.weight
        totals = [*self.power_sums[:1], *(Fraction(part.weights.sum()) for part in self.histograms)]
        if any(abs(total - weight) * 10**6 > weight for total in totals):
            raise SymlogdensError("The parts of the summary do not agree on the weight of its rows.")
        if self.sample is None:
            sampled = self.dim == 1
        else:
            sampled = self.sample.rows.shape[1] == self.dim and bool(len(self.sample.rows)) == bool(weight)
        if not sampled:
            raise SymlogdensError("The summary's sample of rows does not match its columns.")
        hull = self.extreme_rows
        if hull is not None and not (
            hull.shape[1:] == (2,)
            and hull.dtype == np.float64
            and np.isfinite(hull).all()
            and bool(len(hull)) == bool(weight)
        ):
            raise SymlogdensError("The summary's extreme rows must be pairs of finite numbers.")

    def __repr__(self) -> str:
        return (
            f"Summary(columns={self.columns}, count={self.count}, missing={self.missing}, order={self.order})"
        )

    def __add__(self, other: "Summary") -> "Summary":
        return merge_summaries([self, other]) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """Let the built-in `sum` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    @property
    def dim(self) -> int:
        """The number of columns."""
        return len(self.columns)

    @property
    def count(self) -> int:
        """The number of rows kept, with their repeats."""
        return self.tally.count

    @property
    def missing(self) -> int:
        """The number of rows left out for a missing value."""
        return self.tally.missing

    @property
    def effective_count(self) -> float:
        """(Σw)²/Σw², which is `count` without weights."""
        return self.tally.effective_count

    @property
    def rows(self) -> Floats:
        """A sample of rows, shape (m, dim), in lexicographic order. Weigh it by `row_weights`.

        Up to 20,000 unweighted rows are all here. Otherwise equal rows stand once, with their joint weight.
        """
        return self._weighted_rows[0]

    @property
    def row_weights(self) -> Floats:
        """The share of the data that each of `rows` stands for, shape (m,), summing to 1."""
        return self._weighted_rows[1]

    @property
    def rows_complete(self) -> bool:
        """Whether `rows` and `row_weights` are the whole data."""
        return self._sample.complete

    def column(self, column: int | str) -> ColumnSummary:
        """Return the summary of one column, given by position or name."""
        return self._column_summaries[self._position(column)]

    def quantile(self, p: ArrayLike) -> Any:
        """Return the quantiles at probabilities `p`, with one more axis if there are several columns."""
        found = [column.quantile(p) for column in self._column_summaries]
        return found[0] if self.dim == 1 else np.stack(found, axis=-1)

    def moment(self, orders: int | tuple[int, ...]) -> Fraction:
        """Return the weighted raw moment E[x₁^a₁···x_d^a_d] for `orders` = (a₁, …, a_d)."""
        exponent = tuple(np.atleast_1d(orders).tolist())
        if len(exponent) != self.dim or not all(
            isinstance(degree, int) and degree >= 0 for degree in exponent
        ):
            raise SymlogdensError(f"The orders are {orders!r}; give a whole number from 0 for each column.")
        if sum(exponent) > self.order:
            raise SymlogdensError(
                f"A moment of order {sum(exponent)} is needed, but the summary stops at {self.order}; "
                f"summarise the data again with order={sum(exponent)} or more, or ask for lower degrees."
            )
        if not self.order:
            return Fraction(1)
        return self.power_sums[positions(self.dim, self.order)[exponent]] / self.power_sums[0]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the summary as JSON, which `symlogdens.load` reads."""
        from symlogdens.output.saving import save

        save(self, path)

    def select(self, columns: Sequence[int | str]) -> "Summary":
        """Return the summary of some of the columns, in the order given, over the same rows."""
        chosen = [self._position(column) for column in columns]
        sample = self.sample
        if len(chosen) == 1:
            sample = None
        elif chosen != list(range(self.dim)):
            if not self.rows_complete:
                raise SymlogdensError(
                    f"A summary of this many rows gives one column or all of {self.columns}, in that order; "
                    "summarise the data again with the columns you want."
                )
            rows, weights = self._sample.rows, self._sample.weights
            sample = draw_sample(list(rows.T[chosen]), weights, float(self.tally.weight))
        names = tuple(self.columns[index] for index in chosen)
        histograms = tuple(self.histograms[index] for index in chosen)
        hull = self.extreme_rows[:, chosen] if len(chosen) == 2 and self.extreme_rows is not None else None
        return Summary(
            names, self.tally, histograms, self.order, _take_sums(self, chosen, self.order), sample, hull
        )

    def _position(self, column: int | str) -> int:
        if column in self.columns:
            return self.columns.index(column)
        if column not in range(-self.dim, self.dim):
            raise SymlogdensError(f"The summary has no column {column!r}; its columns are {self.columns}.")
        return int(column) % self.dim

    @property
    def _sample(self) -> RowSample:
        if self.sample is None:
            raise SymlogdensError("A summary of one column keeps no rows; use column(0).bins().")
        return self.sample

    @cached_property
    def _column_summaries(self) -> list[ColumnSummary]:
        return [ColumnSummary(histogram, self.count, self.effective_count) for histogram in self.histograms]

    @cached_property
    def _weighted_rows(self) -> tuple[Floats, Floats]:
        rows, shares = self._sample.weighted_rows(float(self.tally.weight))
        if self.count <= SAMPLE_ROWS and self.effective_count == self.count:
            rows = np.repeat(rows, np.rint(shares * self.count).astype(int), axis=0)
            shares = np.full(len(rows), 1 / self.count)
        return rows, shares


def summarize_block(block: list[Batch], nan_policy: str, order: int | None) -> Summary:
    """Return the summary of a block, which may have no rows. The list is emptied, to free its batches."""
    names = tuple(block[0].columns)
    order = choose_order(order, len(names))
    columns, weights, tally = clean_rows(block, nan_policy)
    block.clear()
    power_sums = sum_powers(columns, weights, order)
    sample = draw_sample(columns, weights, float(tally.weight)) if len(names) > 1 else None
    hull = find_hull(*columns) if len(names) == 2 and order else None
    histograms = tuple(build_histogram(values, weights) for values in columns)
    return Summary(names, tally, histograms, order, power_sums, sample, hull)


def merge_summaries(parts: Sequence[Summary]) -> Summary:
    """Return the summary of all the parts' rows, with the moments that every part holds."""
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if part.columns != first.columns:
            raise SymlogdensError(
                f"Data with columns {first.columns} cannot be merged with data with columns {part.columns}; "
                "give every part the same columns in the same order."
            )
    tally = reduce(add, (part.tally for part in parts))
    histograms = tuple(map(merge_histograms, zip(*(part.histograms for part in parts), strict=True)))
    order = min(part.order for part in parts)
    stored = (_take_sums(part, range(first.dim), order) for part in parts)
    power_sums = tuple(reduce(add, terms) for terms in zip(*stored, strict=True))
    sample = merge_samples([part._sample for part in parts], float(tally.weight)) if first.dim > 1 else None
    hulls = [part.extreme_rows for part in parts if part.extreme_rows is not None]
    hull = find_hull(*np.concatenate(hulls).T) if len(hulls) == len(parts) else None
    return Summary(first.columns, tally, histograms, order, power_sums, sample, hull)


def select_columns(summary: Summary, selection: Selection) -> Summary:
    """Return the summary of the columns that a user asked for by loose name or by position."""
    if not isinstance(summary, Summary):
        raise SymlogdensError(
            "Summaries and rows are mixed in one list; summarise the rows, and add the summaries."
        )
    names = Selection(selection.columns).resolve(summary.columns, summary.columns, take_all=True).columns
    return summary if names == summary.columns else summary.select(names)


def _take_sums(summary: Summary, chosen: Sequence[int], order: int) -> tuple[Fraction, ...]:
    """Return the power sums of the `chosen` columns up to `order`."""
    stored = positions(summary.dim, summary.order)
    wanted = (dict(zip(chosen, exponent, strict=True)) for exponent in positions(len(chosen), order) if order)
    exponents = (tuple(degrees.get(index, 0) for index in range(summary.dim)) for degrees in wanted)
    return tuple(summary.power_sums[stored[exponent]] for exponent in exponents)
