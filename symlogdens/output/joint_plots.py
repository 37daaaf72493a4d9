"""Draw a joint density: contours with marginals, a surface, pairs, or Monsalve's check of the CDF."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from scipy.ndimage import gaussian_filter

from symlogdens.data.summarize import summarize
from symlogdens.data.summary import Summary
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array
from symlogdens.output.plots import AS_TEXT, DATA, INK, histogram, view_range

# The contours enclose these probabilities.
_ENCLOSED = np.array([0.99, 0.95, 0.8, 0.6, 0.4, 0.2])
_SHOWN_ROWS = 4000
_DRAWS = 200_000


def plot_joint(joint: Any, data: Any = None, ax: Any = None, kind: str | None = None) -> Any:
    """Draw on `ax`, or on a new figure, and return the main axes. Pairs fill a figure or subfigure."""
    dim = len(joint.names)
    kinds = {"pairs": _pairs, "fitness": _fitness} | (
        {"contour": _contour, "surface": _surface} if dim == 2 else {}
    )
    kind = kind or ("contour" if dim == 2 else "pairs")
    if kind not in kinds:
        raise SymlogdensError(f"The kind of plot is {kind!r}; for {dim} columns choose {', '.join(kinds)}.")
    summary = None
    if data is not None:
        named = set(joint.names) <= set(getattr(data, "columns", ()))
        summary = summarize(data, columns=list(joint.names) if named else "all", order=0)
        if summary.dim != dim:
            raise SymlogdensError(f"The data has {summary.dim} columns; give the density's {joint.names}.")
    return kinds[kind](joint, summary, ax)


def _new_axes(size: tuple[float, float], **options: Any) -> Any:
    return plt.figure(figsize=size, layout="constrained").add_subplot(**options)


def _ranges(draws: Array) -> list[tuple[float, float]]:
    ranges = [view_range(lambda p, column=column: np.quantile(column, p)) for column in draws.T]
    return [(start - 0.06 * (stop - start), stop + 0.06 * (stop - start)) for start, stop in ranges]


def _grid(joint: Any, size: int) -> tuple[Array, Array, Array]:
    first, second = (np.linspace(*ends, size) for ends in _ranges(joint.rvs(20_000, random_state=0)))
    return first, second, joint.pdf(np.stack(np.meshgrid(first, second), axis=-1))


def _draw_contours(ax: Any, first: Array, second: Array, heights: Array, width: float) -> None:
    descending = np.sort(heights[np.isfinite(heights)])[::-1]
    levels = descending[np.searchsorted(descending.cumsum(), _ENCLOSED * descending.sum())]
    ax.contour(first, second, heights, np.unique(levels), colors=INK, linewidths=width)
    ax.set(xlim=first[[0, -1]], ylim=second[[0, -1]])


def _draw_rows(ax: Any, summary: Summary | None, columns: list[int], size: float) -> None:
    if summary is not None:
        rows = summary.rows
        if len(rows) > _SHOWN_ROWS:
            rows = np.random.default_rng(0).choice(rows, _SHOWN_ROWS, replace=False, p=summary.row_weights)
        ax.scatter(
            *rows.T[columns],
            s=size * (3 if len(rows) < 300 else 1),
            color="#7d8591",
            alpha=0.55,
            linewidths=0,
        )


def _label(ax: Any, names: Any) -> None:
    ax.set_xlabel(names[0], **AS_TEXT)
    ax.set_ylabel(names[1], **AS_TEXT)


def _contour(joint: Any, summary: Summary | None, ax: Any) -> Any:
    ax = ax or _new_axes((6, 5.6))
    *axes, heights = _grid(joint, 220)
    _draw_rows(ax, summary, [0, 1], 7)
    _draw_contours(ax, axes[0], axes[1], heights, 1.1)
    _label(ax, joint.names)
    sides = ax.inset_axes([0, 1.02, 1, 0.2], sharex=ax), ax.inset_axes([1.02, 0, 0.2, 1], sharey=ax)
    for index, (side, x) in enumerate(zip(sides, axes, strict=True)):
        if summary is not None:
            bars = histogram(summary.column(index), x[0], x[-1])
            side.stairs(*bars, fill=True, color=DATA, orientation=("vertical", "horizontal")[index])
        side.plot(*(x, joint.marginal(index).pdf(x))[:: 1 - 2 * index], color=INK)
        side.set_axis_off()
    return ax


def _surface(joint: Any, summary: Summary | None, ax: Any) -> Any:
    if ax is not None and ax.name != "3d":
        raise SymlogdensError('A surface needs axes made with projection="3d"; give such axes, or none.')
    ax = ax or _new_axes((6.4, 5), projection="3d")
    first, second, heights = _grid(joint, 70)
    ax.plot_surface(*np.meshgrid(first, second), heights, cmap="Blues", rcount=70, ccount=70, ec=INK, lw=0.1)
    ax.ticklabel_format(axis="z", scilimits=(-1, 2))
    _label(ax, joint.names)
    return ax


def _pairs(joint: Any, summary: Summary | None, ax: Any) -> Any:
    """The curves are smoothed counts of draws from the density, which need no integral over other columns."""
    dim = len(joint.names)
    if ax is None:
        side = min(2.0 * dim, 16)
        grid = plt.figure(figsize=(side, side), layout="constrained").subplots(dim, dim, sharex="col")
    else:
        grid = ax.get_subplotspec().subgridspec(dim, dim).subplots(sharex="col")
        ax.remove()
    draws = joint.rvs(_DRAWS, random_state=0)
    edges = [np.linspace(*ends, 61) for ends in _ranges(draws)]
    middles = [(cuts[1:] + cuts[:-1]) / 2 for cuts in edges]
    for (row, column), cell in np.ndenumerate(grid):
        if column > row:
            cell.set_visible(False)
        elif column == row:
            if summary is not None:
                cell.stairs(*histogram(summary.column(row), *edges[row][[0, -1]]), fill=True, color=DATA)
            counts = np.histogram(draws[:, row], edges[row])[0]
            cell.plot(middles[row], counts / (_DRAWS * np.diff(edges[row])), color=INK)
            cell.set_yticks([])
        else:
            counts = np.histogram2d(draws[:, row], draws[:, column], [edges[row], edges[column]])[0]
            _draw_rows(cell, summary, [column, row], 4)
            _draw_contours(cell, middles[column], middles[row], gaussian_filter(counts, 0.9), 0.7)
        _label(cell, (joint.names[column], joint.names[row]))
        cell.label_outer()
    return grid[-1, 0]


def _fitness(joint: Any, summary: Summary | None, ax: Any) -> Any:
    from symlogdens.estimators.fitness import cdf_pairs, fitness

    if summary is None:
        raise SymlogdensError("The fitness plot compares the density with data; give the data.")
    ax = ax or _new_axes((4.6, 4.6))
    sample, estimated = cdf_pairs(joint, summary)
    ax.axline((0, 0), slope=1, color=DATA, zorder=0)
    ax.scatter(sample, estimated, s=8, color=INK, linewidths=0)
    ax.set(xlabel="sample CDF", ylabel="estimated CDF", title=f"q = {fitness(joint, summary):.2f}")
    return ax
