"""How each target language writes a function."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.printing.c import C99CodePrinter
from sympy.printing.julia import JuliaCodePrinter
from sympy.printing.mathematica import MCodePrinter
from sympy.printing.numpy import NumPyPrinter
from sympy.printing.rcode import RCodePrinter


@dataclass(frozen=True)
class Language:
    """Templates of one language. A function is 0 where one of its guards holds.

    A language that works on whole arrays computes everything and applies the guards in `closing`; the others
    leave at a `guard`, before a logarithm can see a negative number. `extreme` and `cases` stand in where
    SymPy's printer fails on a maximum or a piecewise formula.
    """

    printer: type
    comment: str
    opening: str
    assignment: str
    closing: str
    either: str
    guard: str = ""
    argument: str = "{}"
    preamble: str = ""
    call: str = "{}({})"
    power_of_ten: str = "e"
    infinity: str = "Inf"
    extreme: str = ""
    cases: str = ""


LANGUAGES = {
    "python": Language(
        NumPyPrinter,
        comment="# {}",
        preamble="import numpy\n\n\n",
        opening=(
            "def {name}({arguments}):\n"
            "    {names}, = numpy.broadcast_arrays({floats})\n"
            '    with numpy.errstate(all="ignore"):'
        ),
        assignment="        {} = {}",
        closing="        return numpy.where({outside}, 0.0, {value})[()]\n\n",
        either=" | ",
        infinity="numpy.inf",
        extreme="numpy.{}imum",
    ),
    "c": Language(
        C99CodePrinter,
        comment="/* {} */",
        preamble="#include <math.h>\n\n",
        opening="double {name}({arguments})\n{{",
        argument="double {}",
        guard="    if ({}) return 0.0;",
        assignment="    const double {} = {};",
        closing="    return {value};\n}}\n",
        either=" || ",
        infinity="INFINITY",
    ),
    "r": Language(
        RCodePrinter,
        comment="# {}",
        opening="{name} <- function({arguments}) suppressWarnings({{",
        assignment="  {} <- {}",
        closing="  ifelse({outside}, 0, {value})\n}})\n",
        either=" | ",
        extreme="p{}",
    ),
    "julia": Language(
        JuliaCodePrinter,
        comment="# {}",
        opening="function {name}({arguments})",
        guard="    ({}) && return 0.0",
        assignment="    {} = {}",
        closing="    return {value}\nend\n",
        either=" || ",
        extreme="{}",
    ),
    "mathematica": Language(
        MCodePrinter,
        comment="(* {} *)",
        opening="{name}[{arguments}] := Module[{{{locals}}}, Catch[",
        argument="{}_?NumericQ",
        guard="  If[{}, Throw[0]];",
        assignment="  {} = {};",
        closing="  {value}]]\n",
        either=" || ",
        call="{}[{}]",
        power_of_ten="*^",
        infinity="Infinity",
        cases="Which[{}]",
    ),
}


def make_printer(language: Language, names: Mapping[Any, str]) -> Callable[[sympy.Basic], str]:
    """SymPy's printer for the language, with `names` for symbols and functions, and numbers as doubles."""

    class Printer(language.printer):  # type: ignore[name-defined]
        def _print(self, expr: Any, **options: Any) -> str:
            if isinstance(expr, sympy.Symbol):
                return names[expr]
            if isinstance(expr, sympy.Function) and expr.func in names:
                return language.call.format(names[expr.func], ", ".join(map(self._print, expr.args)))
            if expr is sympy.oo or expr is sympy.S.NegativeInfinity:
                return "-" * bool(expr < 0) + language.infinity
            if expr is sympy.nan:
                return super()._print(expr)
            if isinstance(expr, sympy.Number | sympy.NumberSymbol) and not (
                expr.is_Integer and abs(expr) < 100
            ):
                return repr(float(expr)).replace("e+", "e").replace("e", language.power_of_ten)
            if isinstance(expr, sympy.Max | sympy.Min) and language.extreme:
                first, second = (self._print(part) for part in (expr.args[0], expr.func(*expr.args[1:])))
                return f"{language.extreme.format(type(expr).__name__.lower())}({first}, {second})"
            if isinstance(expr, sympy.Piecewise) and language.cases:
                return language.cases.format(", ".join(self._print(p) for e, c in expr.args for p in (c, e)))
            return super()._print(expr, **options)

    printer = Printer()
    printer.math_macros = {}  # M_SQRT2 and its kin are not standard C
    return lambda expression: " ".join(printer.doprint(expression).split())
