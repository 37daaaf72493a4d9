"""The two-parameter family in which the mapped variables are fitted together with the map.

With t = y/√3 and c = exp(−tail),

    log g(y) = −c y²/2 − (3/2)(1 − c) log(1 + t²) + skew · atan t + constant.

Zero for both is the standard normal law. As `tail` rises it tends to Pearson's type IV, and below zero it has
a flat top. It belongs to the rational family. The normal factor never vanishes, so a column keeps all its
moments even when its warp is a logarithm.
"""

import math
from functools import lru_cache

import numpy as np

from symlogdens.density.density import Density
from symlogdens.forms.form import Array
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, Polynomial

LARGEST_TAIL = 4.0
_WIDTH = math.sqrt(3)
_STEPS, _STEP = np.linspace(-4.5, 4.5, 91, retstep=True)
_NODES, _NODE_WEIGHTS = 2 * np.sinh(_STEPS), 2 * np.cosh(_STEPS) * _STEP


def _kernel(y: Array, tail: Array, skew: Array) -> tuple[Array, Array]:
    """log g, less a constant, and its derivatives by location, log-scale, tail and skew, on a new axis 1."""
    normal_share = np.exp(-tail)
    t = y / _WIDTH
    base = 1 + t * t
    heavy = _WIDTH**2 / 2 * np.log(base)
    scores = np.empty((len(tail), 4, y.shape[-1]))
    scores[:, 0] = normal_share * y + ((1 - normal_share) * y - skew / _WIDTH) / base
    scores[:, 1] = y * scores[:, 0] - 1
    scores[:, 2] = normal_share * (y * y / 2 - heavy)
    scores[:, 3] = np.arctan(t)
    return skew * scores[:, 3] - scores[:, 2] - heavy, scores


def evaluate_shapes(y: Array, tail: Array, skew: Array) -> tuple[Array, Array, Array]:
    """log g (k, n), its scores (k, 4, n) and their Fisher information (k, 4, 4), for k laws at y (k, n)."""
    tail, skew = tail[:, None], skew[:, None]
    at_nodes, node_scores = _kernel(_NODES, tail, skew)
    masses = np.exp(at_nodes) * _NODE_WEIGHTS
    total = masses.sum(axis=1, keepdims=True)
    masses /= total
    means = node_scores @ masses[:, :, None]
    node_scores -= means
    log_kernel, scores = _kernel(y, tail, skew)
    scores[:, 2:] -= means[:, 2:]
    return log_kernel - np.log(total), scores, (node_scores * masses[:, None]) @ node_scores.mT


@lru_cache(maxsize=32)
def shape_density(tail: float, skew: float) -> Density:
    """One law of the family. Equal laws, above all the normal one, share an object and so its tables."""
    normal_share = math.exp(-tail)
    terms = Polynomial((0.0, -normal_share / 2)), Pair(0.0, _WIDTH, (normal_share - 1) * _WIDTH**2 / 2, skew)
    return Density(RationalForm(terms, (-math.inf, math.inf), 0.0, 1.0), name="y")
