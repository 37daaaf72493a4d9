"""Smooth estimates that shrink toward a simple law, where the family's terms are either in or out."""

from functools import cached_property

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.scoring import Estimate, improve
from symlogdens.estimators.likelihood.tune import T

_SHAPE_PRECISION = np.array([0, 0, T["eps"] ** -2, T["del"] ** -2])
_WAVES = T["waves"]


class Warped(Estimate):
    """Jones and Pewsey's sinh-arcsinh law: sinh(d asinh t - e) is normal, with t = (v - centre) / width.

    `numbers` are the centre, the log width, e and log d. v is z, or the mesh's y where an end is hard,
    so that the lognormal and Johnson's bounded law are the cases e = 0, d = 1.
    """

    def __init__(self, mesh: Mesh, numbers: np.ndarray) -> None:
        self.numbers = numbers
        centre, log_width, skew, log_power = numbers.tolist()
        self.t = ((mesh.y if mesh.distances else mesh.z) - centre) / np.exp(log_width)
        self.stretched = np.exp(log_power) * np.arcsinh(self.t)
        self.normal = np.sinh(np.clip(self.stretched - skew, -30, 30))
        self.square = self.normal * self.normal
        log_kernel = (np.log((1 + self.square) / (1 + self.t * self.t)) - self.square) / 2
        penalty = float(_SHAPE_PRECISION @ numbers**2) / 2
        super().__init__(mesh, log_kernel - mesh.log_slope if mesh.distances else log_kernel, penalty)

    @cached_property
    def score(self) -> float:
        """By Laplace's approximation for the two shapes."""
        covariance = np.linalg.inv(self.information)[2:, 2:]
        occam = -np.linalg.slogdet(covariance * _SHAPE_PRECISION[2:])[1] / 2
        return float(self.objective + self.mesh.price + 2 * T["cb"] + T["w0"] + occam)

    def derivatives(self) -> np.ndarray:
        by_argument = -self.normal * self.square / np.sqrt(1 + self.square)
        q = 1 / (1 + self.t * self.t)
        by_centre = self.t * q - by_argument * np.exp(self.numbers[3]) * np.sqrt(q)
        return np.array([by_centre, by_centre * self.t, -by_argument, by_argument * self.stretched])

    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        return _SHAPE_PRECISION * self.numbers, np.diag(_SHAPE_PRECISION + 1e-3)

    def moved(self, step: np.ndarray) -> "Warped":
        return Warped(self.mesh, self.numbers + step * [np.exp(self.numbers[1]), 1, 1, 1])


def fit_warped(mesh: Mesh) -> Warped:
    centre, width = mesh.mean_and_sd(mesh.y) if mesh.distances else (0.0, 1.0)
    return improve(Warped(mesh, np.array([centre, np.log(width), 0, 0 if mesh.distances else -0.2])), 12)


class Rippled(Estimate):
    """A `base` estimate times the exponential of a sum of `waves`, each with a standard normal prior."""

    def __init__(self, base: Estimate, waves: np.ndarray, amounts: np.ndarray) -> None:
        self.base, self.waves, self.amounts = base, waves, amounts
        self.linear = len(amounts)
        super().__init__(base.mesh, base.log_kernel + amounts @ waves, float(amounts @ amounts) / 2)

    @cached_property
    def score(self) -> float:
        occam = np.linalg.slogdet(self.information)[1] / 2
        return float(self.objective + occam + self.base.score - self.base.misfit + T["g0"])

    def derivatives(self) -> np.ndarray:
        return self.waves

    def penalty_derivatives(self) -> tuple[np.ndarray, np.ndarray]:
        return self.amounts, np.eye(self.linear)

    def moved(self, step: np.ndarray) -> "Rippled":
        return Rippled(self.base, self.waves, self.amounts + step)


def fit_rippled(base: Estimate) -> Rippled:
    """A Gaussian process around `base`, with the size and smoothness that have the most evidence.

    The waves are cosines of a flattened CDF of the base, taken clear of what the base can already do.
    """
    mesh = base.mesh
    spacing = np.exp(mesh.log_weights) ** (1 - T["flat"]) * base.expected ** T["flat"]
    spacing = np.minimum(
        spacing,
        T["cap"]
        * spacing[base.expected.argmax()]
        * np.sqrt(base.expected / base.expected.max()) ** T["capp"],
    )
    position = (np.cumsum(spacing) - spacing / 2) / spacing.sum()
    orders = np.arange(1, _WAVES + 1)
    waves = np.cos(np.pi * orders[:, None] * position)
    waves -= (waves @ base.expected / mesh.rows)[:, None]
    weighted = waves * base.weights
    information, descent = weighted @ waves.T, waves @ (base.observed - base.expected)
    if T["clear"] and len(base.descent):
        overlap = weighted @ base.jacobian.T
        information = information - overlap @ np.linalg.solve(base.information, overlap.T)
    reaches = np.array([1.5, 2.5, 4, 7, 12])
    spectra = (
        np.exp(-0.25 * (orders / reaches[:, None]) ** 2)
        if T["se"]
        else (1 + (orders / reaches[:, None]) ** 2) ** -T["mat"]
    )
    strengths, axes = np.linalg.eigh(information * spectra[:, :, None] * spectra[:, None, :])
    signals = np.einsum("rij,ri->rj", axes, spectra * descent) ** 2
    sizes = np.geomspace(T["gmin"] / np.sqrt(mesh.rows), 3, 12)[:, None, None] ** 2
    spread = 1 + sizes * strengths.clip(0)
    evidence = (sizes * signals / spread - np.log(spread)).sum(axis=2) - T["gr"] * np.log(reaches)
    size, reach = np.unravel_index(evidence.argmax(), evidence.shape)
    return improve(
        Rippled(base, waves * (np.sqrt(sizes[size, 0]) * spectra[reach])[:, None], np.zeros(_WAVES)), 8
    )
