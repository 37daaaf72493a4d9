"""From one system of moment equations to its density."""

from dataclasses import replace

from symlogdens.density.density import Density
from symlogdens.estimators.moment_equations.ratio import exact_ratio, precise_ratio
from symlogdens.estimators.moment_equations.symbolic import solve_symbolic
from symlogdens.estimators.moment_equations.system import System
from symlogdens.forms.integration import closed_form
from symlogdens.moments.feasibility import reliable_order
from symlogdens.moments.moments import Moments


def solve_system(moments: Moments, system: System) -> Density:
    """The density of one system, for which there are enough moments."""
    order = max(system.order, moments.available(2))
    if moments.free_symbols(order) or any(root.free_symbols for root in system.roots):
        return solve_symbolic(moments, system)
    standardised = moments.standardised(order)
    reliable = reliable_order(standardised)
    numbers = (*moments.raw(order), *system.roots, *system.weight_roots)
    if not moments.is_rounded and all(number.is_Rational for number in numbers):
        ratio = exact_ratio(system, moments.raw(order))
    else:
        ratio = precise_ratio(system, standardised, system.unknowns)
    centre, scale = float(standardised.centres[0]), float(standardised.scale)
    form = closed_form(ratio.numerator, ratio.denominator, moments.support, centre, scale, system.roots)
    if replace(system, nu=ratio.nu, delta=ratio.delta).is_pearson and set(system.roots) <= set(
        moments.support
    ):
        # A deeply U-shaped beta kernel is integrable past its roots too, but has no mean there.
        lower = max([form.support[0], *(root for root in form.breaks if root < centre)])
        upper = min([form.support[1], *(root for root in form.breaks if root > centre)])
        form = replace(form, support=(lower, upper))
    notes = []
    if reliable < order:
        notes.append(f"The moments past order {reliable} are lost in their rounding; give more digits.")
    if (ratio.nu, ratio.delta) != (system.nu, system.delta):
        notes.append(f"The degrees come down to nu={ratio.nu}, delta={ratio.delta}.")
    return Density(form, notes=tuple(notes), details={"nu": ratio.nu, "delta": ratio.delta})
