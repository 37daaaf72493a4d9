"""``python -m symlogdens``."""

from symlogdens.cli import main

if __name__ == "__main__":
    main()
