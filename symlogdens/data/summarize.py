"""One pass over any source of rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from symlogdens.data.histogram import Floats
from symlogdens.data.powers import choose_order
from symlogdens.data.progress import ProgressBar
from symlogdens.data.rows import Batch, check_tally, clean_rows
from symlogdens.data.selection import FileOptions, Selection
from symlogdens.data.stream import merge_stream, summarize_blocks
from symlogdens.data.summary import Summary, select_columns
from symlogdens.data.tables import is_path, is_table, library_of, read_chunks, read_table, to_numbers
from symlogdens.errors import SymlogdensError


def summarize(
    source: Any,
    columns: Any = None,
    weights: Any = None,
    counts: Any = None,
    nan_policy: str = "omit",
    order: int | None = None,
    *,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Summary:
    """Read rows once, in bounded memory and on all cores, and return their summary.

    Args:
        source: an array of shape (rows,) or (rows, columns), a list, a dict of columns, a pandas, Polars or
            Dask object, an iterable of chunks, a path, a glob, a list of paths, or "-" for standard input.
            Summaries, in a list or saved among the paths, are merged.
        columns: a name or position, a list of them, or "all". By default the numeric ones, if there are at
            most two or the table is in memory and has no others.
        weights: relative weights of the rows, as an array or the name of a column.
        counts: how often each row is repeated, likewise.
        nan_policy: "omit" leaves out and counts the rows with a missing value; "raise" refuses them.
        order: the highest total degree of the moments to keep; 0 keeps none, and is fastest.
        delimiter, decimal, encoding, sheet: for files that do not make them plain.

    >>> summary = summarize({"size": [1, 2, 4], "seen": [2, 1, 1]}, counts="seen")
    >>> summary
    Summary(columns=('size',), count=4, missing=0, order=24)
    >>> summary.moment(1)
    Fraction(2, 1)
    """
    if nan_policy not in ("omit", "raise"):
        raise SymlogdensError(f"nan_policy is {nan_policy!r}; give 'omit' or 'raise'.")
    choose_order(order, 1)
    options = FileOptions(delimiter, decimal, encoding, sheet)
    selection, extras = _split_arguments(columns, weights, counts)
    if library_of(source) == "dask":
        from symlogdens.data.cluster import summarize_collection

        summary = summarize_collection(source, selection, extras, nan_policy, order)
    else:
        with ProgressBar() as bar:
            parts = _read(source, selection, extras, options, bar)
            summary = merge_stream(_track(summarize_blocks(parts, nan_policy, order), bar))
    if summary is None:
        raise SymlogdensError("The data has no rows; give some rows of numbers.")
    check_tally(summary.tally)
    return summary


def iterate_rows(
    source: Any, columns: Any = None, weights: Any = None, counts: Any = None
) -> Iterator[tuple[Floats, Floats | None]]:
    """Yield a source's usable rows in chunks of shape (n, dim), each with its weights (None: all 1)."""
    selection, extras = _split_arguments(columns, weights, counts)
    for part in _read(source, selection, extras, FileOptions(), ProgressBar()):
        if isinstance(part, Summary):
            raise SymlogdensError("A summary does not keep its rows; give the data itself.")
        values, row_weights, tally = clean_rows([part], "omit")
        if tally.count:
            yield np.column_stack(values), row_weights


def _split_arguments(columns: Any, weights: Any, counts: Any) -> tuple[Selection, dict[str, Any]]:
    """Separate what names columns from the weights and counts that are given as arrays."""
    given = {name: value for name, value in (("weights", weights), ("counts", counts)) if value is not None}
    named = {name: value for name, value in given.items() if isinstance(value, str)}
    return Selection(columns, **named), {name: value for name, value in given.items() if name not in named}


def _read(
    source: Any, selection: Selection, extras: Mapping[str, Any], options: FileOptions, bar: ProgressBar
) -> Iterator[Batch | Summary]:
    """Yield the source's batches, with their share of the `extras`, and any summaries among them."""
    arrays = {name: np.atleast_1d(to_numbers(values, name)) for name, values in extras.items()}
    rows, summaries = 0, 0
    for part in _open_source(source, selection, options, bar):
        if isinstance(part, Summary):
            summaries += 1
            yield part
            continue
        sliced: dict[str, Any] = {name: values[rows : rows + len(part)] for name, values in arrays.items()}
        rows += len(part)
        if any(len(values) < len(part) for values in sliced.values()):
            break
        yield replace(part, **sliced)
    if summaries and not rows and (arrays or selection.weights or selection.counts):
        raise SymlogdensError("A summary cannot be weighted afterwards; give the weights when it is made.")
    for name, values in arrays.items():
        if len(values) != rows:
            found = f"{rows:,}" if len(values) > rows else f"at least {rows:,}"
            raise SymlogdensError(
                f"There are {len(values):,} {name} for {found} rows; give one for each row."
            )


def _open_source(
    source: Any, selection: Selection, options: FileOptions, bar: ProgressBar
) -> Iterable[Batch | Summary]:
    if isinstance(source, str | PathLike):
        source = [Path(source)]
    if isinstance(source, Summary):
        source = [source]
    if library_of(source) == "polars" and hasattr(source, "collect_batches"):
        from symlogdens.data.files import read_lazy

        return read_lazy(source, selection, take_all=True)
    if is_table(source):
        return [read_table(source, selection)]
    if not isinstance(source, Iterable) or isinstance(source, bytes) or hasattr(source, "readline"):
        raise SymlogdensError(
            f"The data is of type {type(source).__name__}; give an array, a data frame, a path, "
            "or an iterable of chunks."
        )
    stream = iter(source)
    first = list(islice(stream, 1))
    if first and is_path(first[0]):
        from symlogdens.data.files import read_files

        return read_files([*first, *stream], selection, options, bar.set_share)
    if first and isinstance(first[0], Summary):
        return (select_columns(summary, selection) for summary in chain(first, stream))
    return read_chunks(chain(first, stream), selection)


def _track(summaries: Iterable[Summary], bar: ProgressBar) -> Iterator[Summary]:
    for summary in summaries:
        bar.add_rows(summary.count)
        yield summary
