"""What a density of one variable and one of several have in common."""

import os
from typing import Any


class Result:
    """Prints, exports and saves itself, and offers the entries of its `details` as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("details", ()):
            return self.details[name]
        return object.__getattribute__(self, name)

    def latex(self, digits: int | None = None) -> str:
        """The formula for an amsmath display. By default its numbers have the fewest digits that are safe."""
        from symlogdens.output.formulas import latex

        return latex(self, digits)

    def code(self, language: str = "python") -> str:
        """A self-contained function for `pdf`: "python", "c", "r", "julia" or "mathematica"."""
        from symlogdens.output.code import code

        return code(self, language)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a JSON file that `symlogdens.load` reads back."""
        from symlogdens.output.saving import save

        save(self, path)

    def __repr__(self) -> str:
        from symlogdens.output.formulas import text

        return text(self)

    def _repr_latex_(self) -> str:
        from symlogdens.output.formulas import notebook

        return notebook(self)
