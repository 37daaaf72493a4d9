"""Densities built straight from N and D, beside the SciPy laws that they must equal."""

from functools import cache

import sympy
from scipy import stats
from sympy import Rational, oo

from symlogdens import Density, Moments, dlda
from symlogdens.forms.integration import closed_form
from symlogdens.forms.named import BoxCoxForm, TriangularForm

x = sympy.Symbol("x", real=True)
LINE = (-oo, oo)


def from_ratio(numerator, denominator, support=LINE, centre=0, scale=1):
    top, bottom = (sympy.Poly(part, x, domain="QQ") for part in (numerator, denominator))
    return Density(closed_form(top.quo_ground(bottom.LC()), bottom.monic(), support, centre, scale))


_BUILDERS = {
    "normal": (lambda: from_ratio(-x, 1), stats.norm()),
    "far normal": (lambda: from_ratio(10**6 - x, 1, centre=1e6), stats.norm(1e6)),
    "gamma": (lambda: from_ratio(2 - x / 2, x, centre=6, scale=3), stats.gamma(3, scale=2)),
    "arcsine": (lambda: from_ratio(x - Rational(1, 2), x * (1 - x), (0, 1), 0.5, 0.3), stats.beta(0.5, 0.5)),
    "uniform": (lambda: from_ratio(0, x * (1 - x), centre=0.5, scale=0.3), stats.uniform()),
    "student": (lambda: from_ratio(-6 * x, 5 + x**2), stats.t(5)),
    "cauchy": (lambda: from_ratio(-2 * x, 1 + x**2), stats.cauchy()),
    "inverse gamma": (lambda: from_ratio(2 - 6 * x, x**2, centre=0.5, scale=0.3), stats.invgamma(5, scale=2)),
    "pareto": (lambda: from_ratio(Rational(-17, 10), x, (1, oo), 2), stats.pareto(0.7)),
    "f": (lambda: from_ratio(4 - 7 * x, x * (x + 2), centre=1.2), stats.f(6, 12)),
    "lognormal": (
        lambda: Density(BoxCoxForm(0.0, 0.0, 1.0, 0.0, 1.0, (0.0, float("inf")))),
        stats.lognorm(1),
    ),
    "triangular": (lambda: Density(TriangularForm((0.0, 1.0), 0.3)), stats.triang(0.3)),
    "odds": (lambda: known("arcsine").transform(x / (1 - x)), stats.betaprime(0.5, 0.5)),
    "log of uniform": (lambda: known("uniform").transform(-4 * sympy.log(x)), stats.expon(scale=4)),
    "repeated pair": (lambda: from_ratio(3 + x - x**7, (x**2 + x + 1) ** 3), None),
    "two pairs": (lambda: from_ratio(3 + x - x**5, x**4 + x + 1), None),
    "surd ends": (lambda: from_ratio(1 - 3 * x, 2 - x**2), None),
    "zero inside": (lambda: from_ratio(Rational(3, 2) + x - x**2, x), None),
    "cancelling": (lambda: from_ratio(-(x**5) - 10**15 * x, x**4 + 10**10 * x + 10**15), None),
    "long surd": (lambda: from_ratio(1 - 9 * x, x**2 + x / (10**12 + 39) + Rational(2, 3)), None),
    "log of gamma": (
        lambda: known("gamma").transform(sympy.log(x / 2) * sympy.sqrt(2)),
        stats.loggamma(3, scale=2**0.5),
    ),
    "mirrored": (lambda: dlda(Moments.quadratic_form([6, 3, 1]), 4, 4).transform(3 - 2 * x), None),
    "atoms": (lambda: Density(known("gamma").form, point_masses=((0, 0.3), (5, 0.1))), None),
}
NAMES = list(_BUILDERS)
PEERS = {name: peer for name, (_, peer) in _BUILDERS.items() if peer}


@cache
def known(name):
    return _BUILDERS[name][0]()
