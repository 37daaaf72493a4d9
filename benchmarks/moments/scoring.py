"""Where and how a survival function is compared with the truth."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from benchmarks.moments.laws import Law

FLOOR = 1e-12


class Truth(NamedTuple):
    """The survival function `sf` at the points `x`, which run from sf = 0.999 to sf = 1e-6."""

    x: Any
    sf: Any

    def tail_error(self, sf: Any) -> float:
        """The worst relative error from the bulk (sf = 0.9) outwards."""
        return max(FLOOR, float(abs(sf / self.sf - 1)[self.sf <= 0.9].max()))

    def cdf_error(self, sf: Any) -> float:
        return max(FLOOR, float(abs(sf - self.sf).max()))


def tabulate(law: Law, count: int = 60) -> Truth:
    """Points evenly spaced in x, in its logarithm or in its logit, as the support has 0, 1 or 2 ends."""
    lower, upper = map(float, law.moments.support)
    mean = float(law.moments[1])
    deviation = float(law.moments[2] - law.moments[1] ** 2) ** 0.5

    def place(y: Any) -> Any:
        if np.isinf(lower):
            return mean + deviation * y
        if np.isinf(upper):
            return lower + (mean - lower) * np.logaddexp(0, y) ** 2
        return lower + (upper - lower) * special.expit(y)

    def find(level: float) -> float:
        side = 1 if law.sf(place(0)) > level else -1
        far = next(y for y in range(side, 99 * side, side) if side * (level - law.sf(place(y))) > 0)
        return optimize.brentq(lambda y: law.sf(place(y)) / level - 1, far - side, far, xtol=1e-3)

    x = place(np.linspace(find(0.999), find(1e-6), count))
    return Truth(x, np.array([law.sf(point) for point in x]))
