"""ISD and SSD for several variables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from symlogdens.data.summarize import iterate_rows
from symlogdens.data.summary import Summary
from symlogdens.data.tables import is_path
from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.form import Array
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair
from symlogdens.joint.dominance import empirical_cdf
from symlogdens.joint.law import PLANE_ERROR
from symlogdens.joint.measure import JointMeasure
from symlogdens.joint.proposal import sobol_points
from symlogdens.joint.quadrature import Index, edges_within, integrate
from symlogdens.moments.joint import takes_arguments

_MOST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Ecdf:
    """The empirical CDF `values` at some `points` of the data, each of which stands for `repeats` rows."""

    points: Array
    values: Array
    repeats: Array

    @classmethod
    def from_rows(cls, rows: Array, weights: Array, count: float, most: int) -> "Ecdf":
        """At every row, or at `most` that are spread evenly along the first column. All rows are counted."""
        points, shares = rows, weights / weights.sum()
        if len(rows) > most:
            order = rows[:, 0].argsort(kind="stable")
            points = rows[order[shares[order].cumsum().searchsorted((np.arange(most) + 0.5) / most)]]
            shares = np.full(most, 1 / most)
        return cls(points, empirical_cdf(rows, weights, points), count * shares)

    def ssd(self, joint: JointMeasure, tolerance: float = PLANE_ERROR) -> float:
        """The sum over the rows of (ECDF - CDF)²."""
        cdf = joint.box_masses(np.full_like(self.points, -np.inf), self.points, tolerance)[0]
        return float(self.repeats @ (self.values - cdf) ** 2)


def weighted_rows(data: Any, names: Sequence[str]) -> tuple[Array, Array, float]:
    """The rows of a summary or any other source, their weights, and the number of rows that they stand for.

    The columns are those with these names, or else all in their order.
    """
    if not isinstance(data, Summary):
        rows = _read_rows(data, names)
        return rows, np.ones(len(rows)), len(rows)
    columns = _match_columns(data.columns, names)
    if len(columns) == 1:
        bins = data.column(columns[0]).bins()
        return ((bins.lower + bins.upper) / 2)[:, None], bins.weight, data.count
    return data.rows[:, columns], data.row_weights, data.count if data.rows_complete else len(data.rows)


def _read_rows(data: Any, names: Sequence[str]) -> Array:
    labels = [
        str(label).strip() for label in getattr(data, "columns", data if isinstance(data, dict) else ())
    ]
    unnamed = list(names) in (["x"], [f"x{k + 1}" for k in range(len(names))])
    in_files = is_path(data) or (isinstance(data, list) and any(map(is_path, data[:1])))
    by_name = set(names) <= set(labels) or (in_files and not unnamed)
    chunks = [rows for rows, _ in iterate_rows(data, list(names) if by_name else None)]
    if not chunks:
        raise SymlogdensError("The data has no rows; give some rows of numbers.")
    return np.vstack(chunks)[:, _match_columns([""] * chunks[0].shape[1], names)]


def _match_columns(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    if set(names) <= set(columns):
        return [columns.index(name) for name in names]
    if len(columns) != len(names):
        raise SymlogdensError(
            f"The data has {len(columns)} columns, and the density the variables {', '.join(names)}; "
            "give the same columns."
        )
    return list(range(len(names)))


def joint_ssd(joint: Any, data: Any) -> float:
    """SSD, estimated from 20,000 terms if there are more. A summary gives that of the rows it keeps."""
    return Ecdf.from_rows(*weighted_rows(data, check_joint(joint).names), _MOST_ROWS).ssd(joint)


def check_joint(joint: Any) -> JointMeasure:
    """Refuse what is not a density of this package."""
    if not isinstance(joint, JointMeasure):
        raise SymlogdensError(f"The first argument is a {type(joint).__name__}; give a fitted density.")
    return joint


def joint_isd(joint: Any, true_pdf: Any) -> float:
    """The integral of (f - g)² over all space, including where f is zero.

    It is taken in whitened coordinates under a wide Student-like law, by adaptive quadrature for two
    variables and by Sobol points for more.
    """
    truth = _as_function(true_pdf, check_joint(joint))
    wide = Density(RationalForm((Pair(0.0, 2.5, -2.5, 0.0),), (-np.inf, np.inf), 0.0, 1.0))
    with np.errstate(all="ignore"):
        centre, root = _locate_mass(joint)

        def squared(z: Array) -> Array:
            x = centre + z @ root.T
            true, own = truth(x), joint.pdf(x)
            if np.isnan(true[own > 1e-6 / np.diag(root).prod()]).any():
                raise SymlogdensError(
                    "The true density is NaN inside the support; give one that is defined there."
                )
            ratios = (own - np.nan_to_num(true, posinf=0.0)) ** 2 / wide.pdf(z).prod(axis=1)
            return ratios * np.diag(root).prod()

        if joint.dim > 2:
            return float(squared(wide.ppf(sobol_points(joint.dim, 64))).mean())
        edges = np.union1d(edges_within(wide, np.array([[-1e3, 1e3]])), np.linspace(-6, 6, 17))

        def outer(_: Index, first: Array) -> tuple[Array, None]:
            def inner(owner: Index, second: Array) -> tuple[Array, None]:
                z = np.stack([np.repeat(first.ravel()[owner], second.shape[1]), second.ravel()], axis=1)
                return squared(z).reshape(second.shape), None

            floor = 1e-22 / np.diag(root).prod()
            return integrate(wide, inner, np.tile(edges, (first.size, 1)), floor, 1e-6).reshape(
                first.shape
            ), None

        return float(integrate(wide, outer, edges[None], 1e-21 / np.diag(root).prod(), 1e-5)[0])


def _locate_mass(joint: JointMeasure) -> tuple[Array, Array]:
    """The centre of the bulk, and the Cholesky factor of its covariance."""
    points = np.vstack([part.law.pilot.x for part in joint.components])
    weights = np.concatenate([abs(p.law.pilot.weights) * p.weight / p.law.mass[0] for p in joint.components])
    lower, upper = np.quantile(points, [0.005, 0.995], axis=0, weights=weights, method="inverted_cdf")
    bulk = ((points >= lower) & (points <= upper)).all(axis=1)
    centre = np.average(points[bulk], axis=0, weights=weights[bulk])
    return centre, np.linalg.cholesky(np.cov((points[bulk] - centre).T, aweights=weights[bulk]))


def _as_function(true_pdf: Any, joint: JointMeasure) -> Callable[[Array], Array]:
    """A function of points (n, dim), from an expression, a law, or a function of points or of the columns."""
    if isinstance(true_pdf, sympy.Expr):
        symbols = {str(symbol): symbol for symbol in true_pdf.free_symbols}
        if not set(symbols) <= set(joint.names):
            raise SymlogdensError(f"Write the true density in the variables {', '.join(joint.names)}.")
        arguments = [symbols.get(name, sympy.Dummy()) for name in joint.names]
        true_pdf = sympy.lambdify(arguments, true_pdf, ["scipy", "numpy"], dummify=True)
    function = getattr(true_pdf, "pdf", true_pdf)
    if not callable(function):
        raise SymlogdensError(
            "Give the true density as a function, an expression or a law with a pdf method."
        )
    apart = (
        not hasattr(true_pdf, "pdf")
        and takes_arguments(function, joint.dim)
        and not takes_arguments(function, 1)
    )

    def values(x: Array) -> Array:
        result = np.asarray(function(*x.T) if apart else function(x), dtype=float)
        if result.size not in (1, len(x)):
            raise SymlogdensError("The true density must return one value for each row of an array (n, dim).")
        return np.broadcast_to(result.ravel(), len(x))

    return values
