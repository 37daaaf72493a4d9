"""A fitted model as a formula in the user's variable."""

import numpy as np

from symlogdens.estimators.likelihood.mesh import Mesh
from symlogdens.estimators.likelihood.model import Model, Shape
from symlogdens.forms.rational import RationalForm
from symlogdens.forms.terms import Pair, PairPole, Pole, Polynomial, Power, Term


def to_form(model: Model, mesh: Mesh, support: tuple[float, float]) -> RationalForm:
    """The model's log-density, up to a constant, on `support`."""
    terms = _backbone_terms(model, mesh) + _site_terms(model, mesh)
    return RationalForm(tuple(terms), support, mesh.cells.centre, mesh.cells.scale)


def _backbone_terms(model: Model, mesh: Mesh) -> list[Term]:
    terms: list[Term] = []
    monomials = [0.0] * model.structure.degree
    for basis, coefficient in zip(model.structure.backbone, model.coefficients.tolist(), strict=False):
        end, sign = mesh.ends[basis.side].position, 1 - 2 * basis.side
        if basis.kind == "log":
            terms.append(Power(end, coefficient))
        elif basis.kind == "pole":
            terms.append(Pole(end, 1, sign * coefficient * mesh.cells.scale))
        else:
            monomials[basis.degree - 1] = coefficient
    return [*terms, _polynomial(monomials, mesh)]


def _polynomial(monomials: list[float], mesh: Mesh) -> Polynomial:
    """The polynomial, written as a textbook would where it is one power or a parabola."""
    centre, scale, sign = mesh.cells.centre, mesh.cells.scale, 1
    if len(mesh.distances) == 1:
        (side,) = mesh.distances
        centre, sign = mesh.ends[side].position, 1 - 2 * side
    monomials = [coefficient * sign**degree for degree, coefficient in enumerate(monomials, 1)]
    if len(monomials) == 2 and monomials[1] < 0 and abs(monomials[0]) < -200 * monomials[1]:
        linear, square = monomials
        return Polynomial((0.0, -0.5), centre - scale * linear / square / 2, scale / (-2 * square) ** 0.5)
    if np.count_nonzero(monomials) == 1:
        size = abs(monomials[-1])
        return Polynomial(tuple(c / size for c in monomials), centre, scale / size ** (1 / len(monomials)))
    return Polynomial(tuple(monomials), centre, scale)


def _site_terms(model: Model, mesh: Mesh) -> list[Term]:
    terms: list[Term] = []
    coefficients = iter(model.coefficients[len(model.structure.backbone) :].tolist())
    for site, (z, log_width) in zip(model.structure.sites, model.places.tolist(), strict=True):
        width = float(mesh.cells.scale * np.exp(log_width))
        centre = (
            mesh.cells.centre + mesh.cells.scale * z
            if site.anchor is None
            else mesh.ends[site.anchor].position
        )
        sign = -1 if site.anchor == 1 else 1
        of = {shape: next(coefficients) for shape in site.shapes}
        terms.append(Power(centre - sign * width, of.get(Shape("root"), 0.0)))
        terms.append(Pair(centre, width, of.get(Shape("log"), 0.0), sign * of.get(Shape("atan"), 0.0)))
        for order in sorted({shape.order for shape in site.shapes} - {0}):
            even, odd = of.get(Shape("even", order), 0.0), of.get(Shape("odd", order), 0.0)
            terms.append(PairPole(centre, width, order, even, sign * odd))
    return terms
