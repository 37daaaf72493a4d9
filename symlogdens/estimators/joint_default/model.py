"""A fitted model, with what is needed to compare it with others."""

from typing import NamedTuple

from symlogdens.estimators.joint_default import pruning
from symlogdens.joint.component import Component


class Model(NamedTuple):
    """Components and their log-likelihood `fit`. `freedom` counts the `parameters` as the priors shrink them."""

    kind: str
    components: tuple[Component, ...]
    fit: float
    freedom: float
    parameters: int

    @property
    def score(self) -> float:
        """The penalised misfit in nats; lower is better."""
        return pruning.PRICE * self.freedom - self.fit
