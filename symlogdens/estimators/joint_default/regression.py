"""One step of the map, fitted by Fisher scoring for all k components of a mixture at once.

In standardised coordinates t the model is t_j = location + exp(log-scale) · y, with y from `shape`. The
coefficients, shape (k, p), are those of the location, then those of the log-scale, then the tail and the
skew.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.joint_default.shape import LARGEST_TAIL, evaluate_shapes
from symlogdens.forms.form import Array

_SLOPE_COST = 0.7  # columns of real tables are seldom unrelated

# Standard deviations of the normal priors.
_FREE, _SLOPE, _TAIL, _SKEW = 30.0, 3.0, 1.0, 1.5


class Basis(NamedTuple):
    """The bounded coordinate u = stretch · atan(t / width), and the prior deviation of each of its powers.

    `curves` are those in the location and `spreads` those in the log-scale; the earlier columns share them
    out. Each of these terms is charged as `price` parameters.
    """

    stretch: float
    curves: tuple[float, ...]
    spreads: tuple[float, ...]
    price: float

    @property
    def width(self) -> float:
        """The slope of u at zero is the same in every basis."""
        return 1.5 * self.stretch


GENTLE = Basis(1.0, (0.7, 0.5, 0.4), (0.6, 0.4), price=1.0)
# Nearly a polynomial over the data. It follows a sharp ridge, but swings widely where rows are few.
BOLD = Basis(4.0, (3.0, 2.0, 1.0, 0.5, 0.3), (0.6, 0.3), price=2.0)


class Terms(NamedTuple):
    """What multiplies the coefficients of the location and of the log-scale, each of shape (k, terms, n)."""

    response: Array
    location: Array
    log_scale: Array


class Evaluation(NamedTuple):
    """The model at the rows: `log_density` and 1/scale (k, n), and the rest from `evaluate_shapes`."""

    log_density: Array
    inverse_scale: Array
    scores: Array
    information: Array


def make_terms(t: Array, basis: Basis) -> list[Terms]:
    """The terms of every step, from the standardised columns in each component's order, shape (k, dim, n).

    A step's location has 1, then t and the powers of u of each earlier column. Its log-scale has 1,
    then powers of u.
    """
    count, dim, size = t.shape
    powers = [t[:, :-1], basis.stretch * np.arctan(t[:, :-1] / basis.width)]
    while len(powers) <= len(basis.curves):
        powers.append(powers[-1] * powers[1])
    ones = np.ones((count, 1, size))
    location, log_scale = (
        np.concatenate([ones, np.stack(chosen, axis=2).reshape(count, -1, size)], axis=1)
        for chosen in (powers, powers[1 : len(basis.spreads) + 1])
    )
    return [
        Terms(t[:, j], location[:, : 1 + j * len(powers)], log_scale[:, : 1 + j * len(basis.spreads)])
        for j in range(dim)
    ]


def evaluate(terms: Terms, coefficients: Array) -> Evaluation:
    """Evaluate the step at the rows."""
    split = terms.location.shape[1]
    log_scale = (coefficients[:, None, split:-2] @ terms.log_scale)[:, 0]
    inverse_scale = np.exp(-log_scale)
    y = (terms.response - (coefficients[:, None, :split] @ terms.location)[:, 0]) * inverse_scale
    log_density, scores, information = evaluate_shapes(y, coefficients[:, -2], coefficients[:, -1])
    return Evaluation(log_density - log_scale, inverse_scale, scores, information)


@dataclass(frozen=True, eq=False)
class Regression:
    """The state of one step's fit.

    `kept`, shape (k, p), marks the terms in use. `scatter`, shape (k,), is a sum of squares that the prior
    adds to the residuals'. `covariance` (k, p, p) is the posterior's, and `stride` (k,) the share of a full
    step to try next.
    """

    basis: Basis
    index: int
    coefficients: Array
    kept: np.ndarray
    scatter: Array
    covariance: Array
    stride: Array

    @classmethod
    def start(
        cls, basis: Basis, slopes: Array, deviation: Array, scatter: Array, sizes: Array
    ) -> "Regression":
        """A linear regression with normal errors. Components with few rows get no curves or spreads."""
        count, index = slopes.shape
        per_column = 1 + len(basis.curves)
        split = 1 + index * per_column
        size = split + 1 + index * len(basis.spreads) + 2
        coefficients, kept = np.zeros((count, size)), np.repeat((sizes > 2 * size)[:, None], size, axis=1)
        kept[:, 1:split:per_column] = (sizes > 2 * index + 4)[:, None]
        kept[:, -2:] = (sizes > 12 + 2 * index)[:, None]
        kept[:, [0, split]] = True
        coefficients[:, 1:split:per_column], coefficients[:, split] = slopes, np.log(deviation)
        return cls(
            basis, index, coefficients * kept, kept, scatter, np.zeros((count, size, size)), np.ones(count)
        )

    @property
    def split(self) -> int:
        """The position of the log-scale's intercept, just after the location's terms."""
        return 1 + self.index * (1 + len(self.basis.curves))

    @property
    def optional(self) -> np.ndarray:
        """The terms in use that could be dropped: all but the two intercepts."""
        optional = self.kept.copy()
        optional[:, [0, self.split]] = False
        return optional

    @property
    def _prices(self) -> Array:
        location = [1.0, *[self.basis.price] * len(self.basis.curves)]
        log_scale = [self.basis.price] * len(self.basis.spreads)
        return np.array([1.0, *location * self.index, 1.0, *log_scale * self.index, 1.0, 1.0])

    @property
    def costs(self) -> Array:
        """The cost of each optional term. Curves and spreads cost more when many could gain by chance."""
        costs = self._prices * (1 + np.log(max(self.index, 1)) / 2)
        costs[1 : self.split : 1 + len(self.basis.curves)], costs[-2:] = _SLOPE_COST, 1
        return costs * self.optional

    @property
    def precisions(self) -> Array:
        """The precision of each coefficient's prior, shape (p,)."""
        share = max(self.index, 1) ** -0.5
        location = [_SLOPE, *(share * sd for sd in self.basis.curves)]
        log_scale = [share * sd for sd in self.basis.spreads]
        return np.array([_FREE, *location * self.index, _FREE, *log_scale * self.index, _TAIL, _SKEW]) ** -2

    @property
    def freedom(self) -> Array:
        """The effective number of parameters in each term, shape (k, p): under 1 where it is shrunk."""
        shrunk = self.precisions * np.diagonal(self.covariance, axis1=1, axis2=2)
        return self.kept * self._prices * (1 - shrunk)

    def improve(self, terms: Terms, now: Evaluation, members: Array) -> tuple["Regression", Evaluation]:
        """Take a Fisher scoring step in each component where that raises the penalised log-likelihood."""
        split, precisions = self.split, self.precisions
        # As in restricted likelihood, the scale is not credited with the rows that the location uses up.
        used = np.minimum(self.freedom[:, :split].sum(axis=1), members.sum(axis=1) / 2)

        def objective(coefficients: Array, evaluation: Evaluation) -> Array:
            level = coefficients[:, split]
            prior = used * level - (coefficients**2 @ precisions + self.scatter * np.exp(-2 * level)) / 2
            return np.vecdot(evaluation.log_density, members) + prior

        gradient, information = _sum_scores(terms, now, members)
        pull = self.scatter * np.exp(-2 * self.coefficients[:, split])
        gradient -= precisions * self.coefficients
        gradient[:, split] += pull + used
        information[:, split, split] += 2 * pull
        both = self.kept[:, :, None] & self.kept[:, None]
        covariance = np.linalg.inv(information * both + np.diag(precisions)) * both
        change = (covariance @ gradient[:, :, None])[:, :, 0]
        trial = (
            self.coefficients
            + change * (self.stride / np.abs(change[:, split:]).max(axis=1).clip(1))[:, None]
        )
        trial[:, -2] = trial[:, -2].clip(-LARGEST_TAIL, LARGEST_TAIL)
        then = evaluate(terms, trial)
        worse = ~(objective(trial, then) > objective(self.coefficients, now) - 1e-6)
        for new, old in zip((trial, *then), (self.coefficients, *now), strict=True):
            new[worse] = old[worse]
        stride = np.where(worse, self.stride / 3, np.minimum(1.5 * self.stride, 1))
        return replace(self, coefficients=trial, covariance=covariance, stride=stride), then


def _sum_scores(terms: Terms, now: Evaluation, members: Array) -> tuple[Array, Array]:
    """The gradient (k, p) of the log-likelihood, and its expected information (k, p, p)."""
    split, size = terms.location.shape[1], terms.location.shape[1] + terms.log_scale.shape[1]
    root = np.sqrt(members)[:, None]
    design = np.empty((len(members), size, members.shape[1]))
    np.multiply(terms.location, root * now.inverse_scale[:, None], out=design[:, :split])
    np.multiply(terms.log_scale, root, out=design[:, split:])
    # Each coefficient has a row of the design and a kind of score. Those of the shape use the row of ones.
    rows, kinds = np.r_[:size, split, split], np.repeat(np.arange(4), [split, size - split, 1, 1])
    gradient = (design @ (now.scores * root).mT)[:, rows, kinds]
    return gradient, (design @ design.mT)[:, rows[:, None], rows] * now.information[:, kinds[:, None], kinds]
