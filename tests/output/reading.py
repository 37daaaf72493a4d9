"""Read printed LaTeX back as a function, and compile it, as a reader would."""

import re
import shutil
import subprocess

import mpmath
import pytest

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def compile_formulas(formulas, folder):
    """Fail unless pdflatex sets every formula with no error and nothing overfull."""
    body = "\n".join(f"\\[\n{formula}\n\\]" for formula in formulas)
    source = (
        f"\\documentclass{{article}}\\usepackage{{amsmath}}\\begin{{document}}\n{body}\n\\end{{document}}"
    )
    compile_document(source, folder)


def compile_document(source, folder):
    (folder / "check.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "check.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0 and "Overfull" not in run.stdout, run.stdout[-2000:]


def _to_python(latex):
    latex = re.sub(r"\\begin\{cases\}(.*?)&(.*?)\\\\(.*?)&.*?\\end\{cases\}", r"(\1 \2 else \3)", latex)
    latex = re.sub(r"\\(?:operatorname|text)\{(.*?)\}", r"\1", latex).replace("'", "p")
    latex = re.sub(r"\\(?:left|right|Bigl|Bigr|quad)|\{\}|\\\\|&|\n", " ", latex)
    latex = re.sub(r"(\d) \\times 10\^\{(-?\d+)\}", r"\1e\2", latex)
    latex = re.sub(r"([a-zA-Z])_\{(\d+)(?:,(\d+))?\}", r"\1\2\3", latex)
    latex = re.sub(r"\\arctan\s+([a-z]\d*)", r"\\arctan(\1)", latex).replace(r"\infty", "inf")
    latex = re.sub(r"\|([^|]*)\|", r"abs(\1)", latex).replace("}{", "}/{").replace("e^{", "exp{")
    latex = re.sub(r"\\(?:,|times|cdot)", "*", latex).replace(r"\frac", "").replace("\\", "")
    return latex.replace("^", "**").replace("{", "(").replace("}", ")")


def read_equations(latex):
    """The equations as {left side: right side} in Python syntax, without those that name columns."""
    latex = re.sub(r"\\(?:begin|end)\{aligned\}", "", latex.replace("\\]\n\\[", "\\\\")).strip()
    rows = re.split(r"\\\\\s*(?=[^&\n]* = )", latex.replace("&=", "="))
    sides = (row.split(" = ", 1) for row in rows if r"= \text" not in row and not row.startswith("P("))
    return {_to_python(left).strip(): _to_python(right) for left, right in sides}


def read_formula(latex):
    """The printed density, and its printed ends. Nothing of the package is used."""
    equations = read_equations(latex)
    head = next(iter(equations))
    formula, interval = equations.pop(head).rsplit(",", 1)
    names = {name: getattr(mpmath, name) for name in ("exp", "log", "sqrt", "pi", "inf")} | {
        "arctan": mpmath.atan
    }

    def evaluate(source, values):
        exact = re.sub(r"(?<![a-z\d])(\d+\.?\d*(?:e-?\d+)?)", r"mpf('\1')", source.strip())
        return eval(exact, {"mpf": mpmath.mpf, **names, **values})

    def density(point):
        values = {head[2]: mpmath.mpf(point)}
        values |= {name: evaluate(source, values) for name, source in equations.items()}
        return evaluate(formula, values)

    lower, _, upper = interval.split("<")
    return density, (evaluate(lower, {}), evaluate(upper, {}))
