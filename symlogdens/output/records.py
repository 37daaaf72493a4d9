"""Turn the package's immutable values into JSON trees and back. Only listed classes can be rebuilt."""

import dataclasses
import math
import types
import typing
from fractions import Fraction
from functools import cache
from importlib import import_module
from typing import Any

import gmpy2
import numpy as np

from symlogdens.errors import SymlogdensError

# A class's name and field names are part of the file format; its module is not.
_MODULES = {
    "candidates": "Candidate",
    "data.histogram": "Histogram",
    "data.rows": "Tally",
    "data.sample": "RowSample",
    "data.summary": "Summary",
    "density.density": "Density",
    "forms.transformed": "TransformedForm",
    "forms.named": "BoxCoxForm TriangularForm",
    "forms.rational": "RationalForm",
    "forms.terms": "Polynomial Power Pole Pair PairPole",
    "joint.component": "Component",
    "joint.density": "JointDensity",
    "joint.exponential_adjustment": "ExponentialAdjustment",
    "joint.expression_map": "ExpressionMap",
    "joint.linear": "LinearMap",
    "joint.location_scale": "LocationScaleMap Step",
    "joint.polynomial": "PolynomialAdjustment PositivePart",
    "joint.reduction": "MarginalForm SliceForm",
    "joint.warp": "Warp",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
_DTYPES = ("bool", "int64", "uint64", "float64")


def encode(value: Any) -> Any:
    """The JSON tree of a value."""
    match value:
        case np.generic():
            return encode(value.item())
        case float() if not math.isfinite(value):
            return {"float": repr(value)}
        case None | bool() | int() | float() | str():
            return value
        case Fraction():
            return {"fraction": str(gmpy2.mpq(value))}  # Python's own str() stops at 4,300 digits
        case tuple() | list():
            return list(map(encode, value))
        case dict():
            return {"dict": [[encode(key), encode(entry)] for key, entry in value.items()]}
        case np.ndarray() if value.dtype.name in _DTYPES:
            entries = value.ravel().tolist()
            entries = entries if np.isfinite(value).all() else encode(entries)
            return {"array": value.dtype.name, "shape": list(value.shape), "values": entries}
    if type(value).__name__ in _HOMES and dataclasses.is_dataclass(value):
        fields = {field.name: encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
        return {"type": type(value).__name__, **fields}
    from symlogdens.output.expression_trees import encode_expression

    return {"expression": encode_expression(value)}


def decode(tree: Any) -> Any:
    """The value of a JSON tree. Raises ValueError or TypeError where the tree is not one of `encode`."""
    match tree:
        case list():
            return tuple(map(decode, tree))
        case {"type": str(name), **fields}:
            return _rebuild(name, {str(key): decode(entry) for key, entry in fields.items()})
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"fraction": str(text)}:
            return Fraction(*parse_fraction(text))
        case {"dict": list(pairs)}:
            return dict(map(decode, pairs))
        case {"array": dtype, "shape": list(shape), "values": list(entries)} if dtype in _DTYPES:
            return np.array([decode(e) if type(e) is dict else e for e in entries], dtype).reshape(shape)
        case {"expression": node}:
            from symlogdens.output.expression_trees import decode_expression

            return decode_expression(node)
        case dict():
            raise ValueError(f"the entry with the keys {list(tree)} is unknown")
    return tree


def parse_fraction(text: str) -> tuple[int, int]:
    """The two whole numbers of "p/q" or "p"."""
    top, _, bottom = text.partition("/")
    return int(gmpy2.mpz(top, 10)), int(gmpy2.mpz(bottom or "1", 10))


@cache
def _class_and_hints(name: str) -> tuple[Any, dict[str, Any]]:
    if name not in _HOMES:
        raise SymlogdensError(f"{name!r} is not a type that files may hold")
    kind = getattr(import_module(f"symlogdens.{_HOMES[name]}"), name)
    return kind, typing.get_type_hints(kind)


def _rebuild(name: str, fields: dict[str, Any]) -> Any:
    kind, hints = _class_and_hints(name)
    for key, value in fields.items():
        if key not in hints or not _matches(value, hints[key]):
            raise TypeError(f"the field {key!r} of a {name} is unknown or has the wrong type")
    return kind(**fields)


def _matches(value: Any, hint: Any) -> bool:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hasattr(origin, "__value__"):  # an alias, as NumPy's NDArray is from Python 3.12 on
        return _matches(value, origin.__value__)
    if origin in (types.UnionType, typing.Union):
        return any(_matches(value, option) for option in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is tuple and isinstance(value, tuple):
        wanted = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return len(value) == len(wanted) and all(map(_matches, value, wanted))
    if origin is dict and isinstance(value, dict):
        return all(_matches(pair, tuple[arguments]) for pair in value.items())  # type: ignore[valid-type]
    return hint is Any or isinstance(value, int | float if hint is float else origin or hint)
