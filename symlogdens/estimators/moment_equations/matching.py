"""Move a trial density, within the family, until it has the given moments.

The moment equations spend about a third of the moments on starting their recurrence. Newton's method
spends all of them on parameters. With the roots of D fixed, the log-density is linear in its coefficients,
so these are projected out and only the roots take damped steps (variable projection).
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.moment_equations.basis import orthonormal_recurrence
from symlogdens.estimators.moment_equations.grid import Grid
from symlogdens.estimators.moment_equations.shape import Shape, features
from symlogdens.forms.form import Array
from symlogdens.moments.standardised import Standardised, scatter

_RANK = 1e-14
# How far, relatively, a density may miss the first four moments and the later ones.
_LOW_MISS, _HIGH_MISS = 1e-7, 1e-3


@dataclass(frozen=True, eq=False)
class Goal:
    """Orthonormal polynomials on a grid, (conditions, points), and their true expectations.

    A polynomial whose expectation the rounding of the moments leaves in doubt is weighted down, so that
    a misfit of `floor` is as good as none. `nodes`, the Gauss points, show the detail that they resolve.
    """

    values: Array
    wanted: Array
    floor: float
    nodes: Array
    is_noisy: bool

    def residual(self, shape: Shape) -> Array:
        return self.values @ shape.mass - self.wanted

    def misfit(self, shape: Shape) -> float:
        """The norm of the residual, plus what floats and the grid lose of it; infinite if invalid."""
        if not shape.is_valid:
            return np.inf
        lost = 2e-17 * abs(shape.coefficients) @ (abs(shape.features) @ shape.mass)
        lost += _beyond_grid(self.values, shape).max()
        size = float(np.linalg.norm(self.residual(shape)) + lost)
        return size if size < np.inf else np.inf

    def response(self, shape: Shape, changes: Array) -> Array:
        """The derivative of the residual along changes (n, points) of the log-density: (conditions, n)."""
        return (self.values * shape.mass) @ (changes - (changes @ shape.mass)[:, None]).T


class Fit(NamedTuple):
    shape: Shape
    misfit: float


def _beyond_grid(functions: Array, shape: Shape) -> Array:
    """Roughly the part of each expectation that a slowly falling tail carries past the last points."""
    return 10 * abs(functions[:, [0, -1]]) @ shape.mass[[0, -1]]


def build_goal(moments: Standardised, reference: Shape, grid: Grid) -> Goal:
    """The goal on `grid`, in the polynomials that are orthonormal for `reference`."""
    # A power tail would spend the polynomials far beyond the highest moment's source, and hide misfit.
    top = moments.order - moments.order % 2
    reach = 4 * max(2.5, float(moments.values[0, top] / moments.values[0, top - 2]) ** 0.5)
    mass = reference.mass * np.exp(-((reference.grid.z / reach) ** 4))
    recurrence = orthonormal_recurrence(reference.grid.z, mass / mass.sum(), moments.order)
    with moments.context:
        wanted = np.array([recurrence.expectations(row) for row in moments.values])
    noise = np.maximum(np.maximum.accumulate(abs(wanted[1:] - wanted[0]).max(axis=0)), 1e-13)
    rows = slice(1, None, 2) if grid.is_even else slice(None)
    # The first four moments are matched as they were typed.
    noise[:4] = floor = min(noise[:4].max(), 1e-9)
    trust = (floor / noise)[rows]
    values = trust[:, None] * recurrence.values(grid.z)[rows]
    return Goal(values, trust * wanted[0, rows], 3 * floor, recurrence.nodes(), bool(noise[-1] > 1e-9))


def has_moments(shape: Shape, moments: Standardised) -> bool:
    """A check that owes nothing to the choice of polynomials, which can hide misfit when it is a poor one."""
    powers = shape.grid.z ** np.arange(moments.order + 1)[:, None]
    missed = abs(powers @ shape.mass - moments.values[0].astype(float)) + _beyond_grid(powers, shape)
    missed += 1e-3 * abs(powers @ (shape.mass * (-1) ** np.arange(shape.mass.size)))
    allowed = np.where(np.arange(missed.size) <= 4, _LOW_MISS, _HIGH_MISS) * (abs(powers) @ shape.mass)
    return bool((missed <= allowed + 30 * scatter(moments.values).astype(float)).all())


def _least_squares(matrix: Array, target: Array) -> Array:
    norms = np.linalg.norm(matrix, axis=0) + 1e-300
    if not (np.isfinite(norms).all() and np.isfinite(target).all()):
        return np.full(norms.size, np.nan)
    return np.linalg.lstsq(matrix / norms, target, rcond=_RANK)[0] / norms


def settle(goal: Goal, shape: Shape, steps: int, halvings: int = 1) -> Fit:
    """Gauss-Newton steps in the coefficients alone."""
    fit = Fit(shape, goal.misfit(shape))
    for _ in range(steps if np.isfinite(fit.misfit) else 0):
        shape, before = fit
        step = _least_squares(goal.response(shape, shape.features), -goal.residual(shape))
        for length in 0.5 ** np.arange(halvings):
            trial = replace(shape, coefficients=shape.coefficients + length * step)
            if (misfit := goal.misfit(trial)) < before:
                fit = Fit(trial, misfit)
                break
        if fit.misfit > (0.9 if length == 1 else 0.999) * before:
            break
    return fit


def insist_on_low_moments(goal: Goal, fit: Fit) -> Shape:
    """Where a misfit remains, move it out of the first four moments, which users check."""
    if fit.misfit < 1e-9:
        return fit.shape
    weights = np.ones(goal.wanted.size)
    weights[: 2 if fit.shape.grid.is_even else 4] = 1e5
    stressed = replace(goal, values=weights[:, None] * goal.values, wanted=weights * goal.wanted)
    return refine(stressed, settle(stressed, fit.shape, steps=12, halvings=8), steps=3).shape


def rebuild(goal: Goal, shape: Shape, degree: int, roots: Array) -> Fit:
    """The best density with other roots, by linearising about `shape`."""
    if not shape.grid.resolves(roots).all():
        return Fit(shape, np.inf)
    terms = features(shape.grid, degree, roots)
    response = goal.response(shape, np.vstack([terms, shape.log_density]))
    coefficients = _least_squares(response[:, :-1], response[:, -1] - goal.residual(shape))
    return settle(goal, Shape(shape.grid, degree, roots, terms, coefficients), steps=3)


def root_directions(shape: Shape) -> tuple[Array, Array]:
    """How the log-density and log D change as the roots move in their real, then imaginary, parts."""
    roots, paired = shape.roots, shape.roots.imag > 0
    own = shape.coefficients[shape.degree + shape.grid.end_roots.size :]
    residues = own[: roots.size] + 0j
    residues[paired] -= 1j * own[roots.size :]
    inverse = 1 / (roots[:, None] - shape.grid.w)
    density, denominator = residues[:, None] * inverse, (1 + paired)[:, None] * inverse
    density, denominator = (np.vstack([c.real, -c.imag[paired]]) for c in (density, denominator))
    return density, denominator


def _move_roots(roots: Array, step: Array) -> Array:
    """The roots of D·(1 − Σ step / (w − root)). Stepping in D lets real roots meet and become a pair."""
    paired = np.flatnonzero(roots.imag > 0)
    extra = roots.size + np.arange(paired.size)
    matrix = np.diag(np.append(roots.real, roots.real[paired]))
    matrix[paired, extra], matrix[extra, paired] = -roots.imag[paired], roots.imag[paired]
    matrix[:, : roots.size] += step[:, None] * (1 + (roots.imag > 0))
    moved = np.linalg.eigvals(matrix) + 0j
    return moved[moved.imag >= 0]


def remove_span(columns: Array, others: Array) -> Array:
    """The part of the `others` that no combination of the `columns` explains."""
    left, sizes, _ = np.linalg.svd(columns / (np.linalg.norm(columns, axis=0) + 1e-300), full_matrices=False)
    left = left[:, sizes > _RANK]
    return others - left @ (left.T @ others)


def refine(goal: Goal, fit: Fit, steps: int) -> Fit:
    """Levenberg-Marquardt steps in the roots, until the misfit stops falling."""
    radius, slow = 0.3, 0
    for _ in range(steps if fit.shape.roots.size else 0):
        shape, before = fit
        if before < goal.floor or slow >= 3:
            break
        density, denominator = root_directions(shape)
        # A step is as long as the change that it makes in log D, wherever the density matters.
        weights = shape.mass**0.25 / (shape.mass**0.25).sum()
        level = denominator @ weights
        reach = abs(shape.roots - np.clip(shape.roots.real, shape.grid.w.min(), shape.grid.w.max()))
        reach = np.maximum(reach, 1 / np.sqrt((denominator[: reach.size] ** 2) @ weights) / 3)
        reach = np.append(reach, reach[shape.roots.imag > 0])
        both = np.column_stack([goal.response(shape, density) * reach, goal.residual(shape)])
        if not np.isfinite(both).all():
            break
        both = remove_span(goal.response(shape, shape.features), both)
        left, sizes, right = np.linalg.svd(both[:, :-1], full_matrices=False)
        dampings = sizes[0] * np.logspace(-14, 3, 52)[:, None] + 1e-150
        options = -(left.T @ both[:, -1]) * sizes / (sizes**2 + dampings**2)
        lengths = np.linalg.norm(options, axis=1)
        for _ in range(5):
            choice = np.argmax(lengths <= max(radius, lengths[-1]))
            step = reach * (options[choice] @ right)
            trial = rebuild(
                goal, shape, shape.degree, _move_roots(shape.roots, step / max(1 - step @ level, 0.2))
            )
            if trial.misfit < before:
                fit, radius = trial, min(2 * radius, 2)
                break
            radius = lengths[choice] / 3
        else:
            break
        slow = slow + 1 if fit.misfit > 0.95 * before else 0
    return fit
