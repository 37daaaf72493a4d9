import numpy as np
import pytest
import sympy

import symlogdens as sld
from symlogdens.joint.warp import Warp

WARPS = [
    Warp(((1.0, 2.0),), straight=True),
    Warp(((1.0, 2.0),), lower=-3.0, straight=True),
    Warp(((1.0, 2.0),), upper=3.0, straight=True),
    Warp(((1.0, 2.0),), -3.0, 3.0, straight=True),
    Warp(((1.0, 0.5),)),
    Warp(((-2.0, 0.5), (1.0, 0.1))),
    Warp(((-3.0, 0.7),), lower=-3.0),
    Warp(((3.0, 0.7),), upper=3.0),
]


@pytest.mark.parametrize("warp", WARPS)
def test_numbers_inverse_formula_and_derivative_agree(warp):
    x, symbol = np.linspace(-2.999, 2.999, 41), sympy.Symbol("x", real=True)
    z, log_slope = warp.apply(x)
    formula, slope = warp.write(symbol)
    found = sympy.lambdify(symbol, [formula, slope, formula.diff(symbol)])(x)
    assert warp.invert(z) == pytest.approx(x)
    assert found[0] == pytest.approx(z)
    for values in found[1:]:
        assert values / np.exp(log_slope) == pytest.approx(1)
    with np.errstate(all="ignore"):
        assert warp.invert(np.array([-np.inf, np.inf])).tolist() == [warp.lower, warp.upper]


@pytest.mark.parametrize("bounds", [(0.0, np.inf), (1.0, 2.0)])
def test_a_knee_beside_a_bound_is_refused(bounds):
    with pytest.raises(sld.SymlogdensError, match="one knee on its one bound"):
        Warp(((1.0, 1.0),), *bounds)
