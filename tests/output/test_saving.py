import hashlib
import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

import symlogdens as sld
from tests.laws import NAMES, known
from tests.output.test_joint_outputs import KINDS, joint, table

FIXTURES = Path(__file__).parent / "version_1"
EXPECTED = json.loads((FIXTURES / "expected.txt").read_text())


def reloaded(saved, folder):
    saved.save(folder / "saved.json")
    return sld.load(folder / "saved.json")


@pytest.mark.parametrize("name", NAMES)
def test_a_density_comes_back_whole(name, tmp_path):
    d, loaded = known(name), reloaded(known(name), tmp_path)
    points = d.rvs(5, random_state=0)
    assert loaded == d and loaded.latex() == d.latex() and np.array_equal(loaded.pdf(points), d.pdf(points))


def test_exact_values_stay_exact(tmp_path):
    d = sld.dlda(sld.Moments.quadratic_form(["3/5", "3/10", "1/10"]), 20, 20)
    assert reloaded(d, tmp_path).numerator == d.numerator and d.numerator.domain.is_QQ


@pytest.mark.parametrize("kind", KINDS[:5])
def test_a_joint_density_comes_back_whole(kind, tmp_path):
    j, loaded = joint(kind), reloaded(joint(kind), tmp_path)
    points = j.rvs(5, random_state=0)
    assert loaded.latex() == j.latex() and np.array_equal(loaded.pdf(points), j.pdf(points))
    assert (loaded.candidates, loaded.notes, loaded.details) == (j.candidates, j.notes, j.details)


def test_a_loaded_summary_gives_the_same_fit(tmp_path):
    summary = sld.summarize(table(2))
    loaded = reloaded(summary, tmp_path)
    assert (
        loaded.moment((3, 4)) == summary.moment((3, 4))
        and sld.fit(loaded).latex() == joint("default").latex()
    )


@pytest.mark.parametrize("name", EXPECTED)
def test_files_of_version_1_open(name):
    loaded, (argument, value) = sld.load(FIXTURES / name), EXPECTED[name]
    method = loaded.quantile if isinstance(loaded, sld.Summary) else loaded.pdf
    assert method(argument) == pytest.approx(value, rel=1e-6)


def test_an_interrupted_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    known("gamma").save(tmp_path / "d.json")

    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        known("normal").save(tmp_path / "d.json")
    assert sld.load(tmp_path / "d.json") == known("gamma") and os.listdir(tmp_path) == ["d.json"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:200], "cut short"),
        (lambda text: text.replace('"version":1', '"version":2'), "upgrade"),
        (lambda text: text.replace('"name":"x"', '"name":"y"'), "changed after it was saved"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: "{}", "not a symlogdens file"),
    ],
)
def test_a_changed_file_is_refused(change, cause, tmp_path):
    known("gamma").save(path := tmp_path / "d.json")
    path.write_text(change(path.read_text()))
    with pytest.raises(sld.SymlogdensError, match=cause):
        sld.load(path)


def test_a_reformatted_file_opens(tmp_path):
    known("gamma").save(path := tmp_path / "d.json")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert sld.load(path) == known("gamma")


def write_with_checksum(document, path):
    canonical = json.dumps(document["content"], sort_keys=True, separators=(",", ":"))
    path.write_text(json.dumps(document | {"sha256": hashlib.sha256(canonical.encode()).hexdigest()}))


@pytest.mark.parametrize(
    "node", [["eval", "open('ran', 'w')"], ["Rational", "open('ran', 'w')"], ["Add", "open('ran', 'w')"]]
)
def test_loading_evaluates_nothing(node, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known("odds").save(path := tmp_path / "d.json")
    document = json.loads(path.read_text())
    document["content"]["form"]["inverse"] = {"expression": node}
    write_with_checksum(document, path)
    with pytest.raises(sld.SymlogdensError, match="damaged"):
        sld.load(path)
    assert not Path("ran").exists()


def places(tree):
    entries = (
        tree.items() if isinstance(tree, dict) else enumerate(tree[:6]) if isinstance(tree, list) else ()
    )
    for key, entry in entries:
        if key not in ("candidates", "details"):
            yield tree, key
            yield from places(entry)


@pytest.mark.parametrize("name", EXPECTED)
def test_damage_under_a_mended_checksum_gives_a_refusal_or_a_valid_object(name, tmp_path):
    rng, path, refusals = random.Random(name), tmp_path / "d.json", 0
    for _ in range(25):
        document = json.loads((FIXTURES / name).read_text())
        tree, key = rng.choice(list(places(document["content"])))
        tree[key] = rng.choice([None, -1, 0, 2.5, "x", [], {}, True, {"float": "nan"}, [[1]]])
        write_with_checksum(document, path)
        try:
            loaded = sld.load(path)
            if isinstance(loaded, sld.Summary):
                assert np.all(loaded.quantile(0.2) <= loaded.quantile(0.8))
            else:
                assert loaded.pdf(EXPECTED[name][0]) >= 0
        except sld.SymlogdensError:
            refusals += 1
    assert refusals
