"""Sums, products, mixtures and quadratic forms, against identities between laws."""

import numpy as np
import pytest
import sympy
from scipy import stats
from sympy import Rational, oo

from symlogdens import Moments, SymlogdensError
from tests.moments.laws import beta, first, gamma, normal, student

HALF = Rational(1, 2)


@pytest.mark.parametrize(
    ("built", "known"),
    [
        (gamma(2) + gamma(HALF), gamma(5 * HALF)),
        (gamma(HALF).sum_of_copies(7), gamma(7 * HALF)),
        (beta(2, 3) * gamma(5), gamma(2)),
        (beta(2, 3) * beta(5, 1), beta(2, 4)),
        (1 - beta(2, 3), beta(3, 2)),
        (np.float64(3) * normal() + 1, normal(1, 9)),
        ((normal(1, 1) - normal(3, 3)) / 2, normal(-1, 1)),
        (normal() ** 2, gamma(HALF, 2)),
        (Moments.mixture([beta(2, 1), beta(1, 2)]), beta(1, 1)),
        (Moments.mixture([beta(3, 1), beta(2, 2)], [2, 1]), beta(2, 1)),
        (Moments.quadratic_form([3, 3], dof=[1, 4]), gamma(5 * HALF, 6)),
        (Moments.quadratic_form([1], noncentrality=4), normal(2, 1) ** 2),
        (Moments.quadratic_form([1, -1]), 2 * normal() * normal()),
        (Moments.quadratic_ratio([1, 1, 1, 0, 0]), beta(3 * HALF, 1)),
    ],
)
def test_identities_hold_exactly_with_their_supports(built, known):
    assert first(built, 8) == first(known, 8)
    assert built.support == known.support


def test_supports_follow_the_algebra():
    assert (2 - 3 * gamma(1)).support == (-oo, 2)
    assert ((beta(1, 1) * 3 - 1) * (beta(1, 1) - 2)).support == (-4, 2)
    assert ((beta(1, 1) * 3 - 2) ** 2).support == (0, 4)
    assert beta(1, 1).sum_of_copies(5).support == (0, 5)
    assert Moments.mixture([beta(1, 1) - 1, gamma(2), normal()], [1, 1, 0]).support == (-1, oo)


def test_a_result_has_only_the_moments_of_all_its_parts():
    assert (student(5) + normal()).available() == 4
    assert (student(5) ** 2).available() == 2
    assert (Moments.from_raw([0, 1, 0]) * normal()).available() == 3


def test_a_symbolic_number_of_copies():
    n = sympy.Symbol("n", positive=True, integer=True)
    total = beta(1, 1).sum_of_copies(n)
    assert total.support == (0, n)
    assert total[4].subs(n, 3) == (beta(1, 1) + beta(1, 1) + beta(1, 1))[4]


def test_durbin_watson_has_the_textbook_mean_and_variance():
    n = 9
    ratio = Moments.quadratic_ratio([2 - 2 * sympy.cos(sympy.pi * j / n) for j in range(1, n)])
    assert float(ratio[1]) == pytest.approx(2, rel=1e-15)
    assert float(ratio[2] - 4) == pytest.approx(4 * (n - 2) / (n**2 - 1), rel=1e-14)


def test_a_noncentral_form_matches_scipy():
    form = Moments.quadratic_form([0.5, 0.5], dof=[1, 2], noncentrality=[3, 1.5])
    assert float(form[4]) == pytest.approx(stats.ncx2(3, 4.5, scale=0.5).moment(4))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: 0 * normal(), "constant"),
        (lambda: normal() / normal(), "Divide by a number"),
        (lambda: normal() ** 0.5, "whole number"),
        (lambda: normal().sum_of_copies(2.5), "whole number of copies"),
        (lambda: Moments.mixture([normal(), 3]), "list of Moments"),
        (lambda: Moments.mixture([normal(), normal()], [1, -1]), "from 0 up"),
        (lambda: Moments.mixture([normal(), normal()], [1]), "give 2"),
        (lambda: Moments.quadratic_form([1, 2], dof=0), "positive dof"),
        (lambda: Moments.quadratic_ratio([2, 2]), "constant 2"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(SymlogdensError, match=message):
        make()
