"""Notice moments that grow too fast to determine their law.

For a positive variable let c_k be the second difference of log m_k. If m_k grows like (k!)^γ, then c_k is
near γ/k, so 1/c_k rises by 1/γ an order. Carleman's condition holds up to γ = 2; the lognormal has γ = ∞.
"""

import gmpy2
import numpy as np
import sympy

from symlogdens.moments.standardised import Standardised, times_linear

# A rise of 1/c_k below this is growth beyond (k!)^2.2. Below minus this, it is a tail that is yet to show.
_SLOWEST_RISE = 0.45
_STEADY = 0.03


def grows_too_fast(moments: Standardised) -> bool:
    """Whether the distance from a finite end has such moments or, on the whole line, X or its square."""
    finite = [end for end in moments.support if end.is_finite]
    if len(finite) == 2:
        return False
    with moments.context:
        row, origin = moments.values[:1], moments.locate([*finite, sympy.S.Zero][0])[:1]
        about: list[gmpy2.mpfr] = []
        while row.size:
            about.append(row[0, 0] * (1 if origin[0] <= 0 else -1) ** len(about))
            row = times_linear(row, origin)
        if finite:
            return _outgrows_carleman(about, _SLOWEST_RISE)
        squares = (about[::2], moments.values[0, ::2])
        return _outgrows_carleman(about, _STEADY) or any(
            _outgrows_carleman(s, _SLOWEST_RISE) for s in squares
        )


def _outgrows_carleman(values: list[gmpy2.mpfr], slowest: float) -> bool:
    if len(values) < 5 or min(values) <= 0:
        return False
    curvature = np.diff([gmpy2.log(value) for value in values], 2).astype(float)
    if curvature.min() <= 0:
        return False
    rises = np.diff(1 / curvature)
    if abs(rises).max() < _STEADY:
        return True
    late = rises[rises.size // 2 :]
    # A light bulk with a rare heavy part passes through such growth, but does not keep it up.
    is_sustained = late.size >= 2 and late.min() > -_STEADY and late.max() < slowest and np.ptp(late) < 0.1
    return bool(is_sustained)
