import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import symlogdens as sld
from symlogdens.cli import main

CONCRETE = Path(__file__).parents[1] / "paper_examples" / "data" / "concrete.csv"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        captured = capsys.readouterr()
        assert stop.value.code == status, captured.err
        return captured

    return invoke


def test_fit_prints_the_formula_and_draws_it(run):
    printed = run("fit", CONCRETE, "--columns", "Strength", "--format", "latex", "--plot", "fit.png")
    assert printed.out.strip() == sld.fit(CONCRETE, columns="strength").latex()
    assert "1,030 rows" in printed.err
    assert Path("fit.png").read_bytes().startswith(b"\x89PNG")


def test_days_are_summarised_merged_fitted_and_queried(run):
    values = np.random.default_rng(2).gamma(4, size=3000)
    for day, part in enumerate(np.split(values, 3)):
        np.savetxt(f"day{day}.csv", part, header="wait", comments="")
        run("summarize", f"day{day}.csv", "--save", f"day{day}.json")
    assert "3,000 rows" in run("summarize", "day*.json", "--save", "all.json").out
    assert float(run("show", "all.json", "--ppf", 0.5).out) == pytest.approx(np.median(values))
    run("fit", "all.json", "--support", "0,", "--save", "fit.json")
    direct = sld.fit(values, support=(0, None))
    answers = run("show", "fit.json", "--pdf", "1,2", "--cdf", 3, "--ppf", 0.9).out.split()
    assert list(map(float, answers)) == pytest.approx([*direct.pdf([1, 2]), direct.cdf(3), direct.ppf(0.9)])
    assert len(run("show", "fit.json", "--sample", 7, "--seed", 1).out.split()) == 7
    assert json.loads(run("show", "fit.json", "--format", "json").out) == json.loads(
        Path("fit.json").read_text()
    )


def test_approximate_with_and_without_degrees(run):
    run(
        "approximate",
        "--raw",
        "2/5,1/5,4/35,1/14,1/21",
        "--support",
        "0,1",
        "--nu",
        1,
        "--delta",
        2,
        "--save",
        "a.json",
    )
    assert sld.load("a.json").cdf(0.3) == pytest.approx(stats.beta(2, 3).cdf(0.3), rel=1e-12)
    source = run("approximate", "--cumulants", "-1,4,0,0", "--format", "python", "--candidates").out
    namespace = {}
    exec(source, namespace)
    assert namespace["pdf"](0.5) == pytest.approx(stats.norm(-1, 2).pdf(0.5), rel=1e-12)


def test_two_columns(run):
    degrees = "--method", "moments", "--nu", "4,3", "--delta", 0, "--p", 2
    assert "x2 = strength" in run("fit", CONCRETE, *degrees, "--save", "j.json", "--plot", "j.png").out
    assert float(run("show", "j.json", "--pdf", "300,35").out) == sld.load("j.json").pdf([300, 35])
    assert run("show", "j.json", "--sample", 2).out.count(",") == 2


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        (["fit", "absent.csv"], "absent.csv", 1),
        (["fit", CONCRETE, "--columns", "age"], "cement", 1),
        (["fit", CONCRETE, "--columns", "cement", "--support", "0,100"], "outside the declared support", 1),
        (["fit", CONCRETE, "--support", "0"], "LO,HI", 1),
        (["fit", CONCRETE, "--nu", "3"], "belongs to the method moments", 1),
        (["fit", CONCRETE, "--method", "kde"], "choose one of", 1),
        (["fit", CONCRETE, "--save", CONCRETE], "would replace", 1),
        (["fit", CONCRETE, "--plot", "absent/fit.png"], "does not exist", 1),
        (["fit", CONCRETE, "--format", "cobol"], "cobol", 2),
        (["approximate"], "exactly one", 1),
        (["approximate", "--raw", "1,__import__('os')"], "not a number", 1),
        (["approximate", "--raw", "0,1", "--nu", 1], "both", 1),
        (["show", CONCRETE], "not JSON", 1),
    ],
)
def test_a_refusal_is_one_line(run, arguments, cause, status):
    printed = run(*arguments, status=status)
    assert not printed.out and printed.err.count("\n") == 1 and cause in printed.err


def imported_by(program):
    script = f"import sys\ntry:\n    {program}\nfinally:\n    print(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_nothing_heavy_is_imported_before_it_is_needed():
    assert not {"numpy", "sympy"} & imported_by("from symlogdens.cli import main; main(['--help'])")
    used = imported_by("import symlogdens as sld; sld.fit([k**0.5 for k in range(99)]).latex()")
    assert not {"matplotlib", "polars", "dask", "sklearn", "scipy.stats"} & used
