"""Files and standard input. A file's first bytes, not its name, say what it is."""

import bz2
import csv
import glob
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from symlogdens.data.rows import Batch
from symlogdens.data.selection import FileOptions, Selection
from symlogdens.data.summary import Summary, select_columns
from symlogdens.data.tables import check_shape, read_table
from symlogdens.data.text import read_text
from symlogdens.errors import SymlogdensError

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_SCANNERS: dict[bytes, Callable[..., pl.LazyFrame]] = {b"PAR1": pl.scan_parquet, b"ARROW1": pl.scan_ipc}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PANDAS_INDEX = "__index_level_0__"
_MAPPED_BYTES = 2**24
_DAMAGE = (
    EOFError,
    zlib.error,
    lzma.LZMAError,
    csv.Error,
    UnicodeError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)


def read_files(
    patterns: Sequence[str | os.PathLike[str]],
    selection: Selection,
    options: FileOptions,
    report: Callable[[float], None],
) -> Iterator[Batch | Summary]:
    """Yield each file's rows in batches, or the summary it holds, and `report` the share that is read.

    The first file settles the columns; later ones may spell or order them otherwise.
    """
    if not all(isinstance(pattern, str | os.PathLike) for pattern in patterns):
        raise SymlogdensError(
            "Paths and other data are mixed in one list; summarise them apart, and add the two."
        )
    paths = [path for pattern in patterns for path in _expand(os.fspath(pattern))]
    names: list[str] = []
    for done, path in enumerate(paths):
        try:
            with _open(path) as stream:
                for part, share in _read(stream, path, selection, options):
                    if share is not None:
                        report((done + share) / len(paths))
                    names = names or list(part.columns)
                    yield _rename(part, names)
        except SymlogdensError as error:
            raise SymlogdensError(
                str(error) if str(error).startswith(path) else f"{_label(path)}: {error}"
            ) from None
        except OSError as error:
            raise SymlogdensError(f"{_label(path)}: It cannot be read ({error.strerror or error}).") from None
        except _DAMAGE as error:
            cause = str(error).splitlines()[0]
            raise SymlogdensError(
                f"{_label(path)}: It is damaged or cut short ({cause}); export it again."
            ) from None
        selection = replace(selection, columns=names or selection.columns)


def read_lazy(frame: pl.LazyFrame, selection: Selection, take_all: bool) -> Iterator[Batch]:
    """Yield the selected columns of a lazy frame as Polars streams them."""
    schema = frame.collect_schema()
    numeric = [name for name, dtype in schema.items() if dtype.is_numeric() and name != _PANDAS_INDEX]
    resolved = selection.resolve(schema.names(), numeric, take_all and len(numeric) == len(schema))
    for table in frame.select(
        pl.nth([schema.names().index(name) for name in resolved.needed])
    ).collect_batches():
        yield read_table(table, resolved)


def _expand(pattern: str) -> list[str]:
    """Return the files that a path, a glob or a folder of Parquet parts stands for."""
    path = os.path.expanduser(pattern)
    if os.path.isdir(path):
        found = sorted(map(str, Path(path).rglob("*.parquet")))
        problem = (
            f"The folder {pattern!r} holds no Parquet files; name its files with a pattern such as '*.csv'."
        )
    else:
        found = [path] if path == "-" or os.path.exists(path) else sorted(glob.glob(path, recursive=True))
        found = [match for match in found if not os.path.isdir(match)]
        problem = f"No file is named {pattern!r:.200}; check the path."
    if not found:
        raise SymlogdensError(problem)
    return found


def _open(path: str) -> AbstractContextManager[Any]:
    if path != "-":
        return open(path, "rb")
    stream = sys.stdin.buffer
    return nullcontext(stream if hasattr(stream, "peek") else io.BufferedReader(io.BytesIO(stream.read())))


def _label(path: str) -> str:
    return "standard input" if path == "-" else path


def _read(
    stream: io.BufferedReader, path: str, selection: Selection, options: FileOptions
) -> Iterator[tuple[Batch | Summary, float | None]]:
    """Yield each part of one file, with the share of the file that is read by then if that is known."""
    start = stream.peek(64)
    on_disk = path != "-" and os.path.isfile(path)
    if re.match(rb'\s*\{\s*"', start):
        yield _load_summary(path, selection), 1.0
    elif start.startswith(tuple(_SCANNERS)):
        scan = next(scan for magic, scan in _SCANNERS.items() if start.startswith(magic))
        frame = scan(os.path.abspath(path), glob=False) if on_disk else scan(io.BytesIO(stream.read()))
        total, rows = frame.select(pl.len()).collect().item(), 0
        for batch in read_lazy(frame, selection, take_all=False):
            rows += len(batch)
            yield batch, rows / max(total, 1)
    elif start.startswith(b"\x93NUMPY"):
        yield from _read_npy(path if on_disk else stream.read(), selection)
    elif start.startswith(_WORKBOOKS):
        from symlogdens.data.workbook import read_workbook

        yield read_workbook(stream.read(), selection, options), 1.0
    else:
        wrap = next((wrap for magic, wrap in _DECOMPRESSORS.items() if start.startswith(magic)), nullcontext)
        with wrap(stream) as text:
            for batch in read_text(text, selection, options):
                yield batch, stream.tell() / max(os.path.getsize(path), 1) if on_disk else None


def _read_npy(content: str | bytes, selection: Selection) -> Iterator[tuple[Batch, float]]:
    """Map the file afresh for each batch, since a map keeps every page it has read resident."""

    def load() -> np.ndarray:
        try:
            return (
                np.load(content, mmap_mode="r") if isinstance(content, str) else np.load(io.BytesIO(content))
            )
        except ValueError as error:
            raise SymlogdensError(f"It is not a whole array of numbers ({error}); save it again.") from None

    array = load()
    check_shape(array.shape, is_chunk=False)
    step = max(1, _MAPPED_BYTES // max(array[:1].nbytes, 1))
    for start in range(0, len(array), step):
        part = np.array((load() if isinstance(content, str) else array)[start : start + step])
        yield read_table(part, selection, is_chunk=True), (start + len(part)) / len(array)


def _load_summary(path: str, selection: Selection) -> Summary:
    from symlogdens.output.saving import load

    if path == "-":
        raise SymlogdensError("It holds JSON; name a saved summary by its path, and give rows as CSV.")
    saved = load(path)
    if not isinstance(saved, Summary):
        raise SymlogdensError("It holds a saved density, not data; read it with load (symlogdens show).")
    return select_columns(saved, selection)


def _rename(part: Batch | Summary, names: list[str]) -> Batch | Summary:
    if isinstance(part, Summary):
        return replace(part, columns=tuple(names))
    return replace(part, columns=dict(zip(names, part.columns.values(), strict=True)))
