"""How the ends of a column are kept: by a logarithm in its warp, or by cutting the density off."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.exact import Declared
from symlogdens.joint.component import Component
from symlogdens.joint.location_scale import LocationScaleMap
from symlogdens.joint.parts import LINE, Interval


class Ends(NamedTuple):
    """A column's `declared` bounds, those that its warp must keep, and those of a logarithm, if allowed."""

    declared: Interval = LINE
    warped: Interval = LINE
    one_sign: Interval | None = None


def read_ends(column: ColumnSummary, support: Declared, dim: int) -> Ends:
    """Decide how to keep the ends of one of `dim` columns.

    A logarithm makes the density vanish at its bound, which is wrong if rows lie there. With two columns such
    a bound is left to `cut_off`; with more, the mass that is cut off could only be found by simulation. A
    column of one sign may be closed at zero unless that end is declared.
    """
    lower = -np.inf if support[0] is None else float(support[0])
    upper = np.inf if support[1] is None else float(support[1])
    warped = (
        -np.inf if dim == 2 and column.minimum == lower else lower,
        np.inf if dim == 2 and column.maximum == upper else upper,
    )
    one_sign = None
    if support[0] is None and upper == np.inf and column.minimum > column.unit / 2:
        one_sign = (0.0, np.inf)
    if support[1] is None and lower == -np.inf and column.maximum < -column.unit / 2:
        one_sign = (-np.inf, 0.0)
    return Ends((lower, upper), warped, one_sign)


def cut_off(component: Component, ends: list[Ends]) -> Component:
    """Cut the component to the declared bounds, if a warp lets mass past one. It is then normalised anew."""
    transport = component.map
    assert isinstance(transport, LocationScaleMap)
    stepped = (ends[column] for column, step in zip(transport.order, transport.steps, strict=True) if step)
    if all(pair.warped == pair.declared for pair in stepped):
        return component
    return replace(component, bounds=tuple(pair.declared for pair in ends))
