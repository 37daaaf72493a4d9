"""Closed-form probability densities from moments or data.

>>> import symlogdens as sld
>>> sld.approximate(sld.Moments.from_cumulants([0, 1, 0, 0])).expr
sqrt(2)*exp(-x**2/2)/(2*sqrt(pi))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symlogdens.candidates import Candidate as Candidate
    from symlogdens.data.summarize import summarize as summarize
    from symlogdens.data.summary import Summary as Summary
    from symlogdens.density.density import Density as Density
    from symlogdens.errors import SymlogdensError as SymlogdensError
    from symlogdens.estimators.approximate import approximate as approximate
    from symlogdens.estimators.dlda import dlda as dlda
    from symlogdens.estimators.dlda import plda as plda
    from symlogdens.estimators.fit import fit as fit
    from symlogdens.estimators.fitness import fitness as fitness
    from symlogdens.estimators.scores import isd as isd
    from symlogdens.estimators.scores import ssd as ssd
    from symlogdens.joint.density import JointDensity as JointDensity
    from symlogdens.moments.joint import JointMoments as JointMoments
    from symlogdens.moments.moments import Moments as Moments
    from symlogdens.output.saving import load as load
    from symlogdens.output.sklearn_estimator import LogDensityEstimator as LogDensityEstimator

__version__ = "0.1.0"

# Each name is imported on first use, so that the command line and Dask workers load only what they run.
_HOMES = {
    "Candidate": "candidates",
    "Density": "density.density",
    "JointDensity": "joint.density",
    "JointMoments": "moments.joint",
    "LogDensityEstimator": "output.sklearn_estimator",
    "Moments": "moments.moments",
    "Summary": "data.summary",
    "SymlogdensError": "errors",
    "approximate": "estimators.approximate",
    "dlda": "estimators.dlda",
    "fit": "estimators.fit",
    "fitness": "estimators.fitness",
    "isd": "estimators.scores",
    "load": "output.saving",
    "plda": "estimators.dlda",
    "ssd": "estimators.scores",
    "summarize": "data.summarize",
}
# A star import must work without the optional scikit-learn.
__all__ = [name for name in _HOMES if name != "LogDensityEstimator"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symlogdens' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"symlogdens.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
