import ctypes
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import symlogdens as sld
from tests.laws import NAMES, from_ratio, known, x

needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
RUNNERS = {"r": ("Rscript", 'cat(sprintf("%.17g ", pdf({})))'), "julia": ("julia", "println(pdf({}))")}
HOSTILE = 'a */ b *) "c" \\\nimport os'


def run_python(density):
    namespace = {}
    exec(density.code("python"), namespace)
    return namespace["pdf"]


def run_c(density, folder, dim=1):
    (folder / "pdf.c").write_text(density.code("c"))
    command = ["cc", "-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", "pdf.c", "-o", "pdf.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    function = ctypes.CDLL(str(folder / "pdf.so")).pdf
    function.argtypes, function.restype = [ctypes.c_double] * dim, ctypes.c_double
    return np.vectorize(function)


def run_script(language, jobs, folder):
    """The values of each job's source at its rows of points."""
    program, call = RUNNERS[language]
    parts = [
        "\n".join([source, *(call.format(str(row)[1:-1]) for row in points.tolist())]).replace("pdf", f"f{k}")
        for k, (source, points) in enumerate(jobs)
    ]
    (folder / "script").write_text("\n".join(parts) + "\n")
    printed = subprocess.run([program, folder / "script"], capture_output=True, check=True).stdout
    return np.array(printed.split(), dtype=float)


def probe_points(d):
    lower, upper = d.form.ends
    return np.array([*d.law.quantile(np.array([0.001, 0.35, 0.9]), 1), lower - 1, upper + 1, np.inf])


@pytest.mark.parametrize("name", NAMES)
def test_python_and_the_density_agree(name):
    d = replace(known(name), name=HOSTILE)
    assert run_python(d)(probe_points(d)) == pytest.approx(d.pdf(probe_points(d)), rel=1e-9)


@needs_compiler
@pytest.mark.parametrize(
    "name", ["uniform", "inverse gamma", "triangular", "repeated pair", "zero inside", "odds", "log of gamma"]
)
def test_c_and_the_density_agree(name, tmp_path):
    d = replace(known(name), name=HOSTILE)
    assert run_c(d, tmp_path)(probe_points(d)) == pytest.approx(d.pdf(probe_points(d)), rel=1e-9)


@pytest.mark.parametrize("language", RUNNERS)
def test_r_and_julia_agree_with_the_density(language, tmp_path):
    if not shutil.which(RUNNERS[language][0]):
        pytest.skip(f"{language} is not installed")
    densities = [replace(known(name), name=HOSTILE) for name in NAMES]
    points = [probe_points(d)[np.isfinite(probe_points(d))] for d in densities]
    jobs = [(d.code(language), p[:, None]) for d, p in zip(densities, points, strict=True)]
    expected = np.concatenate([d.pdf(p) for d, p in zip(densities, points, strict=True)])
    assert run_script(language, jobs, tmp_path) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("r", ["pdf <- function(x)", "ifelse((x <= 0) | (x >= Inf), 0, exp("]),
        ("julia", ["function pdf(x)", "(x <= 0) && return 0.0"]),
        ("mathematica", ["pdf[x_?NumericQ] :=", "If[x <= 0, Throw[0]];", "Exp["]),
    ],
)
def test_other_languages_state_the_function_and_its_support(language, expected):
    source = replace(known("gamma"), name=HOSTILE).code(language)
    assert all(part in source for part in expected)
    assert "import os" in source.splitlines()[0] and source.splitlines()[0].count("*)") <= 1


def test_what_cannot_be_exported_is_refused():
    with pytest.raises(sld.SymlogdensError, match="choose one of python"):
        known("gamma").code("fortran")
    with pytest.raises(sld.SymlogdensError, match="cancel"):
        from_ratio(-(x**3) - 10**15 * x + 10**15, x**2 + 10**6 * x + 10**15, (-10, 10)).code("c")
