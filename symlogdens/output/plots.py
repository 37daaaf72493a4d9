"""Draw a density of one variable."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np

from symlogdens.data.column import ColumnSummary
from symlogdens.density.density import Density
from symlogdens.estimators.scores import column_of
from symlogdens.forms.form import Array

INK, DATA = "C0", "#c9ced6"
# A column's name is never read as mathematics or as TeX.
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def view_range(quantile: Any) -> tuple[float, float]:
    """From the 0.1% to the 99.9% point, or less where a heavy tail would flatten the bulk."""
    lowest, low, high, highest = quantile(np.array([0.001, 0.1, 0.9, 0.999]))
    return float(max(lowest, low - 2.5 * (high - low))), float(min(highest, high + 2.5 * (high - low)))


def histogram(column: ColumnSummary, start: float, stop: float, atoms: Any = ()) -> tuple[Array, Array]:
    """The heights and edges of bars. Each spans whole rounding steps, so that rounding draws no stripes."""
    bins = column.bins()
    width = (stop - start) / np.clip(3 * column.effective_count ** (1 / 3), 8, 120)
    first = column.minimum - column.unit / 2
    if column.unit:
        width = column.unit * max(round(width / column.unit), 1)
    first += width * np.floor(max(start - first, 0) / width)
    edges = first + width * np.arange(np.ceil((min(stop, column.maximum) - first) / width) + 1)
    weight = np.where(np.isin(bins.lower, list(atoms)) & (bins.lower == bins.upper), 0, bins.weight)
    with np.errstate(all="ignore"):
        inside = (edges[:, None] - bins.lower) / (bins.upper - bins.lower)
    return np.diff(np.nan_to_num(inside).clip(0, 1) @ weight) / width, edges


def plot_density(density: Density, data: Any = None, ax: Any = None, **style: Any) -> Any:
    """The curve, over the histogram of `data` if given. Atoms are labelled arrows."""
    ax = ax or plt.subplots(figsize=(6.4, 4), layout="constrained")[1]
    law = density.law
    start, stop = view_range(lambda p: law.quantile(p, 1))
    margin = 0.04 * (stop - start)
    start, stop = min([start, *density.atoms]) - margin, max([stop, *density.atoms]) + margin
    top = 0.0
    if data is not None:
        heights, edges = histogram(column_of(data, density.name), start, stop, density.atoms)
        ax.stairs(heights, edges, fill=True, color=DATA)
        top = heights.max(initial=0)
    x = np.union1d(np.linspace(start, stop, 600), law.quantile(np.linspace(0, 1, 401), 1).clip(start, stop))
    heights = density.pdf(x)
    ax.plot(x, heights, **style)
    # A pole at an end is cut off, so that the rest stays visible.
    away = (x > law.lower + margin / 4) & (x < law.upper - margin / 4)
    top = 1.1 * max(top, heights[away & np.isfinite(heights)].max(initial=0))
    for value, mass in density.point_masses:
        label, arrow = f"P = {mass:.3g}", {"arrowstyle": "<-", "color": INK}
        ax.annotate(label, (value, 0), (value, 0.92 * top), ha="center", color=INK, arrowprops=arrow)
    ax.set_ylim(0, max(top, ax.get_ylim()[1] if len(ax.lines) > 1 else 0))
    ax.set_xlabel(density.name, **AS_TEXT)
    ax.set_ylabel("density")
    return ax
