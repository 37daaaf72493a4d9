"""Estimate, a little generously, how wide LaTeX sets a formula in 10-point type."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"\\(?:begin|end)\{cases\}|\\[A-Za-z]+|\\.|\S")
_POINTS = dict.fromkeys("0123456789/", 5.0) | dict.fromkeys(".|", 2.8) | dict.fromkeys("()[]", 3.9)
_POINTS |= dict.fromkeys(["+", "-", r"\times", r"\cdot", r"\wedge", r"\vee"], 12.3)
_POINTS |= dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\sqrt"], 13.4)
_POINTS |= {",": 4.5, r"\,": 1.7, r"\quad": 10.0, r"\qquad": 20.0, r"\left": 5.0, r"\right": 5.0, "&": 10.0}
_POINTS |= {r"\Bigl": 2.2, r"\Bigr": 2.2, r"\exp": 18.5, r"\log": 16.5, r"\arctan": 31.5, r"\int": 14.0}
_POINTS |= {r"\max": 21.0, r"\min": 19.0, r"\infty": 10.0, r"\operatorname": 0.0, r"\text": 0.0}
_SCRIPT = 0.82


def width(latex: str) -> float:
    """The width in points; of the widest row, if there are several."""
    return _group(iter(_TOKEN.findall(latex)))


def _group(tokens: Iterator[str]) -> float:
    widest = total = 0.0
    for token in tokens:
        if token in ("}", r"\end{cases}"):
            break
        if token == "\\\\":
            widest, total = max(widest, total), 0.0
        else:
            total += _item(token, tokens)
    return max(widest, total)


def _item(token: str, tokens: Iterator[str]) -> float:
    if token == "{":
        return _group(tokens)
    if token == r"\begin{cases}":
        return 1.15 * _group(tokens) + 10
    if token == r"\frac":
        return max(_item(next(tokens), tokens), _item(next(tokens), tokens)) + 2.4
    if token in "^_":
        return _SCRIPT * _item(next(tokens), tokens) + 0.5
    return _POINTS.get(token, 8.5 if token.isupper() or token in "mw" or len(token) > 2 else 6.0)
