"""Summarise a stream of batches on all cores, in bounded memory."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain, groupby, islice
from typing import cast

from symlogdens.data.rows import Batch, gather_blocks
from symlogdens.data.summary import Summary, merge_summaries, summarize_block

_MERGED_AT_ONCE = 8
_MOST_THREADS = 8  # each holds a few copies of a block; more would gain less time than they cost memory


def summarize_blocks(
    parts: Iterable[Batch | Summary], nan_policy: str, order: int | None
) -> Iterator[Summary]:
    """Yield a summary of each block of rows, and the summaries that are among the parts."""
    for summarised, run in groupby(parts, key=lambda part: isinstance(part, Summary)):
        if summarised:
            yield from cast(Iterator[Summary], run)
        else:
            yield from _summarize_on_threads(gather_blocks(cast(Iterator[Batch], run)), nan_policy, order)


def _summarize_on_threads(
    blocks: Iterator[list[Batch]], nan_policy: str, order: int | None
) -> Iterator[Summary]:
    """Yield the blocks' summaries in order, reading no further ahead than the threads can work."""
    work = partial(summarize_block, nan_policy=nan_policy, order=order)
    first = list(islice(blocks, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads = min(_count_cores(), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Summary]] = deque()
        for block in chain(first, blocks):
            running.append(pool.submit(work, block))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def merge_stream(summaries: Iterable[Summary]) -> Summary | None:
    """Return the sum of any number of summaries, holding only a few at a time; None if there are none."""
    held: list[Summary] = []
    for summary in summaries:
        held = [merge_summaries(held), summary] if len(held) == _MERGED_AT_ONCE else [*held, summary]
    return merge_summaries(held) if held else None


def _count_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
