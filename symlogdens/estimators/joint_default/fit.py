"""The default fit of several columns."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from symlogdens.data.summary import Summary
from symlogdens.estimators.joint_default.ends import cut_off, read_ends
from symlogdens.estimators.joint_default.notes import write_notes
from symlogdens.estimators.joint_default.refusals import check_columns, check_dependence
from symlogdens.estimators.joint_default.rows import (
    Rows,
    count_replicates,
    draw_rows,
    find_wild_rows,
    spread_ties,
)
from symlogdens.estimators.joint_default.search import search
from symlogdens.estimators.joint_default.single import fit_column
from symlogdens.exact import Declared
from symlogdens.joint.density import JointDensity
from symlogdens.limits import MAX_PARAMETERS, whole_number


def fit_joint_default(
    summary: Summary, supports: Sequence[Declared], max_parameters: int = 30
) -> JointDensity:
    """Fit a mixture of warped location-scale components, most often a short one, by penalised likelihood.

    `supports` holds a pair of ends for each column, as for one column. The model has at most `max_parameters`
    fitted numbers a column.

    >>> import symlogdens as sld
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 2000))
    >>> j = fit_joint_default(sld.summarize(np.c_[x, x**2 + noise / 2]), [(None, None)] * 2)
    >>> len(j.components), round(j.conditional({0: 1.0}).mean(), 1)
    (1, 1.0)
    """
    most = whole_number(max_parameters, "max_parameters", 2, MAX_PARAMETERS)
    check_columns(summary)
    rng = np.random.default_rng(0)
    ends = [read_ends(summary.column(k), support, summary.dim) for k, support in enumerate(supports)]

    # A third of each column's parameters is kept back for the dependence.
    own_density = cache(lambda k: fit_column(summary.column(k), supports[k], most - most // 3))
    with np.errstate(all="ignore"):
        replicates = count_replicates(summary)
        rows = draw_rows(summary, replicates, rng)
        wild = find_wild_rows(summary, rows)
        rows = rows.take(np.flatnonzero(~wild.any(axis=0)))
        check_dependence(rows.values, summary)
        spread = [
            spread_ties(rows.values[k], summary.column(k), pair.declared, rng) for k, pair in enumerate(ends)
        ]
        best, candidates = search(Rows(np.array(spread), rows.weights), ends, own_density, most, rng)
    density = JointDensity(
        tuple(cut_off(component, ends) for component in best.components),
        summary.columns,
        candidates=candidates,
        notes=tuple(write_notes(summary, ends, best, wild, replicates)),
        details={"parameters": best.merit.parameters},
    )
    density.logpdf(summary.rows[0])  # Builds the normalisers now, so that the first evaluation is fast.
    return density
