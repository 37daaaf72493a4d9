"""The battery that every kind of one-variable density must pass."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, stats

LEVELS = np.array([1e-9, 1e-4, 0.01, 0.1, 0.3, 0.5])


def check_density(d, tolerance=1e-8):
    """Check mass, tails, quantiles, samples, shapes and the formula against routes of their own."""
    check_shapes(d)
    check_mass(d, tolerance)
    check_quantiles(d)
    check_samples(d)
    check_formula(d, tolerance)


def check_shapes(d):
    lower, upper = d.support()
    for method in (d.pdf, d.logpdf, d.cdf, d.sf, d.logcdf, d.logsf, d.ppf, d.isf):
        assert np.isscalar(method(0.5))
        assert method([]).shape == (0,)
        assert method(np.full((2, 1, 3), 0.5)).shape == (2, 1, 3)
        assert np.isnan(method(np.nan)) and np.isnan(method([np.nan, 0.5])[0])
    outside = [-np.inf, lower - 1 - abs(lower), upper + 1 + abs(upper), np.inf]
    assert d.pdf(outside).tolist() == [0, 0, 0, 0]
    assert d.cdf(outside).tolist() == [0, 0, 1, 1]
    assert d.sf(outside).tolist() == [1, 1, 0, 0]
    assert d.ppf([0, 1]).tolist() == d.isf([1, 0]).tolist() == [lower, upper]
    assert np.isnan(d.ppf([-0.5, 1.5])).all()


def check_mass(d, tolerance):
    """Between quantiles that hold all but 2e-4 of the mass, QUADPACK on `pdf` gives the steps of `cdf`."""
    points = np.unique([*d.ppf(LEVELS[1:]), *d.isf(LEVELS[1:]), *d.atoms, *map(float, d.form.breaks)])
    for start, stop in pairwise(points):
        area, error, *_ = integrate.quad(d.pdf, start, stop, epsabs=tolerance / 100, limit=200, full_output=1)
        resolution = np.spacing(max(abs(start), abs(stop))) / (stop - start)
        step = d.cdf(stop) - d.cdf(start) - d.atoms.get(stop, 0)
        assert area == pytest.approx(step, abs=tolerance + min(error, 1e-5) + resolution * step)
    grid = np.linspace(*d.interval(1 - 1e-6), 2001)
    assert (d.pdf(grid) >= 0).all()
    assert (np.diff(d.cdf(grid)) >= 0).all()
    assert d.cdf(grid) + d.sf(grid) == pytest.approx(1, abs=1e-14)
    assert np.exp(d.logpdf(grid)) == pytest.approx(d.pdf(grid), rel=1e-12)
    assert np.exp(d.logsf(grid)) == pytest.approx(d.sf(grid), rel=1e-12)


def check_quantiles(d):
    """Each level lies between the tail masses of the floats around its quantile."""
    for quantile, mass, sign in ((d.ppf, d.cdf, 1), (d.isf, d.sf, -1)):
        x = quantile(LEVELS)
        step = sign * 4 * np.spacing(np.maximum(abs(x), 1e-300))
        assert (mass(x - step) <= LEVELS * (1 + 1e-9)).all()
        assert (mass(x + step) >= LEVELS * (1 - 1e-9)).all()


def check_samples(d):
    sample = d.rvs(2000, random_state=1)
    assert np.array_equal(sample, d.rvs(2000, random_state=1))
    points = np.unique(d.ppf([0.1, 0.3, 0.5, 0.7, 0.9]))
    expected = np.diff([0, *d.cdf(points), 1]) * sample.size
    observed = np.bincount(points.searchsorted(sample), minlength=expected.size)
    assert stats.chisquare(observed[expected > 0], expected[expected > 0]).pvalue > 1e-4


def check_formula(d, tolerance):
    import sympy

    if d.expr.has(sympy.Integral):
        return
    assert d.expr.free_symbols <= {d.symbol}
    for x in d.law.quantile(np.array([0.02, 0.45, 0.93]), 1):
        value = d.expr.xreplace({d.symbol: sympy.Float(x, 60)}).evalf(30)
        resolution = 10 * np.spacing(abs(x)) / float(d.form.scale)
        assert float(value) == pytest.approx(d.pdf(x), rel=tolerance + resolution)
    with np.errstate(all="ignore"):
        assert np.isrealobj(sympy.lambdify(d.symbol, d.expr)(x))
