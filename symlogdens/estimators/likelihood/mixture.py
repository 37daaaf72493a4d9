"""Normal mixtures. They are not of the family, but they describe clusters with the fewest numbers."""

from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh, narrowness
from symlogdens.estimators.likelihood.moves import free_places
from symlogdens.estimators.likelihood.rational import Fit
from symlogdens.estimators.likelihood.scoring import Estimate, ScoreTest, improve

_MOST_COMPONENTS = 10
_EVENNESS = 2.5
_FIRST_PRICE, _COMPONENT_PRICE, _NARROWNESS_PRICE = 1.0, 4.8, 1.2


class Mixture(Estimate):
    """A row of `components` is (mean, log sd, log weight), in z. A weak prior keeps the widths alike."""

    def __init__(self, mesh: Mesh, components: np.ndarray) -> None:
        self.components = components
        means, log_sds, log_weights = components.T[:, :, None]
        self.t = (mesh.z - means) * np.exp(-log_sds)
        logs = log_weights - log_sds - 0.5 * self.t * self.t
        top = logs.max(axis=0)
        self.parts = np.exp(np.maximum(logs - top, -100))
        self.total = self.parts.sum(axis=0)
        self.unevenness = components[:, 1] - log_sds.sum() / len(components)
        super().__init__(
            mesh, top + np.log(self.total), _EVENNESS * float(self.unevenness @ self.unevenness) / 2
        )

    @cached_property
    def score(self) -> float:
        price = (
            _FIRST_PRICE
            + _COMPONENT_PRICE * (len(self.components) - 1)
            + _NARROWNESS_PRICE * narrowness(self.components[:, :2])
        )
        return self.objective + price + self.mesh.price + self.mesh.departure_price

    def derivatives(self) -> np.ndarray:
        shares = self.parts / self.total
        return np.concatenate([shares * self.t, shares * (self.t * self.t - 1), shares])

    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        size = len(self.components)
        gradient, diagonal = np.zeros(3 * size), np.full(3 * size, 0.3)
        gradient[size : 2 * size] = _EVENNESS * self.unevenness
        diagonal[size : 2 * size] += _EVENNESS
        return gradient, np.diag(diagonal)

    def moved(self, step: np.ndarray) -> "Mixture":
        change = step.reshape(3, -1).T.copy()
        change[:, 0] *= np.exp(self.components[:, 1])
        components = self.components + change
        components[:, 1] = np.maximum(components[:, 1], np.log(0.7 * self.mesh.narrowest(components[:, 0])))
        return Mixture(self.mesh, components)


def fit_mixtures(mesh: Mesh, best: Fit) -> list[Mixture]:
    """Mixtures of two components and more, for as long as they have hope of a score near the `best`."""
    mean, sd = mesh.mean_and_sd(mesh.z)
    mixture = Mixture(mesh, np.array([[mean, np.log(sd), 0]]))
    places = free_places(mesh)
    centres, widths = places.T[:, :, None]
    bumps = np.exp(np.maximum(-0.5 * ((mesh.z - centres) / widths) ** 2, -100)) / (
        np.sqrt(2 * np.pi) * widths
    )
    bumps *= np.exp(mesh.log_weights) * mesh.rows
    found: list[Mixture] = []
    while len(mixture.components) < _MOST_COMPONENTS:
        starts = (_add_bump(mixture, places, bumps), _split_worst(mixture))
        trials = [improve(Mixture(mesh, components), 2, best.misfit) for components in starts]
        grown = improve(min(trials, key=lambda trial: trial.score), rival=best.misfit)
        found.append(grown)
        gain, mixture = mixture.score - grown.score, grown
        if not gain > 0.5 or grown.score - 5 * max(gain, 1) > best.score:
            break
        # Had the rows come from a mixture, it would need no more numbers than a formula that fits them.
        outgrown = grown.components.size > best.parameters + 2 and best.excess < len(best.mesh.counts)
        if outgrown and grown.score > best.score + 20:
            break
    return found


def _normalised(components: np.ndarray) -> np.ndarray:
    return components - [0, 0, np.logaddexp.reduce(components[:, 2])]


def _add_bump(mixture: Mixture, places: np.ndarray, bumps: np.ndarray) -> np.ndarray:
    """The components and the one that a score test favours, of those that put `bumps` rows at the nodes."""
    ratios = bumps / (mixture.weights + 1e-9)
    gains, weights = ScoreTest(mixture)(ratios, ratios**2, 10.0)
    best = int(np.argmax(gains * (weights > 0)))
    weight = np.clip(weights[best], 1 / mixture.mesh.rows, 0.3)
    return np.vstack(
        [_normalised(mixture.components), [places[best, 0], np.log(places[best, 1]), np.log(weight)]]
    )


def _split_worst(mixture: Mixture) -> np.ndarray:
    """Split in two the component whose rows are furthest from normal in skewness and kurtosis."""
    components = _normalised(mixture.components)
    t = np.clip(mixture.t, -5, 5)
    squares = t * t
    excess = mixture.parts * ((mixture.observed - mixture.expected) / mixture.total)
    skewness = (excess * t * (squares - 3)).sum(axis=1)
    kurtosis = (excess * (squares * (squares - 6) + 3)).sum(axis=1)
    worst = int(
        np.argmax((skewness**2 + kurtosis**2 / 4) / (np.exp(components[:, 2]) * mixture.mesh.rows + 5))
    )
    mean, log_sd, log_weight = components[worst]
    lean = np.copysign(np.exp(log_sd), skewness[worst])
    shift, spread, shrink = (0.75, 0.05, -0.4) if kurtosis[worst] < 0 else (0.25, 0.35, -0.15)
    halves = [
        [mean + side * shift * lean, log_sd + shrink + side * spread, log_weight - np.log(2)]
        for side in (1, -1)
    ]
    return np.vstack([np.delete(components, worst, axis=0), halves])
