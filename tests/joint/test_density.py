import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import integrate, stats

import symlogdens as sld
from symlogdens.joint.component import Component
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap
from symlogdens.joint.polynomial import PolynomialAdjustment, PositivePart
from tests.conformance import check_density
from tests.joint.conformance import check_joint
from tests.joint.laws import (
    EXAMPLE,
    NORMAL,
    UNIFORM,
    example_pdf,
    name_columns,
    normal,
    normal_component,
    sheared_square,
)

COVARIANCE = np.array([[2, 0.9, -0.6, 0.3], [0.9, 1, 0.1, 0.5], [-0.6, 0.1, 1.5, 0.2], [0.3, 0.5, 0.2, 1]])
MIXTURE = JointDensity(tuple(normal_component(*part, weight=0.5) for part in EXAMPLE), name_columns(2))


def normal_cdf(a, b, correlation):
    """Plackett's formula: the derivative of the CDF by the correlation is the density."""

    def slope(angle):
        return np.exp(-(a * a + b * b - 2 * a * b * np.sin(angle)) / (2 * np.cos(angle) ** 2)) / (2 * np.pi)

    return stats.norm.cdf(a) * stats.norm.cdf(b) + integrate.quad_vec(slope, 0, np.arcsin(correlation))[0]


@pytest.mark.parametrize("triangular", [False, True])
@pytest.mark.parametrize("correlation", [0.0, 1e-12, 0.5, -0.9, 0.9999])
def test_two_column_cdf_and_sf_are_good_to_a_millionth(correlation, triangular):
    j = normal([0, 0], [[1, correlation], [correlation, 1]], triangular=triangular)
    points = np.vstack([np.random.default_rng(0).normal(size=(200, 2)) * 2, j.rvs(200, 1)])
    assert j.cdf(points) == pytest.approx(normal_cdf(*points.T, correlation), abs=1e-6)
    assert j.sf(points) == pytest.approx(normal_cdf(*-points.T, correlation), abs=1e-6)


def test_a_law_with_edges_has_its_exact_probabilities_and_marginal():
    j = sheared_square()
    assert j.cdf([[0.5, 0.5], [1, 1], [0.5, 1.25], [0.3, 9]]) == pytest.approx(
        [1 / 8, 1 / 2, 15 / 32, 0.3], abs=1e-7
    )
    assert j.probability([0.25, 0.5], [0.5, 1]) == pytest.approx(1 / 8, abs=1e-7)
    x = np.linspace(-0.5, 2.5, 61)
    assert j.marginal(1).support() == (0, 2)
    assert j.marginal(1).pdf(x) == pytest.approx(stats.triang(0.5, 0, 2).pdf(x), abs=1e-6)
    assert j.conditional({1: 0.5}).cdf([0.1, 0.4, 0.7]) == pytest.approx([0.2, 0.8, 1], abs=1e-9)
    with pytest.raises(sld.SymlogdensError, match="zero at x2 = 3"):
        j.conditional({"x2": 3})


def test_a_positive_part_has_its_exact_probabilities():
    """On the unit square, 1 + 6(x + y - 1) has the mean 1, and is negative below x + y = 5/6."""
    polynomial = PolynomialAdjustment(np.array([[-5.0, 6.0], [6.0, 0.0]]))
    component = Component(LinearMap(np.eye(2), np.zeros(2)), (UNIFORM, UNIFORM), PositivePart(polynomial))
    j, negative = JointDensity((component,), ("a", "b")), (5 / 6) ** 3
    a, b = np.random.default_rng(0).random((2, 300))
    cubes = sum(sign * np.maximum(t - 5 / 6, 0) ** 3 for sign, t in ((1, a + b), (-1, a), (-1, b)))
    assert j.negative_mass == pytest.approx(negative, abs=1e-7)
    assert j.cdf(np.column_stack([a, b])) == pytest.approx(cubes / (1 + negative), abs=1e-6)
    assert j.signed.cdf(np.column_stack([a, b])) == pytest.approx(a * b * (3 * a + 3 * b - 5), abs=1e-6)
    assert j.signed.pdf([0.1, 0.1]) == pytest.approx(-3.8)
    assert j.base.pdf([0.1, 0.1]) == pytest.approx(1)
    with pytest.raises(sld.SymlogdensError, match="can be negative"):
        JointDensity((replace(component, adjustment=polynomial),), ("a", "b"))


def test_the_stated_error_holds_for_more_columns():
    """For equal correlations the CDF is one integral over the common factor."""
    j = normal(np.zeros(5), np.eye(5) / 2 + 0.5)
    points = j.rvs(100, 0) + 0.5
    t, weights = np.polynomial.hermite_e.hermegauss(80)
    expected = stats.norm.cdf(np.sqrt(2) * points[:, :, None] - t).prod(axis=1) @ weights / weights.sum()
    values, errors = j.cdf(points, return_error=True)
    assert (abs(values - expected) < errors).all()
    assert errors.max() < 3e-3


def test_bounds_cut_and_renormalise():
    quadrant = normal([0, 0], [[1, 0.5], [0.5, 1]], bounds=((0, np.inf),) * 2)
    assert quadrant.pdf([[1, 1], [-1, 1]]) == pytest.approx([3 * np.exp(-2 / 3) / (np.pi * np.sqrt(3)), 0])
    check_joint(quadrant)
    octant = normal(np.zeros(3), np.eye(3) / 2 + 0.5, bounds=((0, np.inf),) * 3)
    assert octant.components[0].mass == pytest.approx(1 / 4, abs=1e-3)
    assert octant.rvs(500, 0).min() > 0
    with pytest.raises(sld.SymlogdensError, match="zero at"):
        octant.conditional({0: -1})


def test_a_mixture_conforms_and_has_the_known_marginal_and_conditional():
    check_joint(MIXTURE, tolerance=1e-6)
    x = np.linspace(-6, 6, 25)
    assert MIXTURE.pdf(np.column_stack([x, -x])) == pytest.approx(
        example_pdf(np.column_stack([x, -x])), rel=1e-10
    )
    marginal = sum(stats.norm(mean[0], cov[0][0] ** 0.5).pdf(x) for mean, cov in EXAMPLE) / 2
    assert MIXTURE.marginal("x1").pdf(x) == pytest.approx(marginal, rel=1e-5)
    assert MIXTURE.marginal(0).expr.has(sympy.Integral)
    conditional = MIXTURE.conditional({"x1": x[11]})
    assert conditional.pdf(x) == pytest.approx(
        example_pdf(np.column_stack([0 * x + x[11], x])) / marginal[11]
    )
    check_density(conditional)
    check_density(MIXTURE.marginal(1))


@pytest.mark.parametrize("triangular", [False, True])
@pytest.mark.parametrize(
    "given",
    [
        {0: 1.0},
        {3: -1.0},
        {2: 0.5, 0: -1.0},
        {1: 30.0, 3: 0.0},
        {2: 7, 3: -7},
        {1: 200, 3: 0},
        {0: 1, 1: 2, 3: 0},
    ],
)
def test_conditionals_of_a_normal_law(given, triangular):
    fixed, free = list(given), [k for k in range(4) if k not in given]
    slopes = np.linalg.solve(COVARIANCE[np.ix_(fixed, fixed)], COVARIANCE[np.ix_(fixed, free)]).T
    rest = COVARIANCE[np.ix_(free, free)] - slopes @ COVARIANCE[np.ix_(fixed, free)]
    law = stats.multivariate_normal(slopes @ list(given.values()), rest, seed=0)
    conditional, points = (
        normal(np.zeros(4), COVARIANCE, triangular=triangular).conditional(given),
        law.rvs(5),
    )
    assert conditional.pdf(points) == pytest.approx(law.pdf(points), rel=1e-3 if len(free) > 2 else 1e-7)
    if len(free) == 2:
        scores = (points - law.mean) / np.sqrt(np.diag(rest))
        expected = normal_cdf(*scores.T, rest[0, 1] / np.sqrt(rest[0, 0] * rest[1, 1]))
        assert conditional.cdf(points) == pytest.approx(expected, abs=1e-6)


def test_conditioning_twice_is_conditioning_once():
    j = normal(np.zeros(4), COVARIANCE)
    check_joint(j)
    first = j.conditional({"x2": 0.5})
    check_joint(first)
    assert first.names == ("x1", "x3", "x4")
    x = np.linspace(-2, 2, 5)
    twice, once = first.conditional({0: 1, "x4": 0}), j.conditional({0: 1, 1: 0.5, 3: 0})
    assert twice.pdf(x) == pytest.approx(once.pdf(x))


def test_a_conditional_with_jumps_keeps_its_accuracy():
    """Given U + V = 1/2, U is uniform on (0, 1/2); the third variable is independent of both."""
    matrix = np.array([[1.0, 0, 0], [-1, 1, 0], [0, 0, 1]])
    j = JointDensity(
        (Component(LinearMap(matrix, np.zeros(3)), (UNIFORM, UNIFORM, NORMAL)),), name_columns(3)
    )
    assert j.conditional({1: 0.6}).cdf([[0.3, 0], [0.9, 9]]) == pytest.approx([0.25, 1], abs=1e-6)


def test_marginal_of_more_columns_is_within_its_stated_error():
    marginal = normal(np.zeros(4), COVARIANCE).marginal(2)
    x = np.linspace(-4, 4, 33)
    assert abs(marginal.cdf(x) - stats.norm(0, 1.5**0.5).cdf(x)).max() < marginal.error < 3e-3


def test_far_log_density_does_not_underflow():
    assert normal([0, 0], np.eye(2)).logpdf([40, 0]) == pytest.approx(-800 - np.log(2 * np.pi))


def test_pieces_never_take_a_column_name():
    j = replace(MIXTURE, names=("y_1_1", "g_1"))
    formula = j.formula()
    names = [str(piece.symbol) for piece in formula.definitions] + [str(f.function) for f in formula.factors]
    assert len({*names, *j.names}) == len(names) + 2
    assert float(j.expr.subs(dict(zip(j.symbols, (0.3, 0.4), strict=True)))) == pytest.approx(
        j.pdf([0.3, 0.4])
    )


def test_data_frames_are_read_by_name():
    frame = pd.DataFrame({"other": [7.0], "x2": [1.0], "x1": [-1.0]})
    assert MIXTURE.pdf(frame) == MIXTURE.pdf([[-1, 1]])


@pytest.mark.parametrize("make", [lambda j: j, lambda j: j.marginal(1), lambda j: j.conditional({0: 0.2})])
def test_saving_and_pickling(make, tmp_path):
    density, points = make(MIXTURE), [[0.1, 0.5], [-1, 2]]
    expected = density.pdf(points)
    density.save(tmp_path / "saved.json")
    for copy in (sld.load(tmp_path / "saved.json"), pickle.loads(pickle.dumps(density))):
        assert np.array_equal(copy.pdf(points), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda j: j.pdf(np.zeros((2, 5))), "transpose"),
        (lambda j: j.cdf(1.0), "last axis"),
        (lambda j: j.probability(np.zeros((3, 2)), np.ones((4, 2))), "shapes"),
        (lambda j: j.rvs(-1), "size"),
        (lambda j: j.rvs(2.5), "size"),
        (lambda j: j.marginal("z"), "no variable 'z'"),
        (lambda j: j.marginal(2), "no variable 2"),
        (lambda j: j.conditional([0, 1]), "dictionary"),
        (lambda j: j.conditional({0: 1, 1: 1}), "at least one"),
        (lambda j: j.conditional({0: 1, "x1": 2}), "at most once"),
        (lambda j: j.conditional({0: np.inf}), "finite"),
        (lambda j: replace(j, components=j.components[:1]), "sum to 1"),
        (lambda j: replace(j, names=("a", "a")), "different name"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        call(MIXTURE)
