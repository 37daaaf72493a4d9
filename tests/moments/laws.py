"""Textbook moments, written without the algebra under test."""

import numpy as np
from sympy import Rational, rf

from symlogdens import Moments


def gamma(shape, scale=1, support=(0, None)):
    return Moments.from_raw(lambda k: rf(shape, k) * scale**k, support)


def beta(a, b, support=(0, 1)):
    return Moments.from_raw(lambda k: rf(a, k) / rf(a + b, k), support)


def normal(mean=0, variance=1):
    return Moments.from_cumulants(lambda k: {1: mean, 2: variance}.get(k, 0))


def student(dof):
    def moment(k):
        half = k // 2
        return (
            None
            if k >= dof
            else 0
            if k % 2
            else dof**half * rf(Rational(1, 2), half) / rf(Rational(dof, 2) - half, half)
        )

    return Moments.from_raw(moment)


def first(moments, count):
    return [moments[k] for k in range(1, count + 1)]


def cumulants(density):
    """The first four cumulants of a density."""
    mean = density.mean()
    points, weights = density.quadrature()
    second, third, fourth = (points - mean) ** np.arange(2, 5)[:, None] @ weights
    return [mean, second, third, fourth - 3 * second**2]
