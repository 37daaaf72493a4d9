"""The record that every search keeps of what it tried."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Candidate:
    """One model that a search tried.

    `settings` names it (such as ``{"nu": 4, "delta": 2}``). A valid one has a `score`, measured by
    `criterion`, where lower is better; a refused one has the `reason`.
    """

    settings: dict[str, int | float | str]
    criterion: str
    score: float | None = None
    reason: str | None = None
    chosen: bool = False
