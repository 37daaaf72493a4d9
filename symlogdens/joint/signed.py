"""The log-density paper's own function, which can be negative."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symlogdens.forms.form import Array
from symlogdens.joint.measure import JointMeasure
from symlogdens.joint.points import evaluate_at, read_points


@dataclass(frozen=True, eq=False, repr=False)
class SignedFunction(JointMeasure):
    """The base density times the polynomial adjustment. It has the given joint moments, but is no density."""

    def pdf(self, x: Any) -> Any:
        """The function's values, of either sign."""

        def values(points: Array) -> Array:
            levels, polynomial = self.components[0].split_kernel(points)
            return np.exp(levels) * polynomial

        return evaluate_at(values, read_points(x, self.names), 0.0)

    def __repr__(self) -> str:
        return f"<signed function of {', '.join(self.names)}>"
