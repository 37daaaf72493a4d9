"""Batches of rows, and the rules that decide which rows count and by how much."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symlogdens.data.histogram import Floats
from symlogdens.errors import SymlogdensError

_BLOCK_VALUES = 2**21  # 16 MB: enough that building a block's histogram costs little beside sorting it
_LARGEST_WEIGHT = 1e250


@dataclass(frozen=True, eq=False)
class Batch:
    """Some rows: numeric arrays of shape (n,) by column name, and perhaps their weights and counts."""

    columns: dict[str, np.ndarray]
    weights: np.ndarray | None = None
    counts: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name, values in (*self.columns.items(), ("weights", self.weights), ("counts", self.counts)):
            if values is not None and values.shape != (len(self),):
                raise SymlogdensError(
                    f"There are {len(self):,} rows, but {name!r} has shape {values.shape}; "
                    "give one number a row."
                )

    def __len__(self) -> int:
        return next(iter(self.columns.values())).size

    def __getitem__(self, rows: slice) -> "Batch":
        extras = (None if extra is None else extra[rows] for extra in (self.weights, self.counts))
        return Batch({name: values[rows] for name, values in self.columns.items()}, *extras)


@dataclass(frozen=True)
class Tally:
    """The rows kept, those left out as missing or for a weight of 0, and Σw and Σw² over the kept."""

    count: int
    missing: int
    weightless: int
    weight: Fraction
    squared_weight: Fraction

    def __post_init__(self) -> None:
        totals = (self.count, self.weight, self.squared_weight)
        if any(total < 0 for total in (self.missing, self.weightless, *totals)) or any(totals) != all(totals):
            raise SymlogdensError("The counts and weights of a summary must be positive.")
        if self.count >= 2**100 or self.weight**2 > 2 * self.count * self.squared_weight:
            raise SymlogdensError("The weights of a summary do not agree with its count of rows.")
        if 2 * self.weight**2 < self.squared_weight:
            raise SymlogdensError("The squared weights of a summary do not agree with its weights.")

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.count + other.count,
            self.missing + other.missing,
            self.weightless + other.weightless,
            self.weight + other.weight,
            self.squared_weight + other.squared_weight,
        )

    @property
    def effective_count(self) -> float:
        """(Σw)²/Σw²: the number of equally weighted rows that would be as informative."""
        return float(self.weight**2 / self.squared_weight)


def check_tally(tally: Tally) -> None:
    """Refuse data of which nothing, or only one row among many, is left."""
    if tally.weightless and tally.count < 2:
        raise SymlogdensError(
            f"The weights (or counts) are 0 for {tally.weightless:,} of the "
            f"{tally.weightless + tally.count:,} rows, which leaves too few; "
            "give positive weights to several rows."
        )
    if not tally.count:
        cause = (
            f"All {tally.missing:,} rows have a missing value" if tally.missing else "The data has no rows"
        )
        raise SymlogdensError(f"{cause}; give some rows of numbers.")


def gather_blocks(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Cut and group batches of any sizes into blocks, without copying.

    A huge batch is in memory already, so its blocks may be up to four times as large, which is quicker.
    """
    block: list[Batch] = []
    filled = 0
    for batch in batches:
        usual = _BLOCK_VALUES // len(batch.columns)
        size = max(min(-(-len(batch) // 4), 4 * usual), usual, filled)
        while filled + len(batch) > size:
            yield [*block, batch[: size - filled]]
            batch, block, filled = batch[size - filled :], [], 0
        block.append(batch)
        filled += len(batch)
    if block:
        yield block


def clean_rows(block: Sequence[Batch], nan_policy: str) -> tuple[list[Floats], Floats | None, Tally]:
    """Join batches that have the same columns, and leave out the rows that do not count.

    Returns the columns in float64, the rows' weights times counts (None: all 1), and the tally.
    """
    first, size = block[0], sum(map(len, block))
    columns = [_join([batch.columns[name] for batch in block]) for name in first.columns]
    weights, counts = (
        None if getattr(first, extra) is None else _join([getattr(batch, extra) for batch in block])
        for extra in ("weights", "counts")
    )
    labels = [*(f"column {name!r}" for name in first.columns), "the weights", "the counts"]
    absent = _find_missing(zip(labels, [*columns, weights, counts], strict=True), nan_policy)
    if weights is None and counts is None:
        if absent is not None:
            columns = [values[~absent] for values in columns]
        count = len(columns[0])
        return columns, None, Tally(count, size - count, 0, Fraction(count), Fraction(count))

    weights, counts = (np.ones(size) if extra is None else extra for extra in (weights, counts))
    _check_weights(weights, counts)
    absent = np.zeros(size, dtype=bool) if absent is None else absent
    kept = ~absent & (weights > 0) & (counts > 0)
    missing = int(np.nan_to_num(counts[absent], nan=1).sum())
    weightless = int((~absent & ~kept).sum())
    weights, counts = weights[kept], counts[kept]
    largest = weights.max(initial=1 / _LARGEST_WEIGHT)
    relative = weights / largest  # so that squares neither overflow nor vanish
    weight, squared = (Fraction((counts * relative**k).sum()) * Fraction(largest) ** k for k in (1, 2))
    tally = Tally(int(counts.sum()), missing, weightless, weight, squared)
    return [values[kept] for values in columns], weights * counts, tally


def _join(arrays: Sequence[np.ndarray]) -> Floats:
    if len(arrays) == 1:
        return np.ascontiguousarray(arrays[0], np.float64)
    return np.concatenate(arrays, dtype=np.float64)


def _find_missing(arrays: Iterable[tuple[str, Floats | None]], nan_policy: str) -> np.ndarray | None:
    """Return which rows hold a NaN (None if none does), and refuse infinities."""
    absent = None
    for label, values in arrays:
        if values is None or np.isfinite(values).all():
            continue
        if np.isinf(values).any():
            raise SymlogdensError(
                f"There is an infinite value ({values[np.isinf(values)][0]}) in {label}; "
                "remove that row, or write NaN if the value is missing."
            )
        if nan_policy == "raise":
            raise SymlogdensError(
                f"There is a missing value (NaN) in {label}; pass nan_policy='omit' to leave such rows out."
            )
        absent = np.isnan(values) if absent is None else absent | np.isnan(values)
    return absent


def _check_weights(weights: Floats, counts: Floats) -> None:
    if (weights < 0).any():
        raise SymlogdensError(f"The weights include {weights[weights < 0][0]:g}; weights cannot be negative.")
    if (weights > _LARGEST_WEIGHT).any():
        raise SymlogdensError(f"The weights reach {np.nanmax(weights):g}; divide them all by a constant.")
    wrong = (counts < 0) | (counts > 2**53) | (counts > np.floor(counts))
    if wrong.any():
        raise SymlogdensError(
            f"The counts include {counts[wrong][0]:g}; counts are whole numbers of repeats, from 0 to 2^53. "
            "Pass other numbers as weights."
        )
