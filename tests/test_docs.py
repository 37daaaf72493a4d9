"""Run the examples of the README and the manual, each page in a folder of its own."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import symlogdens as sld
from symlogdens.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run_doctest(source, namespace, page):
    test = doctest.DocTestParser().get_doctest(source, namespace, page.name, str(page), 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, clear_globs=False).failed
    namespace.update(test.globs)


def run_commands(source):
    for command in re.findall(r"(?:^|&& )(symlogdens .*)", source, re.MULTILINE):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(command, comments=True)[1:])
        assert not stop.value.code, command


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "paper_examples/data", tmp_path / "paper_examples/data")
    shutil.copy(ROOT / "paper_examples/data/concrete.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, source in BLOCK.findall(page.read_text("utf-8")):
        if language == "sh":
            run_commands(source)
        elif source.startswith(">>>"):
            run_doctest(source, namespace, page)
        else:
            exec(compile(source, page.name, "exec"), namespace)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readmes_formula_is_the_fit():
    (shown,) = re.findall(r"```math\n(.*)", (ROOT / "README.md").read_text("utf-8"))
    printed = sld.fit(ROOT / "paper_examples/data/concrete.csv", columns="strength").latex()
    first, second = (list(map(float, re.findall(r"\d+\.\d+", text))) for text in (shown, printed))
    assert first == pytest.approx(second, rel=2e-3)
