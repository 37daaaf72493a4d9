"""Fragments of a formula, each in LaTeX and in plain text at once."""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True)
class Box:
    """A fragment that is never broken across lines."""

    latex: str
    text: str

    def __add__(self, other: "Box") -> "Box":
        return Box(self.latex + other.latex, self.text + other.text)

    def format(self, *parts: "Box") -> "Box":
        """Fill each ``@`` with the next part."""

        def fill(template: str, values: list[str]) -> str:
            return re.sub("@", lambda _: values.pop(0), template)

        return Box(fill(self.latex, [p.latex for p in parts]), fill(self.text, [p.text for p in parts]))


def plain(text: str) -> Box:
    """A fragment that reads the same in both."""
    return Box(text, text)


EMPTY = plain("")
TIMES = Box(r"\,", " ")
PARENTHESES = plain("(@)")
OPEN, CLOSE = Box(r"\Bigl(", "("), Box(r"\Bigr)", ")")
FRACTION = Box(r"\frac{@}{@}", "(@)/@")


def subscripted(letter: str, *indices: object) -> Box:
    """A symbol such as t₂."""
    if not indices:
        return plain(letter)
    return Box(f"{letter}_{{{','.join(map(str, indices))}}}", letter + "_".join(map(str, indices)))


def number(value: Decimal) -> Box:
    """A decimal number, with a power of ten where that is shorter to read."""
    if value.is_infinite():
        return Box(r"\infty", "inf") if value > 0 else Box(r"-\infty", "-inf")
    negative, figures, _ = value.as_tuple()
    digits, magnitude = "".join(map(str, figures)).rstrip("0"), value.adjusted()
    if not digits:
        return plain("0")
    if -4 <= magnitude < len(digits) + 5:
        return plain(f"{Decimal((negative, tuple(map(int, digits)), magnitude + 1 - len(digits))):f}")
    mantissa = "-" * negative + f"{digits[0]}.{digits[1:]}".rstrip(".")
    return Box(rf"{mantissa} \times 10^{{{magnitude}}}", f"{mantissa}e{magnitude}")


def raised(base: Box, exponent: Box) -> Box:
    """A power; the base must already have the parentheses that it needs."""
    if exponent.text == "1":
        return base
    bare = re.fullmatch(r"[\w.]+", exponent.text)
    return Box("@^{@}", "@^@" if bare else "@^(@)").format(base, exponent)


def signed(value: Decimal, tail: Box = EMPTY) -> Box:
    """`` + value · tail`` as a later summand."""
    size = number(value.copy_abs())
    body = size if tail == EMPTY else tail if size.text == "1" else size + TIMES + tail
    return plain(" - " if value < 0 else " + ") + body


def leading(summand: Box) -> Box:
    """A later summand made the first of its sum."""
    return Box(*(re.sub(r"^ - ", "-", side).removeprefix(" + ") for side in (summand.latex, summand.text)))


_ESCAPES = {character: "\\" + character for character in "#$%&_{}"}
_ESCAPES |= {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "-": "-{}"}
_ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
_ESCAPES |= {'"': "''"} | {character: character for character in "ßæÆøØœŒłŁ°µ±×²³£€"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi"
_GREEK += " pi rho sigma tau upsilon phi chi psi omega"
_ESCAPES |= dict(zip("αβγδεζηθικλμνξπρστυφχψω", (rf"\(\{name}\)" for name in _GREEK.split()), strict=True))
_ESCAPES |= {"Δ": r"\(\Delta\)", "Λ": r"\(\Lambda\)", "Σ": r"\(\Sigma\)", "Ω": r"\(\Omega\)"}
# The accents that pdflatex can set in its default fonts.
_ACCENTED = re.compile("[ -~]|[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")


def words(text: str) -> Box:
    """Text, such as a column's name, that stays text. A character that pdflatex lacks shows its code."""

    def escape(character: str) -> str:
        if character in _ESCAPES:
            return _ESCAPES[character]
        known = ord(character) < 0x180 and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
        return character if known else f"[U+{ord(character):04X}]"

    text = unicodedata.normalize("NFC", text)
    return Box(
        rf"\text{{{''.join(map(escape, text))}}}", "".join(c if c.isprintable() else " " for c in text)
    )
