"""Dask collections, summarised by a tree reduction on the user's own scheduler."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import dask
import dask.array
import numpy as np

from symlogdens.data.rows import gather_blocks
from symlogdens.data.selection import Selection
from symlogdens.data.stream import merge_stream
from symlogdens.data.summary import Summary, summarize_block
from symlogdens.data.tables import check_shape, library_of, read_table, resolve_table, to_numbers
from symlogdens.errors import SymlogdensError

_BRANCHES = 8


def summarize_collection(
    collection: Any, selection: Selection, extras: Mapping[str, Any], nan_policy: str, order: int | None
) -> Summary | None:
    """Summarise each partition where it lives, and merge. `extras` are weights or counts given as arrays.

    Every task is a pure function of its inputs, so the scheduler may run any of them again.
    """
    if isinstance(collection, dask.array.Array):
        if not np.isnan(collection.shape).any():
            check_shape(collection.shape, is_chunk=False)
        collection = (
            collection.rechunk({1: -1})
            if collection.ndim == 2 and collection.numblocks[1] > 1
            else collection
        )
    elif getattr(collection, "ndim", 1) == 2:
        selection = resolve_table(collection._meta, selection)
        collection = collection[[name for name in collection.columns if str(name) in selection.needed]]
    aligned = {name: _align(values, collection, name) for name, values in extras.items()}
    tasks = [
        dask.delayed(_summarize_partition)(
            partition, selection, {name: parts[index] for name, parts in aligned.items()}, nan_policy, order
        )
        for index, partition in enumerate(_partitions(collection))
    ]
    while len(tasks) > 1:
        tasks = [dask.delayed(_merge)(*tasks[at : at + _BRANCHES]) for at in range(0, len(tasks), _BRANCHES)]
    return tasks[0].compute()


def _partitions(collection: Any) -> list[Any]:
    if not hasattr(collection, "to_delayed"):
        raise SymlogdensError(
            "Only Dask arrays, frames, series and bags can be summarised; compute this first."
        )
    parts = collection.to_delayed()
    return list(parts.ravel() if isinstance(parts, np.ndarray) else parts)


def _align(values: Any, collection: Any, name: str) -> list[Any]:
    """Cut weights or counts into the collection's partitions."""
    if isinstance(collection, dask.array.Array) and np.shape(values) == collection.shape[:1]:
        return _partitions(dask.array.asarray(values).rechunk(collection.chunks[:1]))
    if library_of(values) == "dask" and values.npartitions == collection.npartitions:
        return _partitions(values)
    raise SymlogdensError(
        f"The {name} do not line up with the Dask collection; give one number a row, in the same partitions, "
        "or the name of a column."
    )


def _summarize_partition(
    partition: Any, selection: Selection, extras: Mapping[str, Any], nan_policy: str, order: int | None
) -> Summary | None:
    arrays: dict[str, Any] = {name: to_numbers(values, name) for name, values in extras.items()}
    blocks = gather_blocks([replace(read_table(partition, selection, is_chunk=True), **arrays)])
    return merge_stream(summarize_block(block, nan_policy, order) for block in blocks)


def _merge(*parts: Summary | None) -> Summary | None:
    return merge_stream(part for part in parts if part is not None)
