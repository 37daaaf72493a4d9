import numpy as np
import pytest
from sklearn.utils.estimator_checks import estimator_checks_generator

import symlogdens as sld

EXCEPTIONS = {
    "check_estimators_dtypes": "its integer table has three values a column, which have no density",
    "check_estimators_nan_inf": "it fits 10 rows of 3 columns, too few for a joint density",
}
CHECKS = list(
    estimator_checks_generator(sld.LogDensityEstimator(), expected_failed_checks=EXCEPTIONS, mark="xfail")
)


@pytest.mark.parametrize(
    ("estimator", "check"), CHECKS, ids=lambda value: getattr(getattr(value, "func", value), "__name__", "")
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_rows_that_are_not_finite_are_refused(bad):
    with pytest.raises(ValueError, match="NaN|infinity"):
        sld.LogDensityEstimator().fit(np.append(np.arange(50.0), bad)[:, None])


def test_batches_give_the_fit_of_all_rows():
    rows = np.random.default_rng(0).gamma(3, size=(900, 1))
    batched = sld.LogDensityEstimator()
    for batch in np.split(rows, [1, 400]):
        batched.partial_fit(batch)
    assert batched.score_samples(rows) == pytest.approx(sld.fit(rows[:, 0]).logpdf(rows[:, 0]))
    assert batched.score(rows) == pytest.approx(sld.LogDensityEstimator().fit(rows).score(rows))
