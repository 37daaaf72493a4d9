"""The battery that every kind of joint density must pass."""

import numpy as np
import pytest
import sympy
from scipy import stats
from scipy.special import logsumexp

SAMPLE_SIZE = 8000


def check_joint(j, tolerance=1e-3):
    """Check shapes, mass, CDF, samples, formula, a marginal and a conditional against routes of their own.

    `tolerance` is for the tensor rule that integrates a density of two variables; jumps limit it to about
    1e-3.
    """
    sample = j.rvs(SAMPLE_SIZE, random_state=1)
    check_shapes(j, sample)
    check_mass(j, sample, tolerance)
    check_samples(j, sample)
    check_formula(j, sample)
    check_marginal(j, sample)
    check_conditional(j, sample)


def check_shapes(j, sample):
    point, ones = sample[0], np.ones(j.dim)
    for method in (j.pdf, j.logpdf, j.cdf, j.sf):
        assert np.isscalar(method(point))
        assert method(np.empty((0, j.dim))).shape == (0,)
        assert method(np.broadcast_to(point, (2, 1, j.dim))).shape == (2, 1)
        assert np.isnan(method([[np.nan, *point[1:]], point])).tolist() == [True, False]
    far = np.outer([-np.inf, -1e300, 1e300, np.inf], ones)
    assert j.pdf(far) == pytest.approx(0, abs=1e-250)
    assert j.cdf(far) == pytest.approx([0, 0, 1, 1], abs=1e-6)
    assert j.sf(far) == pytest.approx([1, 1, 0, 0], abs=1e-6)
    assert j.rvs(random_state=0).shape == (j.dim,)
    assert j.rvs((2, 3), random_state=0).shape == (2, 3, j.dim)
    assert np.array_equal(j.rvs(5, random_state=2), j.rvs(5, random_state=2))
    assert (j.pdf(sample) > 0).all()
    assert np.exp(j.logpdf(sample)) == pytest.approx(j.pdf(sample), rel=1e-12)


def line_rule(values, ends, cells):
    """Edges at a sample's quantiles, far beyond them and at finite `ends`; and Gauss's two-point rule."""
    inner = np.quantile(values, stats.norm.cdf(np.linspace(-4, 4, cells)))
    steps = np.ptp(np.quantile(values, [0.25, 0.75])) * np.sinh(np.linspace(0, 14, cells // 2)) / 10
    edges = np.unique(
        [*(inner[0] - steps), *inner, *(inner[-1] + steps), *np.linspace(*inner[[0, -1]], cells // 2)]
    )
    edges = np.union1d(edges, [end for end in ends if np.isfinite(end)])
    half = np.diff(edges)[:, None] / 2
    return edges, (edges[:-1, None] + half * (1 + np.array([-1, 1]) / np.sqrt(3))).ravel(), np.repeat(half, 2)


def cumulate(j, sample, ends, cells):
    """The edges of a grid, and the integral of `pdf` below each of its corners but the lowest."""
    (x_edges, x, x_weights), (y_edges, y, y_weights) = (
        line_rule(sample[:, k], ends[k], cells) for k in (0, 1)
    )
    strips = []
    for block in np.array_split(np.arange(x.size), 20):
        values = j.pdf(np.stack(np.meshgrid(x[block], y, indexing="ij"), axis=-1))
        assert (values >= 0).all()
        strips.append((values * np.outer(x_weights[block], y_weights)).cumsum(axis=1)[:, 1::2])
    return x_edges, y_edges, np.vstack(strips).cumsum(axis=0)[1::2]


def check_mass(j, sample, tolerance):
    """Only `pdf` is integrated: by a tensor rule for two variables, else by importance sampling."""
    if j.dim > 2:
        ratios = importance_ratios(j, sample)
        error = ratios.std() / np.sqrt(ratios.size)
        assert error < 0.03
        assert ratios.mean() == pytest.approx(1, abs=5 * error)
        return
    ends = [j.marginal(k).support() for k in (0, 1)]
    x_edges, y_edges, sums = cumulate(j, sample, ends, 200)
    if abs(sums[-1, -1] - 1) > tolerance / 4:
        x_edges, y_edges, sums = cumulate(j, sample, ends, 1200)
    assert sums[-1, -1] == pytest.approx(1, abs=tolerance)
    i, k = x_edges[1:].searchsorted(sample[:20, 0]), y_edges[1:].searchsorted(sample[:20, 1])
    corners = np.column_stack([x_edges[1:][i], y_edges[1:][k]])
    assert j.cdf(corners) == pytest.approx(sums[i, k], abs=tolerance)
    assert j.sf(corners) == pytest.approx(
        sums[-1, -1] - sums[i, -1] - sums[-1, k] + sums[i, k], abs=tolerance
    )


def importance_ratios(j, sample, centres=100, size=15_000):
    """pdf over a mixture of Student kernels, at draws from that mixture. Long tails are first shortened."""
    middle, scale = np.median(sample, axis=0), stats.iqr(sample, axis=0) * 2
    short = np.arcsinh((sample - middle) / scale)
    root = np.linalg.cholesky(np.cov(short.T))
    anchors = np.linalg.solve(root, short[:centres].T).T
    narrow = stats.multivariate_t(np.zeros(j.dim), 0.3, df=4, seed=3)
    broad = stats.multivariate_t(np.linalg.solve(root, short.mean(axis=0)), df=4 + j.dim, seed=4)
    draws = np.vstack([np.tile(anchors, (size // centres, 1)) + narrow.rvs(size), broad.rvs(size)])
    levels = logsumexp([narrow.logpdf(draws - anchor) for anchor in anchors], axis=0) - np.log(centres)
    levels = np.logaddexp(levels, broad.logpdf(draws)) - np.log(2)
    short = draws @ root.T
    log_jacobian = np.log(scale * np.diag(root) * np.cosh(short)).sum(axis=1)
    return np.exp(j.logpdf(middle + scale * np.sinh(short)) + log_jacobian - levels)


def check_samples(j, sample):
    corners = np.vstack([sample[:15], np.quantile(sample, [0.1, 0.5, 0.8, 0.95], axis=0)])
    for method, inside in ((j.cdf, np.less), (j.sf, np.greater)):
        expected, error = method(corners, return_error=True)
        observed = inside(sample, corners[:, None]).all(axis=2).mean(axis=1)
        noise = np.sqrt(expected * (1 - expected) / len(sample)) + 1 / len(sample)
        assert (error < 0.02).all()
        assert (abs(observed - expected) < 4.5 * noise + error).all()


def check_formula(j, sample):
    assert j.expr.free_symbols <= set(j.symbols)
    resolution = 100 * (np.spacing(abs(sample).max(axis=0)) / stats.iqr(sample, axis=0)).max()
    for point in sample[:2]:
        value = j.expr.xreplace(
            {symbol: sympy.Float(x, 40) for symbol, x in zip(j.symbols, point, strict=True)}
        )
        assert float(value) == pytest.approx(j.pdf(point), rel=1e-8 + resolution)


def check_marginal(j, sample):
    marginal = j.marginal(j.names[-1])
    assert marginal.name == j.names[-1]
    assert stats.kstest(sample[:, -1], marginal.cdf).pvalue > 1e-4
    corners = np.full((5, j.dim), np.inf)
    corners[:, -1] = sample[:5, -1]
    expected, error = j.cdf(corners, return_error=True)
    assert (abs(marginal.cdf(corners[:, -1]) - expected) < error + marginal.details.get("error", 1e-6)).all()


def check_conditional(j, sample):
    """With all variables but the first given, the density is proportional to the joint one."""
    conditional = j.conditional(dict(enumerate(sample[0, 1:], 1)))
    points = np.tile(sample[0], (5, 1))
    points[:, 0] = conditional.ppf([0.02, 0.3, 0.5, 0.7, 0.98])
    ratios = j.pdf(points) / conditional.pdf(points[:, 0])
    assert ratios == pytest.approx(ratios[0], rel=1e-5)
    if j.dim == 2:
        assert ratios[0] == pytest.approx(j.marginal(1).pdf(sample[0, 1]), rel=1e-4)
