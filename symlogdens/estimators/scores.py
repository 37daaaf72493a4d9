"""The log-density paper's two measures of fit."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import sympy

from symlogdens.data.column import ColumnSummary
from symlogdens.data.summarize import summarize
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.compiling import numpy_function

_LEVELS = np.array([1e-12, 1e-6, 1e-3, 0.02, 0.1, 0.25, 0.4, 0.5])


def isd(density: Any, true_pdf: Any) -> float:
    """The integrated squared difference ∫(f − g)², equation (7) of the log-density paper.

    `true_pdf` is a function, a SymPy expression, or anything with a `pdf` method. A function or an
    expression is compared on the density's support; a law with a `support` method on its own too.

    >>> import symlogdens as sld
    >>> uniform = sld.plda(sld.Moments.from_raw(["1/2", "1/3"], support=(0, 1)), 0)
    >>> round(sld.isd(uniform, lambda x: 2 * x), 12)
    0.333333333333
    """
    if not isinstance(density, Density):
        from symlogdens.estimators.joint_scores import joint_isd

        return joint_isd(density, true_pdf)
    from scipy.integrate import quad

    truth = _as_function(true_pdf, density)
    if _has_unmatched_pole(density, truth):
        return math.inf
    ends = [*density.form.ends, *(true_pdf.support() if hasattr(true_pdf, "support") else ())]
    inner = [*density.law.quantile(_LEVELS, 1), *density.law.quantile(_LEVELS, -1), *density.form.breaks]
    centre, scale = density.median(), float(density.form.scale)
    points = np.unique((np.array([*ends, *inner], dtype=float) - centre) / scale)

    def squared(z: float) -> float:
        x = np.float64(centre + scale * z)
        difference = float(density.pdf(x)) - float(truth(x))
        # Rounding can land on a pole at an end, and a far tail can overflow in the user's function.
        lost = not math.isfinite(difference) and not points[2] < z < points[-3]
        return 0.0 if lost else (scale * difference) ** 2

    with np.errstate(all="ignore"):
        parts = [
            quad(squared, *p, epsabs=1e-17, epsrel=1e-8, limit=100, full_output=1) for p in pairwise(points)
        ]
    total = math.fsum(part[0] for part in parts) / scale
    if math.isnan(total):
        raise SymlogdensError("The true density is NaN inside the support; give one that is defined there.")
    # Extrapolation gives a negative part only where the integral diverges.
    return math.inf if min(part[0] for part in parts) < -1e-12 else total


def _has_unmatched_pole(density: Density, truth: Callable[[Any], Any]) -> bool:
    """Whether the density's square diverges at a point where the truth does not follow it."""
    poles = [ray for ray in density.law.table.rays if ray.outward < 0 and ray.decay <= 0.5 + 1e-12]
    near = [ray.anchor + ray.direction * max(1e-9 * ray.unit, math.ulp(ray.anchor)) for ray in poles]
    return any(not math.isclose(density.pdf(x), float(truth(np.float64(x))), rel_tol=1e-6) for x in near)


def _as_function(true_pdf: Any, density: Density) -> Callable[[Any], Any]:
    if isinstance(true_pdf, sympy.Expr) and len(true_pdf.free_symbols) <= 1:
        (symbol,) = true_pdf.free_symbols or {density.symbol}
        return numpy_function(symbol, true_pdf)
    function = getattr(true_pdf, "pdf", true_pdf)
    if isinstance(function, sympy.Basic) or not callable(function):
        raise SymlogdensError("Give the true density as a function, an expression in one symbol, or a law.")
    return function


def ssd(density: Any, data: Any) -> float:
    """The sum over the rows of (ECDF − CDF)², Remark 3 of the log-density paper.

    `data` is anything that `summarize` takes. For an array or a series the sum is exact; for other
    sources it is taken over the summary's bins.

    >>> import symlogdens as sld
    >>> uniform = sld.plda(sld.Moments.from_raw(["1/2", "1/3"], support=(0, 1)), 0)
    >>> round(sld.ssd(uniform, [0.25, 0.75]), 12)
    0.125
    """
    if not isinstance(density, Density):
        from symlogdens.estimators.joint_scores import joint_ssd

        return joint_ssd(density, data)
    column = column_of(data, density.name)
    if isinstance(data, list | tuple) or (hasattr(data, "__array__") and not hasattr(data, "dask")):
        values = np.asarray(data)
        if values.dtype.kind in "iuf" and values.size == len(values):
            values, repeats = np.unique(values[~np.isnan(values)].astype(float), return_counts=True)
            return float(repeats @ (repeats.cumsum() / repeats.sum() - density.cdf(values)) ** 2)
    return column_ssd(density, column)


def column_of(data: Any, name: str) -> ColumnSummary:
    """The only column of the data, or the one with this name."""
    several = name in getattr(data, "columns", ()) and len(data.columns) > 1
    summary = summarize(data, columns=[name] if several else None, order=0)
    return summary.column(0 if summary.dim == 1 else name)


def column_ssd(density: Density, column: ColumnSummary) -> float:
    """SSD from a summary: every row of a bin is given the difference at the bin's upper edge."""
    bins = column.bins()
    return float(column.count * (bins.weight @ (bins.weight.cumsum() - density.cdf(bins.upper)) ** 2))
