"""`fit`: summarise any source, check what was declared, and hand over to the chosen method."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from symlogdens.data.powers import MAX_POWER_SUMS, choose_order
from symlogdens.data.summarize import summarize
from symlogdens.data.summary import Summary
from symlogdens.errors import SymlogdensError
from symlogdens.exact import Declared, to_support
from symlogdens.limits import MAX_DEGREE, MAX_PARAMETERS, MAX_SUMMARY_ORDER, whole_number

_OPTIONS = {
    "likelihood": ("max_parameters",),
    "moments": ("nu", "delta", "p", "roots", "boundary", "margin"),
    "gram-schmidt": ("maps",),
}
_DEFAULT_PARAMETERS = 30


def fit(
    data: Any,
    support: Any = None,
    max_parameters: int = _DEFAULT_PARAMETERS,
    *,
    method: str = "likelihood",
    nu: Any = None,
    delta: Any = None,
    p: int | None = None,
    roots: Any = None,
    boundary: str | None = None,
    margin: float | None = None,
    maps: Any = None,
    **reading: Any,
) -> Any:
    """Fit a closed-form density: a `Density` to one column, a `JointDensity` to several.

    `data` is a `Summary` or any source of `summarize`, whose options (`columns`, `weights`, `counts`,
    `nan_policy`, ...) are passed on. `support` is a pair (lower, upper), where None leaves an end to the
    data and an infinite end stays open; for several columns it is a list of pairs or a dict by name.

    - ``method="likelihood"``, the default, fits at most `max_parameters` numbers to each variable.
    - ``method="moments"`` is the log-density paper's estimator. Omitted degrees `nu`, `delta` and `p` are
      chosen by SSD; `roots` and `boundary` are as in `dlda`; `margin` widens the sample's range.
    - ``method="gram-schmidt"`` is Monsalve's; `maps` replaces his linear map by your own.

    >>> import numpy as np
    >>> import symlogdens as sld
    >>> d = sld.fit(np.random.default_rng(0).normal(10, 2, size=5000))
    >>> round(d.mean()), round(d.std()), d.count
    (10, 2, 5000)
    """
    limit = whole_number(max_parameters, "max_parameters", 1, MAX_PARAMETERS)
    given = {"nu": nu, "delta": delta, "p": p, "roots": roots, "boundary": boundary, "margin": margin}
    _check_options(
        method, given | {"maps": maps, "max_parameters": limit if limit != _DEFAULT_PARAMETERS else None}
    )
    summary = summary_for(data, method, nu, delta, p, **reading)
    supports = _declared_supports(support, summary)
    if method == "moments":
        density = _fit_moments(summary, supports, **given)
    elif method == "gram-schmidt":
        from symlogdens.estimators.gram_schmidt.fit import fit_gram_schmidt

        density = fit_gram_schmidt(summary, supports, maps)
    elif summary.dim > 1:
        from symlogdens.estimators.joint_default.fit import fit_joint_default

        density = fit_joint_default(summary, supports, limit)
    else:
        from symlogdens.estimators.likelihood.fit import fit_likelihood

        density = fit_likelihood(summary.column(0), supports[0], limit)
    details = density.details | {"method": method, "count": summary.count, "missing": summary.missing}
    left_out = [f"Rows left out for a missing value: {summary.missing:,}."] if summary.missing else []
    named = {"name": summary.columns[0]} if summary.dim == 1 else {}
    return replace(density, details=details, notes=(*left_out, *density.notes), **named)


def summary_for(data: Any, method: str, nu: Any, delta: Any, p: int | None, **reading: Any) -> Summary:
    """Summarise with no more power sums than the method and its degrees need."""
    _check_options(method, {"nu": nu, "delta": delta, "p": p})
    if reading.get("order") is None and not isinstance(data, Summary):
        reading["order"] = _order_needed(method, nu, delta, p, _count_columns(data, reading.get("columns")))
    return summarize(data, **reading)


def _check_options(method: str, given: dict[str, Any]) -> None:
    if method not in _OPTIONS:
        raise SymlogdensError(f"The method is {method!r}; choose one of {', '.join(_OPTIONS)}.")
    for name, value in given.items():
        if value is not None and name not in _OPTIONS[method]:
            owner = next(other for other, names in _OPTIONS.items() if name in names)
            raise SymlogdensError(f"{name} belongs to the method {owner}; choose that, or leave {name} out.")


def _count_columns(data: Any, columns: Any) -> int:
    """How many columns will be read, as far as that is known beforehand; else 2."""
    if isinstance(columns, list | tuple) and list(columns) != ["all"]:
        return len(columns)
    shape: tuple[int, ...] = getattr(data, "shape", ())
    return shape[1] if len(shape) == 2 and columns is None else 2


def _order_needed(method: str, nu: Any, delta: Any, p: int | None, dim: int) -> int | None:
    """The order of the power sums to take; None leaves it to `summarize`."""
    if method != "moments":
        return 0 if method == "likelihood" else 2
    from symlogdens.estimators.sample_moments import moments_needed

    def highest(degrees: Any, name: str, default: int) -> int:
        values = degrees if isinstance(degrees, list | tuple) else [degrees]
        return max((whole_number(v, name, 0, MAX_DEGREE) for v in values if v is not None), default=default)

    needed = max(moments_needed(highest(nu, "nu", 0), highest(delta, "delta", 2)), dim * highest(p, "p", 0))
    needed = min(needed, MAX_SUMMARY_ORDER)
    # Past these the method refuses and names its own limit, so no more is summed for it.
    affordable = dim <= 4 and math.comb(needed + dim, dim) <= MAX_POWER_SUMS
    return needed if affordable and needed > choose_order(None, max(dim, 2)) else None


def _fit_moments(summary: Summary, supports: list[Declared], p: int | None, **options: Any) -> Any:
    if summary.dim > 1:
        from symlogdens.estimators.joint_moments.fit import fit_joint_moments

        return fit_joint_moments(summary, supports, p=p, **options)
    from symlogdens.estimators.sample_moments import fit_sample_moments
    from symlogdens.moments.moments import Moments

    if p is not None:
        raise SymlogdensError("p is the degree of the adjustment between columns; leave it out for one.")
    return fit_sample_moments(Moments.from_sample(summary), summary.column(0), supports[0], **options)


def _declared_supports(support: Any, summary: Summary) -> list[Declared]:
    """One pair for each column, checked against the data."""
    names = summary.columns
    if isinstance(support, Mapping):
        if unknown := [key for key in support if key not in names and key not in range(summary.dim)]:
            raise SymlogdensError(f"The support names {unknown[0]!r}; the columns are {names}.")
        pairs = [support.get(name, support.get(index)) for index, name in enumerate(names)]
    elif _is_pair(support) or support is None:
        pairs = [support] * summary.dim
    elif isinstance(support, Sequence) and len(support) == summary.dim:
        pairs = list(support)
    else:
        raise SymlogdensError(
            f"The support is {support!r}; give a pair (lower, upper), or one for each column."
        )
    return [_check_pair(pair, summary, index) for index, pair in enumerate(pairs)]


def _is_pair(support: Any) -> bool:
    if not hasattr(support, "__len__") or len(support) != 2:
        return False
    return all(isinstance(end, str) or not hasattr(end, "__len__") for end in support)


def _check_pair(pair: Any, summary: Summary, index: int) -> Declared:
    if pair is None:
        return None, None
    lower, upper = map(float, to_support(pair))
    column = summary.column(index)
    for value in (column.minimum, column.maximum):
        if not lower <= value <= upper:
            raise SymlogdensError(
                f"{summary.columns[index]!r} has the value {value!r}, outside the declared support "
                f"({lower:g}, {upper:g}); widen the support or remove that row."
            )
    return None if pair[0] is None else lower, None if pair[1] is None else upper
