from fractions import Fraction
from functools import reduce
from math import factorial

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy import stats

import symlogdens as sld
from tests.joint.conformance import check_joint
from tests.joint.laws import EXAMPLE, example_pdf, example_sample, skewed_table


def fit(data, **options):
    return sld.fit(data, method="moments", **options)


def whiten(rows):
    values, vectors = np.linalg.eigh(np.cov(rows.T, ddof=0))
    root = vectors * np.sqrt(values) @ vectors.T
    return np.linalg.solve(root, (rows - rows.mean(axis=0)).T).T, root


def moment_cube(points, weights, p):
    letters = "abcd"[: points.shape[1]]
    powers = [np.vander(column, p + 1, increasing=True) for column in points.T]
    return np.einsum(
        f"n,{','.join('n' + letter for letter in letters)}->{letters}", weights, *powers, optimize=True
    )


def signed_cube(j, mean, root, ends, p, size):
    """The whitened moments of `signed`, by Gauss-Legendre on its `pdf` alone."""
    t, w = np.polynomial.legendre.leggauss(size)
    axes = np.meshgrid(*((a + b) / 2 + (b - a) / 2 * t for a, b in ends), indexing="ij")
    y = np.stack(axes, axis=-1).reshape(-1, j.dim)
    weights = reduce(np.multiply.outer, [(b - a) / 2 * w for a, b in ends]).ravel()
    return moment_cube(y, weights * j.signed.pdf(mean + y @ root) * np.linalg.det(root), p)


@pytest.mark.parametrize(
    ("size", "dim", "p", "nodes"),
    [(3000, 2, 7, 80), (30_000, 2, 7, 80), (2000, 3, 4, 40), (25_000, 3, 3, 48), (1500, 4, 2, 30)],
)
def test_signed_matches_every_joint_moment(size, dim, p, nodes):
    rows = example_sample(1, size) if dim == 2 else skewed_table(size, dim)
    j, (y, root) = fit(rows, nu=3 if dim == 2 else 1, delta=0, p=p), whiten(rows)
    found = signed_cube(j, rows.mean(axis=0), root, [factor.support() for factor in j.factors], p, nodes)
    assert found == pytest.approx(moment_cube(y, np.full(size, 1 / size), p), rel=1e-8, abs=1e-8)
    assert (j.base.pdf(rows) > 0).all()


def test_ssd_on_example_3_1():
    samples = map(example_sample, range(10))
    scores = [sld.ssd(fit(rows, nu=(5, 3), delta=0, p=7, boundary="drop").signed, rows) for rows in samples]
    assert np.median(scores) <= 1.15 * 0.0249


@pytest.mark.parametrize("boundary", ["drop", "exact"])
@pytest.mark.parametrize(
    ("name", "degrees", "published"),
    [("concrete", {"nu": (4, 3), "delta": 0}, 0.0886), ("flood", {"nu": 5, "delta": 2}, 0.0265)],
)
def test_ssd_on_examples_4_2_and_4_4(shared_data, name, degrees, published, boundary):
    rows = pd.read_csv(shared_data / f"{name}.csv")
    assert sld.ssd(fit(rows, p=6, boundary=boundary, **degrees).signed, rows) <= 1.15 * published


def test_the_density_is_the_renormalised_positive_part():
    j = fit(skewed_table(200, 2), nu=3, delta=0, p=6)
    points = j.base.rvs(500, 0)
    assert j.negative_mass > 0.005 and j.signed.pdf(points).min() < 0
    assert j.pdf(points) == pytest.approx(np.maximum(j.signed.pdf(points), 0) / (1 + j.negative_mass))
    assert "negative part" in j.notes[0]
    check_joint(j)


def test_omitted_degrees_are_chosen_by_ssd():
    rows = example_sample(2, 1000)
    j = fit(rows)
    (chosen,) = (candidate for candidate in j.candidates if candidate.chosen)
    assert chosen.settings == {"p": j.p}
    assert chosen.score == pytest.approx(sld.ssd(j.signed, rows), rel=1e-3)
    assert (
        chosen.score <= 1.1 * min(candidate.score for candidate in j.candidates) < j.candidates[0].score / 2
    )
    assert all(len(factor.candidates) > 5 for factor in j.factors)


@pytest.mark.parametrize("dim", [3, 4])
def test_more_columns_conform(dim):
    check_joint(fit(skewed_table(800, dim), nu=3, delta=0, p=2))


@pytest.mark.parametrize("size", [2000, 30_000])
def test_strong_correlation_gives_the_fit_of_the_whitened_rows(size):
    rows = example_sample(3, size) @ [[1, 1], [0, 0.05]] + 1000
    (y, root), options = whiten(rows), {"nu": 3, "delta": 0, "p": 7}
    assert np.corrcoef(rows.T)[0, 1] > 0.999
    summary = sld.summarize(rows[:700]) + sld.summarize(rows[700:])
    found = fit(summary, **options).pdf(rows[:200]) * np.linalg.det(root)
    assert found == pytest.approx(fit(y, **options).pdf(y[:200]), rel=1e-6)


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-8), (0, 1e12)])
def test_moving_or_scaling_the_rows_moves_the_density(shift, scale):
    rows, options = example_sample(4, 500), {"nu": 3, "delta": 0, "p": 4}
    moved = fit(rows * scale + shift, **options).pdf(rows[:50] * scale + shift) * scale**2
    assert moved == pytest.approx(fit(rows, **options).pdf(rows[:50]), rel=1e-4)


def test_counts_are_repeats():
    rows, counts = example_sample(5, 300), np.arange(300) % 4 + 1
    repeated, options = np.repeat(rows, counts, axis=0), {"nu": 3, "delta": 0, "p": 3}
    assert fit(rows, counts=counts, **options).pdf(rows) == pytest.approx(fit(repeated, **options).pdf(rows))


def test_a_declared_support_holds_all_the_mass():
    rows = np.random.default_rng(0).dirichlet([1, 2, 2], 1000)[:, :2]
    j = fit(rows, support=(0, 1), nu=3, delta=0, p=3)
    assert j.pdf([-0.001, 0.4]) == 0 < j.signed.pdf([-0.001, 0.4])
    check_joint(j)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (skewed_table(50, 5), {}, "at most 4"),
        (skewed_table(50, 2), {"nu": (1, 2, 3)}, "one for each of the 2"),
        (skewed_table(50, 3), {"p": 11}, "from 0 to 10"),
        (skewed_table(3, 2), {}, "too few"),
        (np.outer(np.arange(50), [1, 2.5]) + 7.5, {}, "'x2' .* linear function"),
        (np.outer(np.arange(50), [1, 0]), {}, "'x2' has no positive variance"),
    ],
)
def test_refusals(rows, options, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        fit(rows, **options)


def test_a_large_summary_without_enough_moments_names_the_order():
    with pytest.raises(sld.SymlogdensError, match="order=14"):
        fit(sld.summarize(example_sample(0, 21_000), order=8), p=7)


# Exact moments

MIXTURE = sld.JointMoments.mixture([sld.JointMoments.normal(*part) for part in EXAMPLE], [0.5, 0.5])


def test_normal_moments_follow_isserlis():
    r = sympy.Symbol("r")
    m = sld.JointMoments.normal([0, 0], [[1, r], [r, 1]])
    assert [sympy.expand(m[k]) for k in ((2, 2), (3, 1), (2, 1), (3, 3))] == [
        1 + 2 * r**2,
        3 * r,
        0,
        9 * r + 6 * r**3,
    ]
    assert MIXTURE[1, 1] == sympy.Rational("0.21")


def test_exact_moments_are_matched():
    j = sld.approximate(MIXTURE, nu=3, p=6)
    mean = np.array([MIXTURE[1, 0], MIXTURE[0, 1]], dtype=float)
    second = np.array([[MIXTURE[2, 0], MIXTURE[1, 1]], [MIXTURE[1, 1], MIXTURE[0, 2]]], dtype=float)
    values, vectors = np.linalg.eigh(second - np.outer(mean, mean))
    root = vectors * np.sqrt(values) @ vectors.T
    t, w = np.polynomial.hermite_e.hermegauss(12)
    grid, weights = np.stack(np.meshgrid(t, t), axis=-1).reshape(-1, 2), np.outer(w, w).ravel() / (4 * np.pi)
    x = np.vstack([centre + grid @ np.linalg.cholesky(cov).T for centre, cov in EXAMPLE])
    expected = moment_cube(np.linalg.solve(root, (x - mean).T).T, np.tile(weights, 2), 6)
    assert signed_cube(j, mean, root, [(-10, 10)] * 2, 6, 160) == pytest.approx(expected, rel=1e-8, abs=1e-8)


def test_higher_p_comes_closer_to_the_law():
    errors = [sld.isd(sld.approximate(MIXTURE, nu=3, p=p), example_pdf) for p in (0, 4, 8)]
    assert errors[2] < errors[1] / 5 < errors[0] / 10
    chosen = sld.approximate(MIXTURE)
    assert sld.isd(chosen, example_pdf) < errors[2] / 2
    check_joint(chosen, tolerance=1e-5)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_normal_law_comes_back(dim):
    mean, covariance = np.arange(dim) * 1e6, np.eye(dim) + 0.5
    j, law = (
        sld.approximate(sld.JointMoments.normal(mean, covariance)),
        stats.multivariate_normal(mean, covariance),
    )
    assert (j.p, j.nu, j.delta) == (0, (1,) * dim, (0,) * dim)
    assert j.pdf(mean + 0.5) == pytest.approx(law.pdf(mean + 0.5), rel=1e-9)


@pytest.mark.parametrize("number", [Fraction, lambda top, bottom: top / bottom])
def test_independent_laws_come_back_from_exact_or_rounded_moments(number):
    moments = sld.JointMoments.from_raw(
        lambda k: number(factorial(k[0] + 2), 2 * k[1] + 2), 2, [(0, None), (0, 1)]
    )
    j = sld.approximate(moments, nu=(1, 0), delta=(1, 0), p=2)
    assert j.pdf([[2, 0.3], [2, 1.1]]) == pytest.approx([stats.gamma(3).pdf(2), 0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sld.JointMoments.normal([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: sld.JointMoments.normal([0, 0], [[1, 0.1], [0.3, 1]]), "symmetric"),
        (lambda: sld.JointMoments.normal([0, 0], [1, 1]), "list of lists"),
        (lambda: sld.JointMoments.from_raw(lambda a, b, c: 1, 2), "take 2 orders"),
        (lambda: sld.JointMoments.from_raw(lambda a, b: 1, 2, [(0, 1)] * 3), "support"),
        (lambda: sld.JointMoments.mixture([MIXTURE], [1, 1]), "weights"),
        (lambda: MIXTURE[1], "one for each"),
        (lambda: sld.approximate(sld.JointMoments.from_raw(lambda a, b: 1, 2)), "variance"),
        (
            lambda: sld.approximate(sld.JointMoments.normal([sympy.Symbol("m"), 0], np.eye(2))),
            "finite numbers",
        ),
    ],
)
def test_refusals_of_exact_moments(call, message):
    with pytest.raises(sld.SymlogdensError, match=message):
        call()
