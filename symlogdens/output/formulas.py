"""A density of any kind as LaTeX or as plain text."""

from typing import Any

from symlogdens.density.density import Density
from symlogdens.output.typeset.layout import Equation, to_latex, to_text
from symlogdens.output.typeset.univariate import density_equations


def _equations(density: Any, digits: int | None) -> list[Equation]:
    single = isinstance(density, Density)
    if single and not hasattr(density.form, "joint"):
        return density_equations(density, digits)
    from symlogdens.output.typeset.joint import joint_equations, marginal_equations

    return marginal_equations(density.form, digits) if single else joint_equations(density, digits)


def latex(density: Any, digits: int | None = None) -> str:
    """The formula for an amsmath display."""
    return to_latex(_equations(density, digits))


def text(density: Any, digits: int | None = None) -> str:
    """The formula for a terminal."""
    return to_text(_equations(density, digits))


def notebook(density: Any) -> str:
    """The formula for MathJax, which has no pages and lacks LaTeX's text commands."""
    markup = latex(density).replace("\n\\end{aligned}\n\\]\n\\[\n\\begin{aligned}", " \\\\")
    return f"$${markup}$$"
