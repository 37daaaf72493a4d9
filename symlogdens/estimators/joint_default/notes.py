"""What the user should know about a default joint fit."""

from collections.abc import Iterator, Sequence

import numpy as np

from symlogdens.data.summary import Summary
from symlogdens.estimators.joint_default.ends import Ends
from symlogdens.estimators.joint_default.model import Model
from symlogdens.estimators.likelihood.screening import find_atoms
from symlogdens.joint.location_scale import LocationScaleMap


def write_notes(
    summary: Summary, ends: Sequence[Ends], model: Model, wild: np.ndarray, replicates: float
) -> Iterator[str]:
    """Notes on sampling, rows left out, repeated values and ends. `wild` marks values, shape (dim, n)."""
    if not summary.rows_complete:
        yield f"The dependence was fitted on a sample of {len(summary.rows):,} of the {summary.count:,} rows."
    if replicates > 1:
        yield f"Values repeat in groups, so {replicates:.1f} rows counted as one in choosing the formula."
    component = model.components[0]
    transport = component.map
    assert isinstance(transport, LocationScaleMap)
    for index, name in enumerate(summary.columns):
        column, k = summary.column(index), transport.carrier(index)
        bins = column.bins()
        atoms = find_atoms(bins, column.count)
        for value, share in zip(bins.lower[atoms], bins.weight[atoms], strict=True):
            yield (
                f"{share:.1%} of the rows have the value {value:.10g} in {name!r}. A joint density has no "
                "point masses, so they are smoothed; to keep them exact, fit the two groups apart."
            )
        if transport.steps[k] is None:
            yield from (f"Column {name!r}: {note}" for note in component.factors[k].notes)
            continue
        if count := int(wild[index].sum()):
            yield f"{count} row(s) whose {name!r} is far beyond all others were left out; check them."
        warp = transport.warps[k]
        if (warp.lower, warp.upper) == ends[index].one_sign:
            yield (
                f"Column {name!r} has one sign and is fitted in logarithms, so the density ends at 0. "
                "To keep that end open, declare it as infinite in the support."
            )
        for bound in {column.minimum, column.maximum} & {warp.lower, warp.upper}:
            yield (
                f"Some rows have {name!r} exactly on its bound {bound:.10g}, where the formula is 0. "
                "They were fitted as lying just inside it."
            )
