"""Arrays, lists, dicts, and pandas and Polars objects, as batches of numeric columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Number
from os import PathLike
from typing import Any

import numpy as np

from symlogdens.data.rows import Batch
from symlogdens.data.selection import Selection, default_names
from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_COLUMNS

_LISTED_ROWS = 2**16
_NUMERAL = re.compile(r"\s*[-+]?[0-9.]+(e[-+]?[0-9]+)?\s*", re.IGNORECASE)


def library_of(source: object) -> str:
    """Name the library that an object comes from, without importing any."""
    packages = (kind.__module__.partition(".")[0] for kind in type(source).__mro__)
    return next((package for package in packages if package in ("pandas", "polars", "dask", "pyarrow")), "")


def is_path(item: object) -> bool:
    """Tell the name of a file in a list from a number written as text."""
    return isinstance(item, PathLike) or (isinstance(item, str) and not _NUMERAL.fullmatch(item))


def is_table(source: Any) -> bool:
    """Tell one table in memory from an iterable of chunks."""
    if not isinstance(source, list | tuple):
        return isinstance(source, Mapping | range) or hasattr(source, "__array__")
    if not source or _is_cell(source[0]):
        return not source or not is_path(source[0])
    if isinstance(source[0], list | tuple):
        return all(isinstance(row, list | tuple) and len(row) == len(source[0]) for row in source)
    shapes: set[tuple[int, ...]] = {getattr(chunk, "shape", ()) for chunk in source}
    if len(shapes) == 1 and len(shape := shapes.pop()) == 1 and 1 < shape[0] < min(len(source), MAX_COLUMNS):
        raise SymlogdensError(
            f"A list of {len(source):,} arrays of {shape[0]} values could be rows or chunks of one column; "
            "pass np.array(data) for rows or np.concatenate(data) for one column."
        )
    return False


def read_table(table: Any, selection: Selection, is_chunk: bool = False) -> Batch:
    """Return the selected columns of one table, without copying those that are already numeric arrays."""
    names, columns = _split_columns(table, is_chunk)
    resolved = _resolve(names, columns, selection)
    return resolved.batch({name: to_numbers(columns[names.index(name)], name) for name in resolved.needed})


def resolve_table(table: Any, selection: Selection) -> Selection:
    """Return the selection in the exact names of a table's columns."""
    return _resolve(*_split_columns(table, is_chunk=True), selection)


def _resolve(names: list[str], columns: list[Any], selection: Selection) -> Selection:
    """Where no column has a numeric type all are tried, so that a refusal names the cell at fault."""
    numeric = [name for name, column in zip(names, columns, strict=True) if _is_numeric(column)] or names
    return selection.resolve(names, numeric, take_all=len(numeric) == len(names))


def read_chunks(chunks: Iterable[Any], selection: Selection) -> Iterator[Batch]:
    """Yield a batch for each chunk. Single numbers, and tuples or dicts of them, are rows."""
    names = None
    stream = iter(chunks)
    for chunk in stream:
        if _is_cell(chunk) or isinstance(chunk, tuple):
            chunk = [chunk, *islice(stream, _LISTED_ROWS)]
        elif isinstance(chunk, Mapping) and all(map(_is_cell, chunk.values())):
            records = [chunk, *islice(stream, _LISTED_ROWS)]
            chunk = {name: [record.get(name) for record in records] for name in chunk}
        batch = read_table(chunk, selection, is_chunk=True)
        if not len(batch):
            continue
        names = names or list(batch.columns)
        if set(batch.columns) != set(names):
            raise SymlogdensError(
                f"One chunk has the numeric columns {names} and a later one {list(batch.columns)}; "
                "give every chunk the same columns, or name them with columns=[...]."
            )
        # The stream may fill the same buffer again before this batch is summarised.
        extras = (None if extra is None else extra.copy() for extra in (batch.weights, batch.counts))
        yield Batch({name: batch.columns[name].copy() for name in names}, *extras)


def to_numbers(column: Any, name: str) -> np.ndarray:
    """Return a column as a numeric array in which NaN marks what is missing."""
    if isinstance(column, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(column), np.nan, to_numbers(column.data, name))
    values = _to_array(column)
    if values.dtype.kind in "fiub":
        return values
    if values.dtype.kind in "OUS":
        if library_of(column) == "pandas":
            values = column.to_numpy(dtype=object, na_value=np.nan)
        return np.array([_to_number(cell, name) for cell in values.ravel().tolist()]).reshape(values.shape)
    raise SymlogdensError(f"Column {name!r} holds {values.dtype} values; convert them to real numbers.")


def _to_number(cell: Any, name: str) -> float:
    try:
        return np.nan if cell is None else float(cell)
    except (TypeError, ValueError, OverflowError):
        raise SymlogdensError(
            f"Column {name!r} holds {cell!r:.60}, which is not a number; correct it or leave the column out."
        ) from None


def _to_array(data: Any) -> np.ndarray:
    try:
        return np.asanyarray(data) if isinstance(data, np.ma.MaskedArray) else np.asarray(data)
    except ValueError:
        raise SymlogdensError(
            "The rows differ in length; give each row one number for each column."
        ) from None


def _is_cell(item: Any) -> bool:
    return item is None or isinstance(item, Number | str | np.generic) or type(item).__name__ == "NAType"


def _is_numeric(column: Any) -> bool:
    """Whether a column holds numbers, as opposed to text, dates, categories or truth values."""
    if library_of(column) == "polars":
        return column.dtype.is_numeric()
    if getattr(column.dtype, "name", "") == "object":
        cells = (cell for cell in np.asarray(column)[:1000] if cell is not None and cell is not np.nan)
        return isinstance(first := next(cells, None), Number) and not isinstance(first, bool)
    return column.dtype.kind in "fiu"


def _split_columns(table: Any, is_chunk: bool) -> tuple[list[str], list[Any]]:
    """Return the names of a table's columns, and the columns."""
    library = library_of(table)
    if library == "polars" and hasattr(table, "columns"):
        return table.columns, table.get_columns()
    if library == "pyarrow" and hasattr(table, "column_names"):
        return table.column_names, [np.asarray(column) for column in table.columns]
    if isinstance(table, Mapping) or (library == "pandas" and hasattr(table, "columns")):
        items = list(table.items())
        columns = [
            column if library_of(column) in ("pandas", "polars") else _to_array(column) for _, column in items
        ]
        return [str(name) for name, _ in items], [np.atleast_1d(c) if np.ndim(c) == 0 else c for c in columns]
    if library in ("pandas", "polars"):
        return ["x" if table.name in (None, "") else str(table.name)], [table]
    array = _to_array(table)
    if array.dtype.names:
        return list(array.dtype.names), [array[name] for name in array.dtype.names]
    check_shape(array.shape, is_chunk)
    columns = [array] if array.ndim == 1 else list(array.T)
    return default_names(len(columns)), columns


def check_shape(shape: tuple[int, ...], is_chunk: bool) -> None:
    """Refuse an array that is not a column, or rows by columns. A chunk may have fewer rows than columns."""
    if len(shape) not in (1, 2):
        raise SymlogdensError(
            f"The data has shape {shape}; give an array of shape (rows,) or (rows, columns), a data frame, "
            "a path, or an iterable of chunks."
        )
    if len(shape) == 2 and 0 < shape[0] < shape[1] and (shape[1] > MAX_COLUMNS or not is_chunk):
        raise SymlogdensError(
            f"The data has shape {shape}, that is {shape[0]:,} rows of {shape[1]:,} columns; "
            "if each variable is a row, transpose it (data.T)."
        )
