import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats

import symlogdens as sld
from tests.conformance import check_density
from tests.joint.conformance import check_joint
from tests.joint.laws import skewed_table

X1, X2, Y1 = sympy.symbols("x1 x2 y1")


def fit(data, **options):
    return sld.fit(data, method="gram-schmidt", **options)


@pytest.mark.parametrize(
    ("family", "law"),
    [
        ("normal", stats.norm(-3, 2)),
        ("Box-Cox normal", stats.lognorm(0.8)),
        ("Box-Cox normal", stats.lognorm(0.4, loc=-5)),
        ("power law", stats.pareto(1.5, scale=3)),
        ("exponential", stats.expon(-1, 4)),
        ("triangular", stats.triang(0.2, -1, 5)),
        ("uniform", stats.uniform(2, 3)),
    ],
)
def test_each_family_is_recognised(family, law, tmp_path):
    values = law.rvs(5000, random_state=0)
    d = fit(values)
    assert d.family == family
    assert abs(d.cdf(values) - law.cdf(values)).max() < 0.02
    assert len(d.candidates) == 6
    (chosen,) = (candidate for candidate in d.candidates if candidate.chosen)
    assert chosen.score == pytest.approx(d.parameters * np.log(5000) - 2 * d.logpdf(values).sum(), abs=0.5)
    check_density(d)
    d.save(tmp_path / "saved.json")
    assert sld.load(tmp_path / "saved.json").pdf(values[0]) == d.pdf(values[0])


def test_declared_ends_are_used():
    assert fit(np.random.default_rng(0).random(500), support=(0, 1)).pdf([0, 1]) == pytest.approx([1, 1])


def test_the_map_is_gram_schmidt():
    rows = skewed_table(1000, 4)
    j = fit(rows)
    y = rows.copy()
    for k in range(4):
        for i in range(k):
            y[:, k] -= np.cov(rows[:, k], y[:, i])[0, 1] / y[:, i].var(ddof=1) * y[:, i]
    product = np.prod([factor.pdf(column) for factor, column in zip(j.factors, y.T, strict=True)], axis=0)
    assert j.pdf(rows) == pytest.approx(product, rel=1e-8)
    assert j.signed is j and j.negative_mass == 0
    assert not j.marginal(0).expr.has(sympy.Integral)
    check_joint(j)


def test_a_declared_support_holds_all_the_mass():
    first, second = np.random.default_rng(0).exponential(size=(2, 1000))
    j = fit(np.column_stack([first, second * (1 + first)]), support=(0, None))
    assert j.rvs(2000, 0).min() > 0
    check_joint(j)


def test_own_maps_recover_a_lognormal_law(tmp_path):
    logarithms = stats.multivariate_normal([0, 0], [[1, 1], [1, 1.25]], seed=0)
    rows = np.exp(logarithms.rvs(4000))
    j = fit(rows, maps=[sympy.log(X1), sympy.log(X2) - Y1])
    assert j.families == ("normal", "normal")
    assert abs(j.logpdf(rows) - logarithms.logpdf(np.log(rows)) + np.log(rows).sum(axis=1)).mean() < 0.05
    assert j.pdf([[-1, 1], [1, -1]]).tolist() == [0, 0]
    assert fit(rows, maps=[sympy.log(X1), sympy.log(X2 / X1)]).pdf(rows) == pytest.approx(j.pdf(rows))
    check_joint(j)
    j.save(tmp_path / "saved.json")
    assert np.array_equal(sld.load(tmp_path / "saved.json").pdf(rows), j.pdf(rows))


def test_a_map_that_misses_part_of_the_line_is_renormalised():
    """exp(x2) - x1 cannot fall below -x1, where the fitted factor has about a hundredth of its mass."""
    generator = np.random.default_rng(0)
    rows = np.column_stack([generator.normal(size=1000), np.log(generator.gamma(3, size=1000))])
    j = fit(rows, maps={"x2": sympy.exp(X2) - X1})
    assert j.components[0].mass < 0.995
    check_joint(j)


def test_a_narrow_curved_ridge_is_not_stepped_over():
    generator = np.random.default_rng(0)
    first = generator.normal(size=1000)
    j = fit(
        np.column_stack([first, (first - 0.3) ** 2 + 1e-9 * generator.random(1000)]),
        maps=[X1, X2 - (X1 - 0.3) ** 2],
    )
    assert j.cdf([np.inf, 4e-4]) == pytest.approx(np.diff(j.factors[0].cdf([0.28, 0.32]))[0], abs=1e-6)


def test_one_column_takes_a_map():
    values = stats.lognorm(1.5).rvs(2000, random_state=0)
    d = fit(values, maps=[sympy.log(sympy.Symbol("x"))])
    law = stats.lognorm(np.log(values).std(), scale=np.exp(np.log(values).mean()))
    assert d.pdf(values) == pytest.approx(law.pdf(values), rel=1e-8)
    assert d.mean() == pytest.approx(law.mean(), rel=1e-8)
    check_density(d)


@pytest.mark.parametrize(
    ("maps", "message"),
    [
        ([X1], "one SymPy expression for each"),
        (["x1", "x2"], "one SymPy expression for each"),
        ([X1 + X2, X2], "must use that column"),
        ([X1, X1], "must use that column"),
        ([X1, -X2], "increase"),
        ([X1, X2**2], "increase"),
        ([X1, X2 * X1], "increase"),
        ([X1, -1 / X2], "increase"),
        ([sympy.log(X1), X2], "not real and finite"),
    ],
)
def test_maps_that_break_the_theorem_are_refused(maps, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        fit(np.random.default_rng(0).normal(size=(100, 2)), maps=maps)


@pytest.mark.parametrize(
    ("name", "published"), [("T01_1", 0.45), ("T07_1", 0.30), ("T30_1", 0.81), ("T60_1", 0.84)]
)
def test_fitness_is_near_table_1(shared_data, name, published):
    """The published figures are themselves random, from 2,000 Monte Carlo points."""
    rows = pd.read_csv(shared_data / f"andrews_{name}.csv").dropna()
    assert sld.fitness(fit(rows), rows) == pytest.approx(published, abs=0.1)
