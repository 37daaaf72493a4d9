"""A density as a distribution of SciPy's newer interface."""

from typing import Any

from scipy import stats

from symlogdens.density.density import Density
from symlogdens.errors import SymlogdensError


class _Description:
    """What `scipy.stats.make_distribution` reads."""

    __make_distribution_version__ = "1.16.0"
    parameters = ()

    def __init__(self, density: Density) -> None:
        self._density = density
        self.support = {"endpoints": density.support(), "inclusive": (True, True)}
        self.pdf, self.logpdf, self.cdf, self.logcdf = (
            density.pdf,
            density.logpdf,
            density.cdf,
            density.logcdf,
        )
        self.ccdf, self.logccdf, self.icdf, self.iccdf = density.sf, density.logsf, density.ppf, density.isf
        self.entropy, self.median = density.entropy, density.median

    def moment(self, order: int, kind: str) -> float | None:
        """Raw moments, and the variance; SciPy derives the others."""
        if kind == "raw":
            return self._density.moment(int(order))
        return self._density.var() if (order, kind) == (2, "central") else None


def to_scipy(density: Density) -> Any:
    """The ready distribution."""
    if density.point_masses:
        raise SymlogdensError(
            "SciPy's continuous distributions have no atoms; use the density's own methods."
        )
    return stats.make_distribution(_Description(density))()
