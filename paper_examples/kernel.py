"""The kernel estimate with which the log-density paper compares itself."""

import numpy as np
from scipy import stats

_MOST_ROWS = 20_000


class KernelEstimate:
    """A product of normal kernels, with Silverman's bandwidths for two columns, σ n^(−1/6).

    Of more than 20,000 rows it uses a random 20,000.
    """

    def __init__(self, data):
        rows = np.asarray(data, dtype=float)
        self.rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
        self.widths = self.rows.std(axis=0, ddof=1) * len(self.rows) ** (-1 / 6)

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
