"""Four-parameter laws that shrink toward the normal, where the family's terms are either in or out."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.scoring import Estimate, improve, solve

_STEP = 1e-6
_NUDGES = np.vstack([np.zeros(4), _STEP * np.eye(4)])


def _sinh_arcsinh(t: np.ndarray, skew: np.ndarray, log_power: np.ndarray) -> np.ndarray:
    """Jones and Pewsey's law: sinh(power * asinh(t) - skew) is normal."""
    square = np.sinh(np.clip(np.exp(log_power) * np.arcsinh(t) - skew, -30, 30)) ** 2
    return (np.log((1 + square) / (1 + t * t)) - square) / 2


def _log_f(t: np.ndarray, skew: np.ndarray, log_weight: np.ndarray) -> np.ndarray:
    """The logarithm of an F variable, with Prentice's q = `skew` and p = exp(`log_weight`).

    Its limits are the normal, logistic, Laplace and Gumbel laws, and on a logarithmic scale the gamma,
    Weibull, Fréchet and Burr laws.
    """
    p = np.exp(log_weight)
    rate = np.sqrt(skew * skew + 2 * p)
    share = (1 - skew / rate) / 2
    return 2 / p * (share * rate * t - np.logaddexp(np.log1p(-share), np.log(share) + rate * t))


def _two_piece(t: np.ndarray, skew: np.ndarray, log_power: np.ndarray) -> np.ndarray:
    """An exponential power law with its own width on each side: peaked or flat-topped."""
    power = 2 * np.exp(log_power)
    return -np.exp(np.minimum(power * (np.log(t * t + 1e-4) / 2 - np.sign(t) * skew), 60)) / power


class Family(NamedTuple):
    """A log-density of t and two shapes, their normal priors' means and deviations, and a price."""

    log_kernel: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    means: tuple[float, float]
    deviations: tuple[float, float]
    price: float


_FAMILIES = [
    Family(_sinh_arcsinh, (0, 0), (0.7, 0.45), 1.5),
    Family(_log_f, (0, -1.5), (0.8, 1.8), 1.5),
    Family(_two_piece, (0, 0), (0.4, 0.45), 2.5),
]


class Smooth(Estimate):
    """`numbers` are the centre, the log width and the two shapes of a law of t = (v - centre) / width.

    v is z, or the mesh's y where an end is hard, so that the normal becomes the lognormal or Johnson's
    bounded law.
    """

    def __init__(self, mesh: Mesh, family: Family, numbers: np.ndarray) -> None:
        self.mesh, self.family, self.numbers = mesh, family, numbers
        self.precision = np.array([0, 0, family.deviations[0] ** -2, family.deviations[1] ** -2])
        self.departure = numbers - (0, 0, *family.means)
        log_kernel = self._log_kernel(*numbers) - (mesh.log_slope if mesh.distances else 0)
        super().__init__(mesh, log_kernel, float(self.precision @ self.departure**2) / 2)

    def _log_kernel(self, centre: np.ndarray, log_width: np.ndarray, *shapes: np.ndarray) -> np.ndarray:
        v = self.mesh.y if self.mesh.distances else self.mesh.z
        return self.family.log_kernel((v - centre) / np.exp(log_width), *shapes)

    @property
    def _units(self) -> np.ndarray:
        return np.array([np.exp(self.numbers[1]), 1, 1, 1])

    @cached_property
    def score(self) -> float:
        """By Laplace's approximation for the two shapes."""
        covariance = solve(self.information, np.eye(4))[2:, 2:]
        occam = -np.linalg.slogdet(covariance * self.precision[2:])[1] / 2
        return float(self.objective + self.mesh.price + self.family.price + occam)

    def derivatives(self) -> np.ndarray:
        values = self._log_kernel(*(self.numbers + _NUDGES * self._units).T[:, :, None])
        return (values[1:] - values[0]) / _STEP

    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        return self.precision * self.departure, np.diag(self.precision + 1e-3)

    def moved(self, step: np.ndarray) -> "Smooth":
        return Smooth(self.mesh, self.family, self.numbers + step * self._units)


def fit_smooth(mesh: Mesh, best: Estimate) -> list[Smooth]:
    """Each family's best law on this support."""
    centre, width = mesh.mean_and_sd(mesh.y) if mesh.distances else (0.0, 1.0)
    starts = (Smooth(mesh, family, np.array([centre, np.log(width), *family.means])) for family in _FAMILIES)
    return [improve(start, 12, best.misfit) for start in starts]
