"""Round the numbers of any formula, each as far as the density allows."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import sympy

from symlogdens.forms.form import Array, digits_of, split_logarithm
from symlogdens.output.typeset.decimals import round_within, to_decimal

# A list of (symbol, expression); the last expression is the density, the others are its named pieces.
Program = Sequence[tuple[sympy.Symbol, sympy.Expr]]


def roundable(expressions: Sequence[sympy.Basic]) -> list[sympy.Expr]:
    """The sizes of the floats and long fractions, in a fixed order."""
    found = {abs(n) for e in expressions for n in e.atoms(sympy.Float, sympy.Rational)}
    long = (n for n in found if n and (n.is_Float or digits_of(n) > (12 if n.is_Integer else 6)))
    return sorted(long, key=lambda n: (n, str(type(n))))


def round_numbers(
    program: Program,
    points: Mapping[sympy.Symbol, Array],
    functions: Mapping[str, Callable[[Array], Array]],
    digits: int | None,
    allowed: Callable[[Array], bool],
) -> dict[sympy.Expr, Decimal]:
    """Give each number at least `digits` digits, and more until the formula passes.

    `allowed` judges the errors |rounded / exact − 1| at the `points`. The digits go where the density is
    most sensitive, so a location of 10⁹ does not lengthen the other numbers.
    """
    numbers = roundable([expression for _, expression in program])
    exact = [to_decimal(number) for number in numbers]
    evaluate = _compile(program, numbers, points, functions)
    # A number beyond floating point can only be a constant factor, for which any value will do.
    units = [Decimal(1) if abs(value.adjusted()) < 300 else value for value in exact]
    values = np.array([float(value / unit) for value, unit in zip(exact, units, strict=True)])
    reference = evaluate(values)

    def change(trial: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.where(
                np.isfinite(reference), np.nan_to_num(evaluate(trial) - reference, nan=-1.0, neginf=-1.0), 0
            )

    def sensitivity(index: int) -> float:
        for step in (1e-6, 1e-10, 1e-14):
            moved = abs(change(values * (1 + step * (np.arange(values.size) == index)))).mean()
            if moved < 1e-3:
                break
        return max(moved / step, 1e-2)  # a number that no point feels, such as a kink, must tighten too

    sensitivities = [sensitivity(index) for index in range(values.size)]
    for budget in 1e-3 / 2.0 ** np.arange(30):
        rounded = [
            round_within(v, v * Decimal(budget / s), digits or 2)
            for v, s in zip(exact, sensitivities, strict=True)
        ]
        errors = change(np.array([float(value / unit) for value, unit in zip(rounded, units, strict=True)]))
        if allowed(abs(np.expm1(np.minimum(errors, 1)))):
            return dict(zip(numbers, rounded, strict=True))
    return dict(zip(numbers, exact, strict=True))


def _compile(
    program: Program,
    numbers: list[sympy.Expr],
    points: Mapping[sympy.Symbol, Array],
    functions: Mapping[str, Callable[[Array], Array]],
) -> Callable[[Array], Array]:
    """The log-density at the points as a function of the numbers."""
    parameters = [sympy.Symbol(f"_p{index}") for index in range(len(numbers))]
    symbols = [*points, *(symbol for symbol, _ in program)]
    safe: dict[Any, Any] = {symbol: sympy.Symbol(f"_v{index}") for index, symbol in enumerate(symbols)}
    arguments = [safe[symbol] for symbol in points]
    safe |= dict(zip(numbers, parameters, strict=True)) | {
        -n: -p for n, p in zip(numbers, parameters, strict=True)
    }
    *steps, (_, density) = [(safe[symbol], expression.xreplace(safe)) for symbol, expression in program]
    function = sympy.lambdify(
        [arguments, parameters],
        split_logarithm(density),
        [dict(functions), "scipy", "numpy"],
        cse=lambda result: (steps, result),
        docstring_limit=0,
    )

    def evaluate(values: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(function(list(points.values()), values), next(iter(points.values())).shape)

    return evaluate
