"""The terms worth adding to a fit or dropping from it, each with the gain that it promises."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.model import Basis, Model, Shape, Site, Structure, site_variables
from symlogdens.estimators.likelihood.rational import Fit, prior_precision
from symlogdens.estimators.likelihood.scoring import ScoreTest, solve

_OPENING_SHAPES = (Shape("log"), Shape("atan"), Shape("even", 2))
_FURTHER_SHAPES = (*_OPENING_SHAPES, Shape("even", 1), Shape("odd", 1), Shape("odd", 2))
_ANCHORED_SHAPES = (Shape("root"), Shape("log"))
_SPACING = 1.4  # between the centres of new sites, in widths
_HIGHEST_DEGREE = (4, 3, 4)  # by the number of hard ends


class Move(NamedTuple):
    """A model to try, and the change in the loss that a quadratic approximation predicts for it."""

    model: Model
    change: float


class Dictionary:
    """New sites to choose from: dyadic widths, and evenly spaced centres wherever rows are near."""

    def __init__(self, mesh: Mesh) -> None:
        self.sites: list[Site] = []
        blocks, places = [], []
        kinds: list[tuple[int | None, tuple[Shape, ...], np.ndarray]] = [
            (None, _OPENING_SHAPES, free_places(mesh))
        ]
        kinds += [(side, _ANCHORED_SHAPES, _anchored_places(mesh, side)) for side in mesh.distances]
        for anchor, shapes, where in kinds:
            variables = site_variables(mesh, anchor, where[:, :1], where[:, 1:])
            for shape in shapes:
                blocks.append(shape.values(*variables))
                places.append(where)
                self.sites += [Site((shape,), anchor)] * len(where)
        self.places = np.concatenate(places)
        self.values = np.concatenate(blocks)
        self.squares = np.square(self.values)
        self.anchored = np.array([site.anchor is not None for site in self.sites])


def free_places(mesh: Mesh) -> np.ndarray:
    """Rows (centre, width): at cell edges, with widths from twice the resolution to a few dozen cells."""
    edges = mesh.edges
    levels = np.ceil(np.log2(1.5 * mesh.narrowest(edges)))[:, None] + np.arange(8)
    centres = np.broadcast_to(edges[:, None], levels.shape)
    useful = 2**levels < np.maximum(2.5, np.abs(centres) * 1.5)
    useful[:, 0] = True
    levels, centres = levels[useful], centres[useful]
    slots = np.unique(levels + 1j * np.round(centres / 2**levels / _SPACING))
    widths = 2**slots.real
    centres = slots.imag * widths * _SPACING
    return np.c_[centres, np.maximum(widths, mesh.narrowest(centres))]


def _anchored_places(mesh: Mesh, side: int) -> np.ndarray:
    end = mesh.standardise(mesh.ends[side].position)
    least, most = mesh.narrowest(np.array([end]))[0], 2 * np.abs(mesh.edges - end).max()
    widths = np.geomspace(least, max(most, least), 10)
    return np.c_[np.full(len(widths), end), widths]


def additions(fit: Fit, dictionary: Dictionary, new_sites: int) -> Iterator[Move]:
    """Every way to extend the backbone or a site, and the `new_sites` best distinct new sites."""
    scores, model = ScoreTest(fit), fit.model
    yield from _backbone_additions(fit, scores)
    precision = float(prior_precision(0.0))
    for number, (site, variables) in enumerate(zip(model.structure.sites, fit.design.variables, strict=True)):
        shapes = [shape for shape in _FURTHER_SHAPES if shape not in site.shapes]
        if shapes and Shape("root") not in site.shapes:
            values = np.array([shape.values(*variables) for shape in shapes])
            gains, _ = scores(values, values**2, precision)
            yield Move(model.with_shape(number, shapes[int(gains.argmax())]), -gains.max())
    gains, _ = scores(dictionary.values, dictionary.squares, precision)
    centres, widths = dictionary.places.T
    if dictionary.anchored.any():
        best = int(np.argmax(gains * dictionary.anchored))
        yield Move(model.with_site(dictionary.sites[best], centres[best], widths[best]), -gains[best])
        gains[dictionary.anchored] = 0
    for _ in range(new_sites):
        best = int(gains.argmax())
        yield Move(model.with_site(dictionary.sites[best], centres[best], widths[best]), -gains[best])
        alike = np.array([site is dictionary.sites[best] for site in dictionary.sites])
        gains[alike & (np.abs(centres - centres[best]) <= widths + widths[best])] = 0


def _backbone_additions(fit: Fit, scores: ScoreTest) -> Iterator[Move]:
    mesh, model = fit.mesh, fit.model
    hard = len(mesh.distances)
    bases = [Basis("monomial", degree) for degree in range(1, _HIGHEST_DEGREE[hard] + 1)]
    bases += [
        Basis(kind, side=side)
        for side in mesh.distances
        if mesh.ends[side].singular
        for kind in ("log", "pole")
    ]
    bases = [basis for basis in bases if basis not in model.structure.backbone]
    if not bases:
        return
    values = np.array([basis.values(mesh) for basis in bases])
    tests = dict(zip(bases, zip(*scores(values, values**2, 1e-200), strict=True), strict=True))
    for basis, (gain, coefficient) in tests.items():
        leading = hard < 2 and basis.degree > model.structure.degree
        if basis.kind == "pole" or leading:
            # Such a term rules a tail, so it starts small and negative.
            if coefficient >= 0 or (hard == 0 and basis.degree not in (0, model.structure.degree + 2)):
                continue
            grown = model.with_basis(basis, 0.05 * coefficient)
        else:
            grown = model.with_basis(basis, 0.0)
        yield Move(_complete(grown, hard), -gain)


def _complete(model: Model, hard: int) -> Model:
    """Add the monomials below the leading one, unless they are powers of the distance to a hard end."""
    for degree in range(1, model.structure.degree if hard != 1 else 0):
        if Basis("monomial", degree) not in model.structure.backbone:
            model = model.with_basis(Basis("monomial", degree), 0.0)
    return model


def removals(fit: Fit) -> Iterator[Move]:
    """Every way to drop a term, with Wald's estimate of the loss."""
    model = fit.model
    covariance = solve(fit.information, np.eye(len(fit.information)))
    for group in _removable(model.structure, len(fit.mesh.distances)):
        values = model.coefficients[list(group)]
        if len(group) == 1:
            loss = values[0] ** 2 / covariance[group[0], group[0]] / 2
        else:
            loss = values @ solve(covariance[np.ix_(group, group)], values) / 2
        yield Move(model.without(group), float(loss))


def _removable(structure: Structure, hard: int) -> Iterator[tuple[int, ...]]:
    for index, basis in enumerate(structure.backbone):
        if basis.kind != "monomial" or hard == 1 or (hard == 2 and basis.degree == structure.degree):
            yield (index,)
        elif basis.degree == structure.degree:
            yield index, structure.backbone.index(Basis("monomial", basis.degree - 1))
    for index in range(len(structure.shapes)):
        yield (len(structure.backbone) + index,)
