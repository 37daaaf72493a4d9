"""Evaluating fitted densities."""

from dataclasses import replace
from functools import partial

import numpy as np
from pyvinecopulib.core import Kde1d
from scipy import stats

import symlogdens as sld
from benchmarks.speed.timing import many_columns, one_column, race

_CALLS = 1000


def _long_fit(rng):
    values = one_column(200_000, rng)
    values[1::7] = rng.normal(3, 0.4, values[1::7].size)
    density = sld.fit(values)
    assert density.parameters >= 12, "the sample must give a long formula"
    return values, density


def arrays(rng, data):
    """Each turn takes a fresh copy of the density, so its tables are built within the time."""
    values, density = _long_fit(rng)
    kernel = Kde1d()
    kernel.fit(values)
    x, p = rng.choice(values, 10**6), rng.random(10**6)
    calls = {
        "pdf": (x, partial(kernel.pdf, x)),
        "cdf": (x, partial(kernel.cdf, x)),
        "ppf": (p, partial(kernel.icdf, p)),
        "rvs": (10**6, partial(kernel.sample, 10**6)),
    }
    for name, (argument, theirs) in calls.items():
        work = f"`{name}` on 10⁶ points, {density.parameters} parameters"
        yield race(work, "`Kde1d`", 1, lambda n=name, a=argument: getattr(replace(density), n)(a), theirs)


def scalars(rng, data):
    density, gamma = _long_fit(rng)[1], stats.gamma(3.5, scale=2)
    p = rng.random(_CALLS)
    for name, arguments in {"pdf": gamma.ppf(p), "cdf": gamma.ppf(p), "ppf": p}.items():
        ours, theirs = (
            lambda law=law, n=name, a=arguments: list(map(getattr(law, n), a.tolist()))
            for law in (density, gamma)
        )
        yield race(f"scalar `{name}`", "frozen `scipy.stats.gamma`", 2, ours, theirs, _CALLS)


def joint_pdf(rng, data):
    rows, points = many_columns(10**5, 2, rng), many_columns(10**4, 2, rng)
    density, kernel = sld.fit(rows), stats.gaussian_kde(rows.T)
    assert np.isfinite(density.pdf(points)).all()
    ours, theirs = partial(density.pdf, points), partial(kernel, points.T)
    yield race("joint `pdf` on 10⁴ points, 10⁵ rows", "`gaussian_kde`", 1000, ours, theirs)
