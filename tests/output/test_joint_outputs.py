import re
import shutil
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pytest

import symlogdens as sld
from tests.output.reading import compile_formulas, needs_pdflatex, read_equations
from tests.output.test_code import RUNNERS, needs_compiler, run_c, run_python, run_script

NAMES = (r"cost_$ (%) \input{x}", "lambda", "größe */")


@cache
def table(dim):
    rng = np.random.default_rng(4)
    first = rng.gamma(4, size=600)
    columns = first, np.sqrt(first) * rng.normal(3, 0.5, 600) + 6 * (rng.random(600) < 0.3), rng.normal(first)
    return dict(zip(NAMES[:dim], columns, strict=False))


@cache
def joint(kind):
    options = {
        "default": {},
        "bounded": {"support": {0: (0, None)}},
        "moments": {"method": "moments", "nu": 3, "delta": 0, "p": 3},
        "gram-schmidt": {"method": "gram-schmidt"},
    }
    if kind == "far":
        return sld.fit({name: 1e9 + values for name, values in table(2).items()})
    return sld.fit(table(3)) if kind == "three" else sld.fit(table(2), **options[kind])


KINDS = ["default", "bounded", "moments", "gram-schmidt", "three", "far"]


def probe_points(j):
    points = j.rvs(20, random_state=0)
    return np.vstack([points, points[0] - 50, np.full(points.shape[1], np.inf)])


@pytest.mark.parametrize("kind", KINDS)
def test_python_and_the_density_agree(kind):
    j = joint(kind)
    assert run_python(j)(*probe_points(j).T) == pytest.approx(
        j.pdf(probe_points(j)), rel=1e-5 if kind == "far" else 1e-9
    )


@needs_compiler
@pytest.mark.parametrize("kind", KINDS[:5])
def test_c_and_the_density_agree(kind, tmp_path):
    j = joint(kind)
    assert run_c(j, tmp_path, j.dim)(*probe_points(j).T) == pytest.approx(j.pdf(probe_points(j)), rel=1e-9)


@pytest.mark.parametrize("language", ["r", "julia", "mathematica"])
@pytest.mark.parametrize("kind", KINDS[:5])
def test_every_kind_has_code_in_the_other_languages(kind, language, tmp_path):
    j = joint(kind)
    source, points = j.code(language), probe_points(j)[:-1]
    assert "pdf" in source
    if language in RUNNERS and shutil.which(RUNNERS[language][0]):
        assert run_script(language, [(source, points)], tmp_path) == pytest.approx(j.pdf(points), rel=1e-9)


def evaluate_printed(latex, point):
    """Work a printed joint density out at a point, looking each name up as a reader would."""
    equations = read_equations(latex)
    head = next(iter(equations))
    functions = {
        "exp": np.exp,
        "log": np.log,
        "arctan": np.arctan,
        "sqrt": np.sqrt,
        "max": max,
        "arsinh": np.arcsinh,
        "inf": np.inf,
        "abs": abs,
        "pi": np.pi,
    }

    class Names(dict):
        def __missing__(self, name):
            if name in equations:
                return value_of(equations[name], self)
            ((argument, source),) = [
                (left[len(name) + 1 : -1], right)
                for left, right in equations.items()
                if left.startswith(name + "(")
            ]
            return lambda value: value_of(source, Names(self | {argument: value}))

    def value_of(source, names):
        value, *conditions = eval(f"({re.sub(r'(?<=[a-z]) +(?=[(])', '', source)},)", {}, names)
        return value if all(conditions) else 0.0

    with np.errstate(all="ignore"):
        return value_of(
            equations[head], Names(functions | {f"x{k + 1}": value for k, value in enumerate(point)})
        )


@pytest.mark.parametrize("kind", KINDS)
def test_the_printed_numbers_are_the_density(kind):
    j = joint(kind)
    latex, points = j.latex(), j.rvs(150, random_state=1)
    assert np.mean([abs(evaluate_printed(latex, point) / j.pdf(point) - 1) for point in points]) < 1e-3


@needs_pdflatex
def test_every_kind_compiles_and_fits_the_page(tmp_path):
    derived = [joint("default").marginal(1), joint("moments").conditional({0: 3.0})]
    derived += [joint("three").conditional({1: 6.0}), joint("default").conditional({1: 6.0})]
    compile_formulas([density.latex() for density in (*map(joint, KINDS), *derived)], tmp_path)


@pytest.mark.parametrize(("dim", "kind"), [(2, None), (2, "surface"), (2, "fitness"), (3, None)])
def test_plots_keep_names_as_text(dim, kind):
    ax = joint("gram-schmidt" if dim == 2 else "three").plot(table(dim), kind=kind)
    ax.figure.canvas.draw()
    assert ax.collections and ax.get_xlabel() == ("sample CDF" if kind == "fitness" else NAMES[0])
    plt.close(ax.figure)
