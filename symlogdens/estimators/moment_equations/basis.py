"""Polynomials that are orthonormal for a trial density: the coordinates in which moments are compared.

If g is the trial and f the truth, the differences E_g[q_k] − E_f[q_k] are the coefficients of f/g in these
polynomials. They are well conditioned where differences of raw moments are not.
"""

from typing import Any, NamedTuple

import numpy as np

from symlogdens.forms.form import Array


class Recurrence(NamedTuple):
    """beta[k] q_(k+1) = (z − alpha[k]) q_k − beta[k − 1] q_(k−1), with q_0 = 1."""

    alpha: list[float]
    beta: list[float]

    def values(self, z: Array) -> Array:
        """q_1, q_2, ... at the points: (order, points)."""
        rows = [0 * z, 1 + 0 * z]
        for a, b, before in zip(self.alpha, self.beta, [0.0, *self.beta], strict=False):
            rows.append(((z - a) * rows[-1] - before * rows[-2]) / b)
        return np.array(rows[2:])

    def monomials(self) -> Array:
        """The coefficients of q_1, q_2, ... from degree 0: (order, order + 1)."""
        rows = [np.zeros(len(self.alpha) + 1), np.eye(len(self.alpha) + 1)[0]]
        for a, b, before in zip(self.alpha, self.beta, [0.0, *self.beta], strict=False):
            rows.append((np.roll(rows[-1], 1) - a * rows[-1] - before * rows[-2]) / b)
        return np.array(rows[2:])

    def nodes(self) -> Array:
        """The roots of the last polynomial, in increasing order."""
        return np.linalg.eigvalsh(np.diag(self.alpha) + np.diag(self.beta[:-1], -1))

    def expectations(self, moments: Any) -> Array:
        """E[q_1], E[q_2], ... from high-precision moments of orders 0, 1, ..."""
        previous, row, found = 0 * moments, moments, []
        for a, b, before in zip(self.alpha, self.beta, [0.0, *self.beta], strict=False):
            previous, row = row, (row[1:] - a * row[:-1] - before * previous[: row.size - 1]) / b
            found.append(float(row[0]))
        return np.array(found)


def orthonormal_recurrence(z: Array, mass: Array, order: int) -> Recurrence:
    """Stieltjes' procedure for the law with `mass` at the points `z`."""
    previous, current = 0 * z, np.sqrt(mass)
    alpha, beta = [], [0.0]
    for _ in range(order):
        alpha.append(float(current @ (z * current)))
        following = (z - alpha[-1]) * current - beta[-1] * previous
        beta.append(float(np.linalg.norm(following)) or 1.0)
        previous, current = current, following / beta[-1]
    return Recurrence(alpha, beta[1:])
