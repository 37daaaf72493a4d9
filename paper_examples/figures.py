"""The two kinds of figure that the log-density paper draws for each bivariate example."""

import matplotlib.pyplot as plt
import numpy as np

from paper_examples.kernel import KernelEstimate

BLUE = "#1f5fa8"


def whitened(data):
    """The rows, centred and multiplied by the inverse symmetric root of their covariance."""
    rows = np.asarray(data, dtype=float)
    values, vectors = np.linalg.eigh(np.cov(rows.T, ddof=0))
    return (rows - rows.mean(axis=0)) @ (vectors / np.sqrt(values)) @ vectors.T


def grid_over(data, size=90):
    """Two axes that cover all but the most extreme rows."""
    lower, upper = np.quantile(np.asarray(data), [0.001, 0.995], axis=0)
    return np.linspace(lower - 0.1 * (upper - lower), upper + 0.1 * (upper - lower), size).T


def _draw_ssd(ax, candidates, degree, used):
    points = sorted((c.settings[degree], c.score) for c in candidates if c.score is not None)
    ax.semilogy(*zip(*points, strict=True), "o-", color=BLUE)
    ax.axvline(used, color="gray", linestyle=":")
    ax.set(xlabel={"nu": "ν"}.get(degree, degree) + " (dotted: the paper's choice)", ylabel="SSD")


def stages(data, fitted, marginal_search, degree_search, nu, p):
    """The data, the SSD of each degree, and the marginal densities of the whitened columns."""
    rows, white = np.asarray(data), whitened(data)
    figure, axes = plt.subplot_mosaic(
        "abc;def;.g.", figsize=(12, 10), layout="constrained", per_subplot_kw={"d": {"projection": "3d"}}
    )
    shown = np.random.default_rng(0).permutation(rows)[:5000]
    axes["a"].scatter(*shown.T, s=5, color=BLUE, linewidths=0)
    counts, first, second = np.histogram2d(*rows.T, bins=14 if len(rows) > 200 else 8)
    corners = np.meshgrid(first[:-1], second[:-1], indexing="ij")
    sides = first[1] - first[0], second[1] - second[0]
    axes["d"].bar3d(*(c.ravel() for c in corners), 0, *sides, counts.ravel(), color="#9dbbdd")
    for key, title in (("a", "data"), ("d", "histogram")):
        axes[key].set(xlabel="w", ylabel="z", title=title)
    for k, (left, right) in enumerate(("bc", "ef")):
        _draw_ssd(axes[left], marginal_search.factors[k].candidates, "nu", nu[k])
        fitted.factors[k].plot(white[:, k], ax=axes[right])
        axes[right].set(xlabel="xy"[k], title=f"whitened marginal, ν = {nu[k]}")
    _draw_ssd(axes["g"], degree_search.candidates, "p", p)
    return figure


def estimates(data, densities):
    """Surfaces of the kernel estimate and of each of the named densities, on one vertical scale."""
    first, second = grid_over(data, 60)
    mesh = np.meshgrid(first, second)
    surfaces = {"kernel estimate": KernelEstimate(data).on_grid(first, second)}
    surfaces |= {title: pdf(np.stack(mesh, axis=-1)) for title, pdf in densities.items()}
    top = max(heights.max() for heights in surfaces.values())
    figure = plt.figure(figsize=(11, 9), layout="constrained")
    for place, (title, heights) in enumerate(surfaces.items(), start=1):
        ax = figure.add_subplot(2, (len(surfaces) + 1) // 2, place, projection="3d")
        ax.plot_surface(
            *mesh, heights / top, cmap="Blues", vmin=0, vmax=1, ec=BLUE, lw=0.1, rcount=60, ccount=60
        )
        ax.set(xlabel="w", ylabel="z", title=title, zlim=(0, 1), zticks=[])
        ax.locator_params(nbins=4)
    return figure
