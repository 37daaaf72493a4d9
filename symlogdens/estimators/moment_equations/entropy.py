"""The last resort for moments close to a discrete law's: the exponential of a polynomial.

Matching moments with a polynomial's coefficients is a convex problem, so it needs no good start. On an
unbounded support a fixed higher power closes the tails, and with it a solution always exists.
"""

from dataclasses import replace

import numpy as np

from symlogdens.estimators.moment_equations.basis import orthonormal_recurrence
from symlogdens.estimators.moment_equations.grid import Grid, build_grid
from symlogdens.estimators.moment_equations.matching import has_moments
from symlogdens.estimators.moment_equations.shape import Shape, features
from symlogdens.moments.standardised import Standardised

# Such densities have narrow peaks, which need a finer grid.
_FINENESS = 8
_STEPS = 300
_MATCHED = 1e-11


def maximise_entropy(moments: Standardised) -> Shape | None:
    """Damped Newton steps on the dual problem, in each iterate's own polynomials. None if they fail."""
    from scipy.special import logsumexp  # slow to import, and few searches come this far

    grid = build_grid(*moments.ends, moments.is_even, moments.order, _FINENESS)
    shape, order, fold = _closed_tails(moments, grid), moments.order, 1 + grid.is_even
    for _ in range(_STEPS):
        recurrence = orthonormal_recurrence(grid.z, shape.mass, order)
        with moments.context:
            wanted = recurrence.expectations(moments.values[0])
        if not (gain := wanted @ wanted) > _MATCHED**2:
            break
        direction, logs = wanted @ recurrence.values(grid.z), shape.log_density + grid.log_weights
        logs -= logsumexp(logs)
        # So close to the solution, rounding hides the descent of a full step.
        lengths = (t for t in 0.5 ** np.arange(50) if logsumexp(logs + t * direction) < t * gain + 1e-14)
        if (length := next(lengths, None)) is None:
            break
        step = (wanted @ recurrence.monomials())[fold::fold]
        padded = np.pad(step, (0, shape.coefficients.size - step.size))
        shape = replace(shape, coefficients=shape.coefficients + length * padded)
    return shape if shape.is_valid and has_moments(shape, moments) else None


def _closed_tails(moments: Standardised, grid: Grid) -> Shape:
    """A law that is flat as far out as the moments reach, and then falls by a power above their order."""
    fold, open_ends = 1 + grid.is_even, np.isinf(grid.ends)
    power = moments.order + (2 - moments.order % 2 if open_ends.all() else open_ends.sum())
    coefficients = np.zeros(power // fold + grid.end_roots.size)
    if open_ends.any():
        even = moments.values[0, ::2].astype(float)
        reach = (
            np.sqrt(even[-1] / even[-2]) + moments.order % 2 * abs(float(moments.values[0, -1])) / even[-1]
        )
        coefficients[power // fold - 1] = -((reach if open_ends[1] else -reach) ** -float(power))
    roots = np.empty(0, complex)
    return Shape(grid, power // fold, roots, features(grid, power // fold, roots), coefficients)
