"""One pass over any source of rows."""

from dataclasses import replace
from typing import Any

from symlogdens.data.rows import check_tally
from symlogdens.data.selection import Selection
from symlogdens.data.stream import merge_stream, summarize_blocks
from symlogdens.data.summary import Summary
from symlogdens.data.tables import is_table, read_chunks, read_table, to_numbers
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
) -> Summary:
    """Summarise rows in one pass."""
    if isinstance(source, Summary):
        return source
    extras = {"weights": weights, "counts": counts}
    selection = Selection(columns, **{k: v for k, v in extras.items() if isinstance(v, str)})
    arrays = {k: to_numbers(v, k) for k, v in extras.items() if v is not None and not isinstance(v, str)}
    batches: Any = (
        [replace(read_table(source, selection), **arrays)]
        if is_table(source)
        else read_chunks(source, selection)
    )
    summary = merge_stream(summarize_blocks(batches, nan_policy, order))
    if summary is None:
        raise SymlogdensError("The data has no rows; give some rows of numbers.")
    check_tally(summary.tally)
    return summary
