"""The order in which each component maps the columns."""

import numpy as np

from symlogdens.estimators.joint_default.regression import GENTLE, make_terms
from symlogdens.forms.form import Array


def choose_orders(t: Array, members: Array) -> np.ndarray:
    """Put first the columns that explain the others better than the others explain them; shape (k, dim).

    `t`, shape (k, dim, n), holds the columns standardised in each component. Each ordered pair is judged by
    the likelihood of Laplace laws whose location and scale are fitted by least squares.
    """
    count, dim, _ = t.shape
    shares = (members / members.sum(axis=1, keepdims=True))[:, :, None]
    misfit = np.empty((count, dim, dim))
    for first in range(dim):
        design = make_terms(t[:, [first, first]], GENTLE)[1].location
        weighted = design * members[:, None]
        solver = np.linalg.solve(weighted @ design.mT + np.eye(design.shape[1]), weighted).mT
        errors = np.abs(t - t @ solver @ design) + 1e-6
        scales = np.maximum(errors @ solver @ design, 0.2 * errors @ shares)
        own = np.log(np.abs(t[:, [first]]) @ shares + 1e-6)
        misfit[:, first] = (np.log(scales) @ shares + np.log(errors / scales @ shares) + own)[:, :, 0]
    return np.argsort((misfit - misfit.mT).sum(axis=2), axis=1)
