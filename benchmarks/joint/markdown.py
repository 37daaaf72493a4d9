"""Markdown output."""

from collections.abc import Iterable, Sequence


def print_table(title: str, head: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    print(f"### {title}\n")
    for cells in (head, ["---"] * len(head), *lines):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
