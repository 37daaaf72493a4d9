import re
from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import symlogdens as sld
from symlogdens.output.typeset.rounding import round_density
from tests.laws import NAMES, from_ratio, known, x
from tests.output.reading import compile_formulas, needs_pdflatex, read_formula

AWKWARD = [
    "cost_$ (%)",
    "lambda",
    r"\input{x}",
    "größe",
    'a^b~c#d&e<f>|`"',
    "重さ μg ą",
    "long name " * 20,
    "@",
]


def fitted(shift=0.0, scale=1.0):
    rng = np.random.default_rng(5)
    return sld.fit(shift + scale * np.append(rng.gamma(3, size=3000), rng.normal(9, 0.4, 800)))


SUBJECTS = {
    **{name: lambda name=name: known(name) for name in ("gamma", "student", "repeated pair", "two pairs")},
    **{name: lambda name=name: known(name) for name in ("surd ends", "zero inside", "cancelling")},
    "fit": fitted,
    "fit plus 1e9": lambda: fitted(1e9),
    "fit times 1e-8": lambda: fitted(scale=1e-8),
    "edges": lambda: sld.fit(np.random.default_rng(1).uniform(np.pi, 7, 5000)),
}


@pytest.mark.parametrize("name", SUBJECTS)
def test_the_printed_numbers_are_the_density(name):
    d = SUBJECTS[name]()
    printed, (lower, upper) = read_formula(d.latex())
    with mpmath.workdps(25):
        points = d.ppf((np.arange(200) + 0.5) / 200)
        assert np.mean([abs(printed(p) / d.pdf(p) - 1) for p in points]) < 1e-3
        below = [max(lower, d.ppf(1e-10)), *d.ppf([1e-7, 1e-4])]
        above = [*d.isf([1e-4, 1e-7]), min(upper, d.isf(1e-10))]
        for tail in (below, above):
            inside = [min(max(point, lower), upper) for point in tail]
            assert float(mpmath.quad(printed, inside, maxdegree=4)) == pytest.approx(1e-4, rel=0.01)


def test_an_end_under_a_high_power_gets_its_digits():
    lower = Fraction(-21828570196712236, 10**16)
    d = from_ratio(Fraction(333, 10) + (x - lower) * (-13 - 3 * x), x - lower, (lower, 4), -0.5)
    rounded = round_density(d, None, 1e-5)
    assert abs(float(rounded.ends[0]) - lower) < 1e-5


def test_few_digits_still_integrate_to_one():
    printed, _ = read_formula(known("two pairs").latex(digits=2))
    assert float(mpmath.quad(printed, np.linspace(-10, 10, 21))) == pytest.approx(1, abs=1e-3)


def test_the_default_digits_are_few():
    assert (
        max(
            len(number.replace(".", "").strip("0"))
            for number in re.findall(r"[\d.]+", known("two pairs").latex())
        )
        <= 4
    )


def test_atoms_and_the_support_are_stated():
    latex = known("atoms").latex()
    assert "P(X = 0) &= 0.3" in latex and r"{0} < x < \infty" in latex
    assert "P(X = 5) = 0.1" in str(known("atoms"))


@pytest.mark.parametrize("digits", [0, 1.5, 1000])
def test_impossible_digits_are_refused(digits):
    with pytest.raises(sld.SymlogdensError, match="digits"):
        known("normal").latex(digits)


@needs_pdflatex
def test_every_kind_compiles_and_fits_the_page(tmp_path):
    densities = [*map(known, NAMES), known("two pairs").transform(x**3)]
    densities += [replace(known("gamma"), name=name) for name in AWKWARD]
    formulas = [d.latex() for d in densities] + [known("repeated pair").latex(25)]
    assert not any(r"\input" in formula for formula in formulas)
    compile_formulas(formulas, tmp_path)
