"""Which columns of a table are the data, the weights and the counts."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from symlogdens.data.rows import Batch
from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_COLUMNS

_LISTED_NAMES = 40


@dataclass(frozen=True)
class Selection:
    """The user's `columns`, and the `weights` and `counts` where those name columns."""

    columns: Any = None
    weights: str | None = None
    counts: str | None = None

    def resolve(self, names: Sequence[str], numeric: Collection[str], take_all: bool) -> "Selection":
        """Return this selection in the exact `names` of a table, of which some are `numeric`.

        With no columns asked for, one or two numeric ones are taken; more only if `take_all`.
        """
        weights, counts = (
            None if name is None else _find(name, names) for name in (self.weights, self.counts)
        )
        single = isinstance(self.columns, str) or not isinstance(self.columns, Iterable)
        asked = [self.columns] if single else list(self.columns)
        everything = asked == ["all"] and "all" not in names
        if self.columns is None or everything:
            chosen = [name for name in names if name in numeric and name not in (weights, counts)]
            if not chosen:
                raise SymlogdensError(f"No column holds numbers to fit; the columns are {_listing(names)}.")
            if len(chosen) > 2 and not (everything or take_all):
                raise SymlogdensError(
                    f"There are {len(chosen)} numeric columns: {_listing(chosen)}. Choose among them with "
                    "columns=[...] (--columns A,B), or take them all with columns='all' (--columns all)."
                )
        else:
            chosen = [_find(name, names) for name in asked]
        if not 1 <= len(chosen) <= MAX_COLUMNS:
            raise SymlogdensError(f"{len(chosen):,} columns were chosen; choose from 1 to {MAX_COLUMNS}.")
        for name in chosen:
            if chosen.count(name) > 1 or names.count(name) > 1:
                raise SymlogdensError(
                    f"Column {name!r} occurs twice; give each column once, under its own name."
                )
        return Selection(tuple(chosen), weights, counts)

    @property
    def needed(self) -> list[str]:
        """The names of all the columns that a resolved selection reads."""
        return [
            name for name in dict.fromkeys([*self.columns, self.weights, self.counts]) if name is not None
        ]

    def batch(self, arrays: Mapping[str, np.ndarray]) -> Batch:
        """Return the batch made of the `needed` arrays of a resolved selection."""
        extras = (None if name is None else arrays[name] for name in (self.weights, self.counts))
        return Batch({name: arrays[name] for name in self.columns}, *extras)


@dataclass(frozen=True)
class FileOptions:
    """What the user says about a file's form. None leaves it to be found."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise SymlogdensError(f"decimal is {self.decimal!r}; give '.' or ','.")
        if self.delimiter is not None and not re.fullmatch(r"[\t !#-,/:-@\\^|~]", str(self.separator)):
            raise SymlogdensError(
                f"delimiter is {self.delimiter!r}; give a punctuation mark such as ';', or 'tab' or 'space'."
            )
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError):
            raise SymlogdensError(
                f"encoding is {self.encoding!r}; give one such as 'cp1252' or 'utf-16'."
            ) from None

    @property
    def separator(self) -> str | None:
        """The delimiter as a character."""
        return {"tab": "\t", "\\t": "\t", "space": " "}.get(str(self.delimiter), self.delimiter)


def default_names(count: int) -> list[str]:
    """Return the names of columns that have none."""
    return ["x"] if count == 1 else [f"x{number}" for number in range(1, count + 1)]


def _find(asked: Any, names: Sequence[str]) -> str:
    """Return the column of that name, else of that name but for case and spacing, else at that position."""
    if str(asked) in names:
        return str(asked)
    alike = [name for name in names if _loosen(name) == _loosen(str(asked))]
    if len(alike) == 1:
        return alike[0]
    if isinstance(asked, Integral) and -len(names) <= int(asked) < len(names):
        return names[int(asked)]
    problem = "Several columns are named like" if alike else "There is no column"
    raise SymlogdensError(f"{problem} {asked!r}; choose from {_listing(names)}.")


def _loosen(name: str) -> list[str]:
    return unicodedata.normalize("NFKC", name).casefold().split()


def _listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED_NAMES:,} more" if len(names) > _LISTED_NAMES else ""
    return ", ".join(map(repr, names[:_LISTED_NAMES])) + more
