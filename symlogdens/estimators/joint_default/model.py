"""A fitted model, and the score by which models are compared."""

from dataclasses import dataclass

from symlogdens.joint.component import Component

PRICE = 1.5  # the nats that a parameter must gain: between AIC's 1 and BIC's log(n)/2


@dataclass(frozen=True)
class Merit:
    """A log-likelihood `fit`, with so many `parameters`, which count as `freedom` once priors shrink them.

    The merits of a model's parts add up.
    """

    fit: float
    freedom: float
    parameters: int

    def __add__(self, other: "Merit") -> "Merit":
        return Merit(self.fit + other.fit, self.freedom + other.freedom, self.parameters + other.parameters)

    @property
    def score(self) -> float:
        """The penalised misfit in nats; lower is better."""
        return PRICE * self.freedom - self.fit


NOTHING = Merit(0.0, 0.0, 0)


@dataclass(frozen=True)
class Model:
    """The components of a density, named by the `kind` of search that found them."""

    kind: str
    components: tuple[Component, ...]
    merit: Merit
