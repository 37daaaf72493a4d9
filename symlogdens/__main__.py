"""The process behind ``symlogdens`` and ``python -m symlogdens``."""

import gc

from symlogdens.cli import main


def run() -> None:
    """Run a command. Collecting garbage during imports and at exit would take a quarter of a small fit."""
    gc.set_threshold(100_000)
    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
