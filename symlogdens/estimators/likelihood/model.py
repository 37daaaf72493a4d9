"""A log-density in the making: which terms it has, and their values on a mesh."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh


class Basis(NamedTuple):
    """A term with no root to move: v**degree, or log d or 1/d for the distance d to the hard end `side`.

    v is the distance to the hard end where there is exactly one, and z otherwise.
    """

    kind: Literal["monomial", "log", "pole"]
    degree: int = 0
    side: int = 0

    def values(self, mesh: Mesh) -> np.ndarray:
        if self.kind == "log":
            return np.log(mesh.distances[self.side])
        if self.kind == "pole":
            return 1 / mesh.distances[self.side]
        variable = next(iter(mesh.distances.values())) if len(mesh.distances) == 1 else mesh.z
        return variable**self.degree


class Shape(NamedTuple):
    """A function of t = (z - centre) / width, with q = 1 / (1 + t**2).

    log(1 + t**2) and atan(t) belong to a pair of complex roots, q**order and t * q**order to a repeated pair,
    and log(1 + t) to a real root beyond a hard end.
    """

    kind: Literal["log", "atan", "even", "odd", "root"]
    order: int = 0

    @property
    def tail_power(self) -> int:
        """The multiple of log|t| that it tends to."""
        return {"log": 2, "root": 1}.get(self.kind, 0)

    def values(self, t: np.ndarray, q: np.ndarray) -> np.ndarray:
        if self.kind == "log":
            return -np.log(q)
        if self.kind == "atan":
            return np.arctan(t)
        if self.kind == "root":
            return np.log1p(t)
        power = _raise(q, self.order)
        return power if self.kind == "even" else t * power

    def slopes(self, t: np.ndarray, q: np.ndarray) -> np.ndarray:
        if self.kind == "log":
            return 2 * t * q
        if self.kind == "atan":
            return q
        if self.kind == "root":
            return 1 / (1 + t)
        power = _raise(q, self.order)
        if self.kind == "even":
            return -2 * self.order * t * q * power
        return power * (1 - 2 * self.order + 2 * self.order * q)


def _raise(q: np.ndarray, order: int) -> np.ndarray:
    """q**order by products, which are several times faster than `pow`."""
    return q if order == 1 else q * _raise(q, order - 1)


class Site(NamedTuple):
    """Shapes that share a centre and a width. With an `anchor` the centre is that side's hard end."""

    shapes: tuple[Shape, ...]
    anchor: int | None = None


@dataclass(frozen=True)
class Structure:
    """Which terms a model has. Coefficients are ordered as the backbone, then each site's shapes."""

    backbone: tuple[Basis, ...]
    sites: tuple[Site, ...] = ()

    @cached_property
    def shapes(self) -> list[tuple[int, Shape]]:
        """(site number, shape) for each coefficient after the backbone's."""
        return [(k, shape) for k, site in enumerate(self.sites) for shape in site.shapes]

    @cached_property
    def parameters(self) -> int:
        return len(self.backbone) + sum(len(site.shapes) + 1 + (site.anchor is None) for site in self.sites)

    @cached_property
    def degree(self) -> int:
        return max((basis.degree for basis in self.backbone), default=0)

    def __str__(self) -> str:
        words = [f"degree {self.degree}"] if self.degree else []
        ends = sorted(basis for basis in self.backbone if basis.kind != "monomial")
        words += [f"{('lower', 'upper')[basis.side]} {basis.kind}" for basis in ends]
        for site in self.sites:
            names = " ".join(f"{shape.kind}{shape.order or ''}" for shape in sorted(site.shapes))
            words.append(names if names == "root" else f"pair({names})")
        return " + ".join(words) or "constant"


@dataclass(frozen=True, eq=False)
class Model:
    """A structure with its `coefficients`, and for each site a row (centre, log width) of `places`."""

    structure: Structure
    coefficients: np.ndarray
    places: np.ndarray

    def with_basis(self, basis: Basis, coefficient: float) -> "Model":
        structure = replace(self.structure, backbone=(basis, *self.structure.backbone))
        return Model(structure, np.append(coefficient, self.coefficients), self.places)

    def with_site(self, site: Site, centre: float, width: float) -> "Model":
        structure = replace(self.structure, sites=(*self.structure.sites, site))
        coefficients = np.append(self.coefficients, np.zeros(len(site.shapes)))
        return Model(structure, coefficients, np.vstack([self.places, [centre, np.log(width)]]))

    def with_shape(self, number: int, shape: Shape) -> "Model":
        sites = list(self.structure.sites)
        sites[number] = sites[number]._replace(shapes=(shape, *sites[number].shapes))
        index = len(self.structure.backbone) + sum(len(site.shapes) for site in sites[:number])
        return Model(
            Structure(self.structure.backbone, tuple(sites)),
            np.insert(self.coefficients, index, 0),
            self.places,
        )

    def without(self, dropped: tuple[int, ...]) -> "Model":
        """The model less the terms with these coefficient numbers, and less any site left empty."""
        old = self.structure
        backbone = tuple(basis for i, basis in enumerate(old.backbone) if i not in dropped)
        shapes = [pair for i, pair in enumerate(old.shapes, len(old.backbone)) if i not in dropped]
        kept = sorted({k for k, _ in shapes})
        sites = tuple(Site(tuple(s for j, s in shapes if j == k), old.sites[k].anchor) for k in kept)
        return Model(Structure(backbone, sites), np.delete(self.coefficients, dropped), self.places[kept])


EMPTY = Model(Structure(()), np.zeros(0), np.zeros((0, 2)))


def site_variables(
    mesh: Mesh, anchor: int | None, centre: float | np.ndarray, width: float | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """t and q = 1 / (1 + t**2) at the nodes. Columns of centres and widths give a row for each."""
    t = (mesh.z - centre if anchor is None else mesh.distances[anchor]) / width
    return t, 1 / (1 + t * t)


def constraints(structure: Structure, mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """(A, b) such that A @ coefficients + b > 0 makes the model integrable with no distant mode."""
    backbone = structure.backbone
    size = len(backbone) + len(structure.shapes)
    rows: list[Sequence[float]] = []
    offsets = []
    for side in mesh.distances:
        if (pole := Basis("pole", side=side)) in backbone:
            rows.append([-(basis == pole) for basis in backbone])
            offsets.append(0.0)
        elif (log := Basis("log", side=side)) in backbone:
            rows.append([basis == log for basis in backbone])
            offsets.append(1.0)
    if len(mesh.distances) < 2 and structure.degree:
        falling = _falling_rows(structure, mesh)
        rows += falling
        offsets += [0.0] * len(falling)
    elif len(mesh.distances) < 2:
        rows.append(
            [-(basis.kind == "log") for basis in backbone]
            + [-shape.tail_power for _, shape in structure.shapes]
        )
        offsets.append(-1.0)
    matrix = np.array([[*row] + [0] * (size - len(row)) for row in rows], dtype=float)
    return matrix.reshape(len(rows), size), np.array(offsets)


def _falling_rows(structure: Structure, mesh: Mesh) -> list[list[float]]:
    """Minus the polynomial's outward Taylor coefficients, a little beyond the data at each open end.

    While they are positive it only falls from there on, so it hides no mode between the sparse outer nodes.
    """
    lowest, highest = mesh.edges[0], mesh.edges[-1]
    margin = (highest - lowest) / 2
    points = [(-1, margin - lowest), (1, highest + margin)]
    for side in mesh.distances:
        points = [(1, points[1 - side][1] - (1 - 2 * side) * mesh.standardise(mesh.ends[side].position))]
    return [
        [
            -(sign**b.degree) * math.comb(b.degree, order) * reach ** max(b.degree - order, 0)
            for b in structure.backbone
        ]
        for sign, reach in points
        for order in range(1, structure.degree + 1)
    ]
