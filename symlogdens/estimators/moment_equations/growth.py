"""Give a trial density one more root, pair of roots or degree."""

import numpy as np

from symlogdens.estimators.moment_equations.grid import Grid
from symlogdens.estimators.moment_equations.matching import (
    Fit,
    Goal,
    rebuild,
    remove_span,
    root_directions,
    settle,
)
from symlogdens.estimators.moment_equations.shape import Shape, features, logarithms
from symlogdens.forms.form import Array


def _new_roots(grid: Grid, nodes: Array) -> tuple[Array, Array]:
    """Where a further root may start, and its kind: a pair of some width, or a real root past an end."""
    middles, gaps = (nodes[1:] + nodes[:-1]) / 2, np.diff(nodes)
    groups = [np.append(middles + 1j * width * gaps, 1j * width) for width in (0.4, 1.3, 4, 10)] + [
        np.array([end * (1 + gap) for end in grid.ends if np.isfinite(end) for gap in gaps])
        for gaps in ((0.003, 0.03), (0.2, 1, 4))
    ]
    roots, kinds = np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))
    usable = np.full(roots.size, True)
    if grid.is_even:
        roots = np.where(abs(roots.real) < 1e-6, 1j * roots.imag, roots)
        roots, usable = roots**2, roots.real >= 0
    usable &= grid.resolves(roots)
    return roots[usable], (2 * kinds + (roots.imag > 0))[usable]


def extend(goal: Goal, fit: Fit, most: int) -> list[Fit]:
    """Densities with one more root, pair or degree that promise most, of at most `most` parameters."""
    shape, grid = fit.shape, fit.shape.grid
    roots, kinds = _new_roots(grid, goal.nodes)
    paired = roots.imag > 0
    own = goal.response(shape, np.vstack([shape.features, root_directions(shape)[0]]))
    added = np.column_stack([goal.response(shape, logarithms(grid.w, roots)), goal.residual(shape)])
    if not (np.isfinite(own).all() and np.isfinite(added).all()):
        return []
    added = remove_span(own, added).T
    first = added[: roots.size] / np.linalg.norm(added[: roots.size], axis=1, keepdims=True)
    second = added[roots.size : -1] - first[paired] * (added[roots.size : -1] * first[paired]).sum(
        1, keepdims=True
    )
    gains = (first @ added[-1]) ** 2
    gains[paired] += (second @ added[-1]) ** 2 / (second**2).sum(axis=1)
    options = []
    for kind in np.unique(kinds):
        root = roots[kinds == kind][np.argmax(gains[kinds == kind])]
        if shape.parameters + (4 if root.imag else 2) <= most:
            options.append((shape.degree, np.append(shape.roots, root)))
    raised = shape.degree + 1 + (not grid.is_even and not grid.end_roots.size)
    if shape.parameters + raised - shape.degree <= most:
        options.append((raised, shape.roots))
    fits = []
    for degree, extended in options:
        trial = rebuild(goal, shape, degree, extended)
        if not trial.misfit < fit.misfit and degree == shape.degree:
            trial = settle(goal, _with_idle_root(shape, extended), steps=4, halvings=6)
        fits.append(trial)
    return sorted((trial for trial in fits if trial.misfit < fit.misfit), key=lambda trial: trial.misfit)


def _with_idle_root(shape: Shape, roots: Array) -> Shape:
    """The same density, with the last of `roots` added at exponent 0."""
    coefficients = np.insert(shape.coefficients, shape.degree + shape.grid.end_roots.size + roots.size - 1, 0)
    coefficients = np.append(coefficients, [0.0] * int(roots[-1].imag > 0))
    return Shape(shape.grid, shape.degree, roots, features(shape.grid, shape.degree, roots), coefficients)


def fill_polynomial(goal: Goal, shape: Shape) -> Fit:
    """Raise the degree to one coefficient a condition. On a finite support this nearly always matches."""
    added = max(goal.wanted.size - shape.coefficients.size, 0)
    terms = features(shape.grid, shape.degree + added, shape.roots)
    coefficients = np.insert(shape.coefficients, shape.degree, np.zeros(added))
    return settle(
        goal, Shape(shape.grid, shape.degree + added, shape.roots, terms, coefficients), 30, halvings=8
    )
