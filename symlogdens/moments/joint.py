"""The exact joint moments of several variables."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import sympy

from symlogdens.errors import SymlogdensError
from symlogdens.exact import to_exact, to_support
from symlogdens.limits import MAX_COLUMNS, MAX_MOMENT_ORDER, whole_number

Orders = tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False)
class JointMoments:
    """The raw moments E[X_1^a_1 ... X_d^a_d] of a law on a box, each computed when it is first asked for.

    >>> m = JointMoments.normal([0, 0], [[1, "1/2"], ["1/2", 1]])
    >>> m[2, 2]
    3/2
    """

    function: Callable[[Orders], sympy.Expr]
    support: tuple[tuple[sympy.Expr, sympy.Expr], ...]

    @property
    def dim(self) -> int:
        """The number of variables."""
        return len(self.support)

    def __repr__(self) -> str:
        return f"JointMoments(dim={self.dim}, support={self.support})"

    def __getitem__(self, orders: Sequence[int]) -> sympy.Expr:
        if not isinstance(orders, tuple | list) or len(orders) != self.dim:
            raise SymlogdensError(
                f"The orders are {orders!r}; give one for each of the {self.dim} variables."
            )
        checked = tuple(whole_number(order, "An order", 0, MAX_MOMENT_ORDER) for order in orders)
        return self.function(checked) if any(checked) else sympy.Integer(1)

    @classmethod
    def from_raw(cls, function: Callable[..., Any], dim: int, support: Any = None) -> "JointMoments":
        """From a function of the orders: ``lambda k, l: ...``, or of one tuple of them.

        `support` is one pair of ends for each variable, or one pair for all.
        """
        dim = whole_number(dim, "dim", 2, MAX_COLUMNS)
        if not callable(function):
            raise SymlogdensError(
                "Give the joint moments as a function of the orders, such as lambda k, l: ..."
            )
        apart = takes_arguments(function, dim)
        if not apart and not takes_arguments(function, 1):
            raise SymlogdensError(
                f"The function of the moments must take {dim} orders, or one tuple of them."
            )
        moment = cache(lambda orders: to_exact(function(*orders) if apart else function(orders)))
        return cls(moment, _read_box(support, dim))

    @classmethod
    def normal(cls, mean: Sequence[Any], cov: Sequence[Sequence[Any]]) -> "JointMoments":
        """The normal law. Floats are read as the decimals they print as, which makes the moments exact."""
        try:
            means, matrix = [*map(_rational, mean)], [[*map(_rational, row)] for row in cov]
        except TypeError:
            raise SymlogdensError("Give the mean as a list, and the covariance as a list of lists.") from None
        dim = whole_number(len(means), "The length of the mean", 2, MAX_COLUMNS)
        if [len(row) for row in matrix] != [dim] * dim:
            raise SymlogdensError(f"The mean has {dim} entries, so the covariance must be {dim} by {dim}.")
        given = sympy.Matrix(matrix)
        covariance = (given + given.T) / 2
        skewed = any(
            abs(a - b) > 1e-12 * abs(a) for a, b in zip(given, covariance, strict=True) if (a - b).is_number
        )
        if skewed or covariance.is_positive_definite is False:
            raise SymlogdensError("The covariance must be symmetric and positive definite.")
        rows = covariance.tolist()

        @cache
        def moment(orders: Orders) -> sympy.Expr:
            """Stein's identity: E[X_i h(X)] = mean_i E[h] + the sum over j of cov_ij E[dh/dx_j]."""
            if not any(orders):
                return sympy.Integer(1)
            i = next(k for k, order in enumerate(orders) if order)
            rest = _lower(orders, i)
            terms = (rows[i][j] * order * moment(_lower(rest, j)) for j, order in enumerate(rest) if order)
            return sum(terms, means[i] * moment(rest))

        return cls(moment, _read_box(None, dim))

    @classmethod
    def mixture(cls, parts: Sequence["JointMoments"], weights: Sequence[Any] | None = None) -> "JointMoments":
        """A mixture. The weights are relative, and equal by default."""
        parts = list(parts)
        if (
            not all(isinstance(part, JointMoments) for part in parts)
            or len({part.dim for part in parts}) != 1
        ):
            raise SymlogdensError("A mixture needs one or more JointMoments of the same number of variables.")
        shares = [*map(_rational, [1] * len(parts) if weights is None else weights)]
        if len(shares) != len(parts) or any(share.is_negative for share in shares) or sum(shares) == 0:
            raise SymlogdensError(f"The weights are {weights!r}; give one for each part, positive or zero.")
        terms = [(share / sum(shares), part) for share, part in zip(shares, parts, strict=True) if share != 0]
        boxes = zip(*(part.support for _, part in terms), strict=True)
        support = tuple(
            (sympy.Min(*(lo for lo, _ in ends)), sympy.Max(*(hi for _, hi in ends))) for ends in boxes
        )
        return cls(cache(lambda orders: sum(share * part[orders] for share, part in terms)), support)


def takes_arguments(function: Callable[..., Any], count: int) -> bool:
    """Whether a function can be called with this many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def _rational(value: Any) -> sympy.Expr:
    number = to_exact(value)
    return to_exact(repr(float(number))) if isinstance(value, float) else number


def _lower(orders: Orders, index: int) -> Orders:
    return (*orders[:index], orders[index] - 1, *orders[index + 1 :])


def _read_box(support: Any, dim: int) -> tuple[tuple[sympy.Expr, sympy.Expr], ...]:
    entries = support if hasattr(support, "__len__") else ()
    if all(isinstance(entry, str) or not hasattr(entry, "__len__") for entry in entries):
        return (to_support(support),) * dim
    if len(entries) != dim:
        raise SymlogdensError(f"The support is {support!r}; give a pair (lower, upper), or {dim} of them.")
    return tuple(map(to_support, entries))
