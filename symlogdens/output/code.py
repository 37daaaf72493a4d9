"""A density as a self-contained function in another language."""

import json
import math
from typing import Any, NamedTuple

import numpy as np
import sympy

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError
from symlogdens.forms.compiling import numpy_function
from symlogdens.forms.form import to_sympy
from symlogdens.output.languages import LANGUAGES, Language, make_printer

# The most that the function may differ from `pdf`, relatively, when run in doubles.
_ROUNDING = 1e-7


class Routine(NamedTuple):
    """A function. Each step is a condition under which it is 0, or an assignment (symbol, expression)."""

    function: Any
    arguments: tuple[sympy.Symbol, ...]
    steps: list[Any]
    value: sympy.Expr


def code(density: Any, language: str) -> str:
    """The source of a function named ``pdf`` that is 0 outside the support."""
    if str(language).lower() not in LANGUAGES:
        raise SymlogdensError(f"The language is {language!r}; choose one of {', '.join(LANGUAGES)}.")
    target, main = LANGUAGES[language.lower()], sympy.Function("pdf")
    if isinstance(density, Density):
        routines, names = [_density_routine(density, main, density.symbol)], {density.symbol: "x"}
        remarks = [
            f"pdf leaves out the atom P(x = {value!r}) = {mass!r}" for value, mass in density.point_masses
        ]
    else:
        routines, remarks = _joint_routines(density.formula(), main), []
        names = {symbol: f"x{index + 1}" for index, symbol in enumerate(routines[-1].arguments)}
    # In a name, only these characters could end a comment.
    legend = [
        f"{name}: {json.dumps(symbol.name).replace('*', chr(92) + 'u002a')}" for symbol, name in names.items()
    ]
    for routine in routines:
        pieces = [
            routine.function,
            *routine.arguments,
            *(s[0] for s in routine.steps if isinstance(s, tuple)),
        ]
        names = {piece: piece.name.replace("_", "", 1).replace("_", "c") for piece in pieces} | names
    header = "".join(target.comment.format(line) + "\n" for line in (*legend, *remarks))
    try:
        body = "\n".join(_write(routine, target, names) for routine in routines)
    except NotImplementedError:
        raise SymlogdensError(
            f"The formula has a function that {language} lacks; choose another language."
        ) from None
    return (header + target.preamble + body).rstrip() + "\n"


def _density_routine(density: Density, function: Any, x: sympy.Symbol) -> Routine:
    """The density as the exponential of a sum, which cannot overflow where a product could."""
    constant = to_sympy(density.log_constant)
    logarithm = density.form.log_expression(x)
    if logarithm.has(sympy.Integral):
        raise SymlogdensError(
            "This density is an integral with no closed form; export the joint density instead."
        )
    _check_doubles(density, x, logarithm + constant)
    steps = []
    for end, closed, opened in zip(
        density.form.ends, (sympy.Lt, sympy.Gt), (sympy.Le, sympy.Ge), strict=True
    ):
        test = closed if math.isfinite(end) and density.pdf(end) > 0 else opened
        steps.append(test(x, to_sympy(end), evaluate=False))
    parts = sympy.Add.make_args(logarithm)
    terms = {sympy.Dummy(f"part_{k}"): part for k, part in enumerate(parts, start=1)}
    value = sympy.exp(sympy.Add(constant, *terms), evaluate=False)
    return Routine(function, (x,), [*steps, *terms.items()], value)


def _check_doubles(density: Density, x: sympy.Symbol, logarithm: sympy.Expr) -> None:
    points = density.law.quantile(np.linspace(0.03, 0.97, 12), 1)
    with np.errstate(all="ignore"):
        terms = numpy_function(x, sympy.Tuple(*sympy.Add.make_args(logarithm)))(points)
        error = np.finfo(float).eps * np.median(sum(np.abs(np.asarray(term, dtype=float)) for term in terms))
    if error > _ROUNDING:
        raise SymlogdensError(
            f"The terms of this formula cancel, so in double precision it is off by about {error:.0e}; "
            "choose lower degrees, or evaluate `expr` in higher precision."
        )


def _joint_routines(formula: Any, main: Any) -> list[Routine]:
    routines, terms = [_density_routine(f.density, f.function, f.argument) for f in formula.factors], []
    for index, part in enumerate(formula.components, start=1):
        steps = [*map(sympy.Not, part.domain), *((d.symbol, d.expr) for d in part.definitions)]
        far = [sympy.Ge(sympy.Abs(x), sympy.oo, evaluate=False) for x in formula.symbols]
        function = main if len(formula.components) == 1 else sympy.Function(f"term_{index}")
        routines.append(Routine(function, formula.symbols, far + steps, part.product))
        terms.append(function(*formula.symbols))
    return routines if len(terms) == 1 else [*routines, Routine(main, formula.symbols, [], sympy.Add(*terms))]


def _write(routine: Routine, language: Language, names: dict[Any, str]) -> str:
    show = make_printer(language, names)
    arguments = [names[argument] for argument in routine.arguments]
    lines = [
        language.opening.format(
            name=names[routine.function],
            arguments=", ".join(map(language.argument.format, arguments)),
            names=", ".join(arguments),
            floats=", ".join(f"numpy.asarray({name}, dtype=float)" for name in arguments),
            locals=", ".join(names[step[0]] for step in routine.steps if isinstance(step, tuple)),
        )
    ]
    guards = []
    for step in routine.steps:
        if isinstance(step, tuple):
            lines.append(language.assignment.format(names[step[0]], show(step[1])))
        else:
            guards.append(f"{show(step.lhs)} {step.rel_op} {show(step.rhs)}")
            lines += [language.guard.format(guards[-1])] if language.guard else []
    outside = language.either.join(f"({guard})" for guard in guards or [f"{arguments[0]} < {arguments[0]}"])
    return "\n".join([*lines, language.closing.format(outside=outside, value=show(routine.value))])
