"""Moments of `sympy.stats` variables, from their densities: `sympy.stats.E` fails on heavy tails."""

import math
from collections.abc import Callable
from typing import Any

import sympy
from sympy.stats import density
from sympy.stats.crv import SingleContinuousPSpace
from sympy.stats.rv import RandomSymbol, random_symbols

from symlogdens.errors import SymlogdensError


def variable_moments(variable: Any, from_pdf: Callable[..., Any]) -> Any:
    """The Moments of an expression in which each random variable stands once."""
    if not isinstance(variable, sympy.Expr) or not random_symbols(variable):
        raise SymlogdensError(
            f"{variable!r} is not random; give a variable such as sympy.stats.Gamma('X', 2, 1)."
        )

    def convert(node: sympy.Expr) -> Any:
        if not random_symbols(node):
            return node
        if isinstance(node, RandomSymbol) and isinstance(node.pspace, SingleContinuousPSpace):
            x, ends = sympy.Dummy("x", real=True), node.pspace.distribution.set
            if isinstance(ends, sympy.Interval) and not random_symbols(
                sympy.Tuple(*node.pspace.distribution.args)
            ):
                return from_pdf(density(node)(x), x, (ends.start, ends.end))
        elif node.is_Pow and node.exp.is_Integer and node.exp > 0:
            return convert(node.base) ** int(node.exp)
        elif node.is_Add or node.is_Mul:
            used = [symbol for part in node.args for symbol in set(random_symbols(part))]
            if len(used) == len(set(used)):
                parts = sorted(node.args, key=lambda part: not random_symbols(part))
                first, *rest = map(convert, parts)
                return sum(rest, first) if node.is_Add else math.prod(rest, start=first)
        raise SymlogdensError(
            f"{node} is not a continuous variable, nor a sum, product or whole power of distinct ones; "
            "give its moments with Moments.from_raw."
        )

    return convert(variable)
