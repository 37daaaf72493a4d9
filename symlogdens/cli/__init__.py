"""The command line: results on standard output, notes on standard error, a refusal as one line."""

import sys

from symlogdens.errors import SymlogdensError


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit."""
    from symlogdens.cli.commands import app

    try:
        status = app(arguments, prog_name="symlogdens", standalone_mode=False)
    except Exception as error:
        usage = hasattr(error, "format_message")
        if not usage and not isinstance(error, SymlogdensError | OSError):
            raise
        message = f"{error.format_message()} See --help." if usage else str(error)  # type: ignore[attr-defined]
        print("symlogdens:", " ".join(message.splitlines()), file=sys.stderr)
        status = 2 if usage else 1
    sys.exit(status or 0)
