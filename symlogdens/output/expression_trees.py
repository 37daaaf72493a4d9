"""SymPy expressions as trees of allowed nodes. No text is parsed and no node is simplified."""

from typing import Any

import gmpy2
import sympy
from sympy.functions.elementary.piecewise import ExprCondPair

from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_MOMENT_DIGITS
from symlogdens.output.records import parse_fraction

_FUNCTIONS = """Add Mul Pow exp log Abs sign Max Min sin cos tan cot asin acos atan sinh cosh tanh
    asinh acosh atanh gamma loggamma beta erf erfc erfinv erfcinv LambertW besseli besselk lowergamma
    uppergamma re im Piecewise
    StrictLessThan StrictGreaterThan LessThan GreaterThan Equality Unequality And Or Not""".split()  # noqa: SIM905
_OPERATIONS = {name: getattr(sympy, name) for name in _FUNCTIONS}
_CONSTANTS = {"pi": sympy.pi, "E": sympy.E, "I": sympy.I, "EulerGamma": sympy.EulerGamma}
_CONSTANTS |= {"oo": sympy.oo, "-oo": -sympy.oo, "True": sympy.true, "False": sympy.false}


def encode_expression(node: Any) -> list[Any]:
    """The tree ``[name, *arguments]``."""
    name = type(node).__name__
    if isinstance(node, sympy.Symbol):
        assumptions = dict(sorted(node._assumptions_orig.items()))
        return ["Symbol", node.name, assumptions, getattr(node, "dummy_index", None)]
    if isinstance(node, sympy.Rational):
        return ["Rational", str(gmpy2.mpq(node.p, node.q))]
    if isinstance(node, sympy.Float):
        negative, mantissa, exponent, _ = node._mpf_
        return ["Float", str(gmpy2.mpz(-mantissa if negative else mantissa)), int(exponent), node._prec]
    if name in _OPERATIONS or isinstance(node, ExprCondPair):
        return [name, *map(encode_expression, node.args)]
    if isinstance(node, sympy.Basic) and node.is_Atom and str(node) in _CONSTANTS:
        return [str(node)]
    raise SymlogdensError(f"A formula with {name} cannot be saved; write it with elementary functions.")


def decode_expression(tree: Any) -> Any:
    """The expression of a tree, exactly as it was built."""
    match tree:
        case ["Symbol", str(name), dict(facts), index] if all(type(fact) is bool for fact in facts.values()):
            return sympy.Symbol(name, **facts) if index is None else sympy.Dummy(name, int(index), **facts)
        case ["Rational", str(text)] if parse_fraction(text)[1]:
            return sympy.Rational(*parse_fraction(text))
        case ["Float", str(text), int(exponent), int(bits)] if 0 < bits < 40 * MAX_MOMENT_DIGITS:
            mantissa = gmpy2.mpz(text, 10)
            parts = (int(mantissa < 0), abs(mantissa), exponent, mantissa.bit_length())
            return sympy.Float._new(parts, bits, zero=False) if mantissa else sympy.Float(0, precision=bits)
        case [str(name)] if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ["ExprCondPair", value, condition]:
            return ExprCondPair(decode_expression(value), decode_expression(condition))
        case [str(name), *arguments] if name in _OPERATIONS:
            return _OPERATIONS[name](*map(decode_expression, arguments), evaluate=False)
    raise ValueError(f"the formula node {str(tree)[:40]} is not allowed")
