"""The default fit of one column."""

import math
from dataclasses import replace

import numpy as np

from symlogdens.candidates import Candidate
from symlogdens.data.column import ColumnSummary
from symlogdens.data.histogram import Bins
from symlogdens.density.density import Density
from symlogdens.estimators.likelihood.cells import Cells, make_cells
from symlogdens.estimators.likelihood.consensus import Outcome, search
from symlogdens.estimators.likelihood.ends import propose_ends
from symlogdens.estimators.likelihood.form import to_form
from symlogdens.estimators.likelihood.heaps import lattice_neighbours
from symlogdens.estimators.likelihood.rounding import spread_values
from symlogdens.estimators.likelihood.screening import check_column, find_atoms, find_wild, merge_near_ties
from symlogdens.exact import Declared
from symlogdens.limits import MAX_PARAMETERS, whole_number

_NOTED_DISTANCE = 0.01


def fit_likelihood(
    column: ColumnSummary,
    support: Declared = (None, None),
    max_parameters: int = 30,
    atoms: bool = True,
) -> Density:
    """Fit a density of the rational family by penalised likelihood, choosing its terms and its ends.

    An end of `support` is a number that bounds the data, an infinity (never closed), or None (closed only on
    strong evidence). With `atoms`, heavily repeated values become point masses.

    >>> values = np.random.default_rng(0).gamma(3, 2, size=5000)
    >>> d = fit_likelihood(ColumnSummary.from_values(values))
    >>> d.parameters, d.form.support
    (2, (0.0, inf))
    """
    most = whole_number(max_parameters, "max_parameters", 2, MAX_PARAMETERS)
    check_column(column)
    bins, unit = merge_near_ties(column.bins()), column.unit
    is_atom = find_atoms(bins, column.count) if atoms else np.zeros(len(bins.weight), dtype=bool)
    masses = tuple(zip(bins.lower[is_atom].tolist(), bins.weight[is_atom].tolist(), strict=True))
    notes = [
        f"{mass:.1%} of the rows equal {value:g}, which is fitted as a point mass." for value, mass in masses
    ]

    # On a lattice an atom hides the ordinary rows of its own interval; its neighbours stand in for them.
    weight = np.where(is_atom, lattice_neighbours(bins.lower, bins.weight, unit), bins.weight)
    bounds = list(support)
    for side in (0, 1):
        if is_atom[-side] and bounds[side] is None:
            bounds[side] = float(bins.lower[-side])
            weight[-side] /= 2
    bins, rows = _keep(bins, weight, column.effective_count)
    if (wild := find_wild(bins, rows)).any():
        furthest = max(bins.lower[wild].tolist(), key=abs)
        number = max(1, round(bins.weight[wild].sum() * rows))
        notes.append(
            f"{number} value(s) far beyond all others, such as {furthest:g}, "
            "were left out of the fit; check them."
        )
        bins, rows = _keep(bins, bins.weight * ~wild, rows)

    # A trial step may overflow; its objective is then not lower, and it is undone.
    with np.errstate(all="ignore"):
        cells = make_cells(spread_values(bins.lower, bins.upper, bins.weight, unit, rows))
        lower_ends = propose_ends(cells, 0, bounds[0], float(bins.lower[0]))
        upper_ends = propose_ends(cells, 1, bounds[1], float(bins.upper[-1]))
        outcome = search(cells, lower_ends, upper_ends, most)
        candidates = _describe(outcome)
    best = outcome.chosen

    lo, hi = (
        end.position if bound is None else float(bound)
        for end, bound in zip(best.mesh.ends, bounds, strict=True)
    )
    for name, end, infinity in zip(("lower", "upper"), best.mesh.ends, (-math.inf, math.inf), strict=True):
        if end.reason:
            notes.append(
                f"The {name} end is closed at {end.position:g}, because {end.reason}. "
                f"To keep it open, declare that end of the support as {infinity}."
            )
    density = Density(
        to_form(best.model, best.mesh, (lo, hi)),
        point_masses=masses,
        candidates=candidates,
        notes=tuple(notes),
        details={"parameters": best.parameters},
    )
    strained = outcome.mesh.weigh(best.log_kernel)[2] - outcome.mesh.least_misfit > 2 * len(cells.counts)
    if strained and (distance := _distance(density, cells)) > _NOTED_DISTANCE:
        remedy = "; a larger max_parameters may fit closer" if best.parameters > most - 3 else ""
        note = f"The formula's CDF is off by up to {distance:.3f}, more than chance explains{remedy}."
        return replace(density, notes=(*notes, note))
    return density


def _distance(density: Density, cells: Cells) -> float:
    """The largest gap between the continuous part's CDF and the cells'."""
    rows = np.cumsum(cells.counts / cells.exposure)
    return float(np.abs(density.law.mass(cells.edges[1:], 1) - rows / rows[-1]).max())


def _keep(bins: Bins, weight: np.ndarray, rows: float) -> tuple[Bins, float]:
    """The bins with new weights, without the empty ones, and the number of rows that they now hold."""
    kept, total = weight > 0, float(weight.sum())
    return Bins(bins.lower[kept], bins.upper[kept], weight[kept] / total), max(rows * total, 2.0)


def _describe(outcome: Outcome) -> tuple[Candidate, ...]:
    """Each rival, shortest first, with the log-likelihood that it gains on the data over the shortest."""
    rivals = sorted(outcome.rivals, key=lambda fit: (fit.parameters, fit.score))
    misfits = [outcome.mesh.weigh(fit.log_kernel)[2] for fit in rivals]
    return tuple(
        Candidate(
            {"parameters": fit.parameters, "terms": str(fit.problem.structure), "gain": misfits[0] - misfit},
            "penalised misfit (nats)",
            fit.score - outcome.chosen.score,
            chosen=fit is outcome.chosen,
        )
        for fit, misfit in zip(rivals, misfits, strict=True)
    )
