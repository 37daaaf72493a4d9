"""The kernel estimate with which the log-density paper compares itself."""

import numpy as np
from scipy import stats

_MOST_ROWS = 20_000


class KernelEstimate:
    """A product of normal kernels, with Silverman's rule of thumb in each column.

    Of more than 20,000 rows it uses a random 20,000.
    """

    def __init__(self, data):
        rows = np.asarray(data, dtype=float)
        self.rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
        spread = np.minimum(self.rows.std(axis=0, ddof=1), stats.iqr(self.rows, axis=0) / 1.34)
        self.widths = 0.9 * spread * len(self.rows) ** -0.2

    def on_grid(self, first, second):
        """The density at every pair of coordinates, shape (len(second), len(first))."""
        across, down = (
            stats.norm.pdf(axis[:, None], self.rows[:, k], self.widths[k])
            for k, axis in enumerate((first, second))
        )
        return down @ across.T / len(self.rows)

    def ssd(self):
        """The sum over the rows of (ECDF − CDF)²."""
        differences = [
            (self.rows <= row).all(axis=1).mean()
            - stats.norm.cdf((row - self.rows) / self.widths).prod(axis=1).mean()
            for row in self.rows
        ]
        return float(np.square(differences).sum())
