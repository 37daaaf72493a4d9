"""What a summary knows about one column."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symlogdens.data.histogram import Bins, Histogram, build_histogram
from symlogdens.data.rounding import rounding_unit
from symlogdens.data.rows import Batch, check_tally, clean_rows
from symlogdens.data.tables import to_numbers
from symlogdens.errors import SymlogdensError


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """The histogram of one column, with its number of rows and the number (Σw)²/Σw² that they count as.

    >>> column = ColumnSummary.from_values([1.5, 2.0, 2.0, 4.5])
    >>> column.unit, column.bins().weight
    (0.5, array([0.25, 0.5 , 0.25]))
    """

    histogram: Histogram
    count: int
    effective_count: float

    @classmethod
    def from_values(
        cls, values: ArrayLike, weights: ArrayLike | None = None, counts: ArrayLike | None = None
    ) -> "ColumnSummary":
        """Summarise `values`, shape (n,), with relative `weights` and repeat `counts`; NaN is left out."""
        extras = (None if extra is None else np.asarray(extra) for extra in (weights, counts))
        (kept,), kept_weights, tally = clean_rows([Batch({"x": to_numbers(values, "x")}, *extras)], "omit")
        check_tally(tally)
        return cls(build_histogram(kept, kept_weights), tally.count, tally.effective_count)

    @property
    def minimum(self) -> float:
        """The least value."""
        return float(self.histogram.values[0])

    @property
    def maximum(self) -> float:
        """The greatest value."""
        return float(self.histogram.values[-1])

    @cached_property
    def unit(self) -> float:
        """The step to which the values were rounded; 0.0 if there is none."""
        ends = np.column_stack([self._bins.lower, self._bins.upper]).ravel()
        return rounding_unit(ends[np.concatenate([[True], ends[1:] > ends[:-1]])])

    def bins(self) -> Bins:
        """Return each distinct value; past 4,096, fine bins with extreme and frequent values exact."""
        return self._bins

    def quantile(self, p: ArrayLike) -> Any:
        """Return the quantiles at probabilities `p`, of any shape.

        Rows are spread evenly over their bin. Without weights, and while every bin is an exact value, this is
        `numpy.quantile` of the rows.
        """
        levels = np.asarray(p, dtype=float)
        if not ((levels >= 0) & (levels <= 1)).all():
            raise SymlogdensError(f"The probability is {p!r}; give numbers from 0 to 1.")
        bins = self._bins
        rows = bins.weight * self.count
        if self.effective_count == self.count:
            rows = rows.round(
                6
            )  # whole numbers again, so that a quantile that is a value is exactly that value
        through = np.cumsum(rows)
        ranks = np.maximum.accumulate(np.column_stack([through - rows, through - min(1, rows.min())]).ravel())
        ranks[0] = 0.0
        found = np.interp(levels * ranks[-1], ranks, np.column_stack([bins.lower, bins.upper]).ravel())
        return np.where(levels == 0, self.minimum, found)[()]

    @cached_property
    def _bins(self) -> Bins:
        return self.histogram.bins()
