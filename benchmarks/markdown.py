"""Markdown output."""

from collections.abc import Iterable, Sequence


def print_table(head: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    for cells in (head, ["---"] * len(head), *lines):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
