"""Which columns of a table are the data, the weights and the counts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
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
        everything = isinstance(self.columns, str) and self.columns == "all" and "all" not in names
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
            asked = [self.columns] if np.ndim(self.columns) == 0 else self.columns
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

    def following(self, names: Sequence[str]) -> "Selection":
        """Return the selection for later files, once the first has settled the columns `names`."""
        return replace(self, columns=tuple(names))


def default_names(count: int) -> list[str]:
    """Return the names of columns that have none."""
    return ["x"] if count == 1 else [f"x{number}" for number in range(1, count + 1)]


def _find(asked: Any, names: Sequence[str]) -> str:
    """Return the column of that name, else of that name but for case and outer spaces, else at that position."""
    if str(asked) in names:
        return str(asked)
    alike = [name for name in names if name.strip().casefold() == str(asked).strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if isinstance(asked, Integral) and -len(names) <= int(asked) < len(names):
        return names[int(asked)]
    problem = "Several columns are named like" if alike else "There is no column"
    raise SymlogdensError(f"{problem} {asked!r}; choose from {_listing(names)}.")


def _listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED_NAMES:,} more" if len(names) > _LISTED_NAMES else ""
    return ", ".join(map(repr, names[:_LISTED_NAMES])) + more
