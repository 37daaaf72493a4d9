"""Laws whose probabilities are known, built by hand, and samples that several tests use."""

import numpy as np
from scipy import stats

from symlogdens.density.density import Density
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Polynomial
from symlogdens.joint.component import Component
from symlogdens.joint.density import JointDensity
from symlogdens.joint.linear import LinearMap

NORMAL = Density(RationalForm((Polynomial((0.0, -0.5)),), (-np.inf, np.inf), 0.0, 1.0))
UNIFORM = Density(RationalForm((), (0.0, 1.0), 0.5, 0.3))
# Example 3.1 of the log-density paper: an equal mixture of these two normal laws.
EXAMPLE = [([-1.1, -0.1], [[0.33, 0.03], [0.03, 0.33]]), ([0.2, 1.2], [[0.4, 0.04], [0.04, 0.4]])]


def name_columns(dim):
    return tuple(f"x{k + 1}" for k in range(dim))


def normal_component(mean, covariance, weight=1.0, triangular=False, bounds=None):
    values, vectors = np.linalg.eigh(covariance)
    root = np.linalg.cholesky(covariance) if triangular else vectors * np.sqrt(values) @ vectors.T
    matrix = np.tril(np.linalg.inv(root)) if triangular else np.linalg.inv(root)
    mapping = LinearMap(matrix, np.array(mean, dtype=float))
    return Component(mapping, (NORMAL,) * len(mean), weight=weight, bounds=bounds)


def normal(mean, covariance, **options):
    return JointDensity((normal_component(mean, covariance, **options),), name_columns(len(mean)))


def sheared_square():
    """x1 = U and x2 = U + V for independent uniform U and V."""
    mapping = LinearMap(np.array([[1.0, 0.0], [-1.0, 1.0]]), np.zeros(2))
    return JointDensity((Component(mapping, (UNIFORM, UNIFORM)),), name_columns(2))


def example_sample(seed, size=3000):
    generator = np.random.default_rng(seed)
    first = generator.random((size, 1)) < 0.5
    return np.where(first, *(generator.multivariate_normal(*part, size) for part in EXAMPLE))


def example_pdf(points):
    return sum(stats.multivariate_normal(*part).pdf(points) for part in EXAMPLE) / 2


def skewed_table(size, dim, seed=0):
    rows = np.random.default_rng(seed).gamma(8, size=(size, dim))
    rows[:, 1] += rows[:, 0] + 0.05 * rows[:, 0] ** 2
    rows[:, -1] *= 1 + rows[:, 0] / 30
    return rows
