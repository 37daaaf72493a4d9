"""A progress bar on standard error, shown only on a terminal and only for long work."""

import sys
import time
from contextlib import ExitStack
from typing import Any

_QUIET_SECONDS = 0.5


class ProgressBar(ExitStack):
    """A context in which `add_rows` and `set_share` move the bar. It leaves nothing on the screen."""

    def __init__(self) -> None:
        super().__init__()
        self._on_terminal = sys.stderr is not None and sys.stderr.isatty()
        self._started = time.monotonic()
        self._rows = 0
        self._share: float | None = None
        self._display: Any = None

    def set_share(self, share: float) -> None:
        """Record the share of the source that is read, where that is known."""
        self._share = share

    def add_rows(self, rows: int) -> None:
        """Record that more rows are summarised."""
        self._rows += rows
        if not self._on_terminal or time.monotonic() - self._started < _QUIET_SECONDS:
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            self._display = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._display.add_task("", total=None)
            self.enter_context(self._display)
        self._display.update(
            self._display.task_ids[0],
            description=f"Summarising {self._rows:,} rows",
            total=None if self._share is None else 1,
            completed=self._share,
        )
