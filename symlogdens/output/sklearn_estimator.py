"""`fit` as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from symlogdens.data.summary import Summary
from symlogdens.estimators.fit import fit, summary_for
from symlogdens.forms.form import Array


class LogDensityEstimator(DensityMixin, BaseEstimator):
    """A closed-form density of the rows of X. The parameters are those of `symlogdens.fit`.

    After fitting, `density_` is the `Density` or `JointDensity`, and `summary_` what is kept of the rows.

    >>> X = np.random.default_rng(0).normal(size=(500, 1))
    >>> estimator = LogDensityEstimator().fit(X)
    >>> estimator.score_samples(X).shape, estimator.sample(3, random_state=0).shape
    ((500,), (3, 1))
    """

    def __init__(
        self,
        method: str = "likelihood",
        support: Any = None,
        max_parameters: int = 30,
        nu: Any = None,
        delta: Any = None,
        p: int | None = None,
    ) -> None:
        self.method = method
        self.support = support
        self.max_parameters = max_parameters
        self.nu = nu
        self.delta = delta
        self.p = p

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the rows of X, shape (n, dim)."""
        self.summary_ = self._summarize(X, reset=True, least=2)
        self._density = fit(self.summary_, **self.get_params())
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add rows. The density is fitted again when it is next used, so a batch may be a single row."""
        first = not hasattr(self, "summary_")
        summary = self._summarize(X, reset=first, least=1)
        self.summary_, self._density = summary if first else self.summary_ + summary, None
        return self

    @property
    def density_(self) -> Any:
        """The fitted density."""
        check_is_fitted(self, "summary_")
        if self._density is None:
            self._density = fit(self.summary_, **self.get_params())
        return self._density

    def score_samples(self, X: Any) -> Array:
        """The log-density at each row, shape (n,); at an atom, the logarithm of its probability."""
        density = self.density_
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        if rows.shape[1] > 1:
            return density.logpdf(rows)
        scores = density.logpdf(rows[:, 0])
        for value, mass in density.point_masses:
            scores[rows[:, 0] == value] = np.log(mass)
        return scores

    def score(self, X: Any, y: Any = None) -> float:
        """The log-likelihood of all rows, summed as `sklearn.neighbors.KernelDensity` does."""
        return float(self.score_samples(X).sum())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> Array:
        """Random rows, shape (n_samples, dim)."""
        return self.density_.rvs(n_samples, random_state=random_state).reshape(n_samples, self.n_features_in_)

    def _summarize(self, X: Any, reset: bool, least: int) -> Summary:
        rows = validate_data(self, X, dtype=np.float64, reset=reset, ensure_min_samples=least)
        default = ["x"] if rows.shape[1] == 1 else [f"x{index + 1}" for index in range(rows.shape[1])]
        table = dict(zip(getattr(self, "feature_names_in_", default), rows.T, strict=True))
        return summary_for(table, self.method, self.nu, self.delta, self.p, columns="all")
