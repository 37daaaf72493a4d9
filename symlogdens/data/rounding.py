"""The rounding unit of a column: the step of the coarsest lattice, at any offset, that holds its values."""

import numpy as np

from symlogdens.data.histogram import Floats

_LEAST_STEP = 12  # a step is believed only when it is this many times its own error
_FALSE_ALARM = 1e-4
_SCREENED_GAPS = 32


def rounding_unit(values: Floats) -> float:
    """Return the step of the lattice on which increasing `values` lie, or 0.0 if there is none.

    Values may miss the lattice by their own rounding error: that of float64, of float32, or of whatever they
    were before a constant was subtracted. The step is given with as few digits as that error allows.

    >>> rounding_unit(np.array([3.1, 3.35, 4.1, 7.6]))
    0.25
    >>> rounding_unit(np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0]))
    0.0
    """
    if len(values) < 2:
        return 0.0
    with np.errstate(all="ignore"):
        gaps = np.diff(values)
        sizes = np.maximum(np.abs(values[:-1]), np.abs(values[1:]))
        sizes = np.maximum(sizes, sizes[len(sizes) // 2])
        single = np.array_equal(values.astype(np.float32), values)
        unit = _common_step(gaps, sizes * 2.0**-51)
        if unit >= max(gaps.min() / 2, sizes.max() * 2.0**-20):
            return unit
        if single:
            if unit < min(1.0, gaps.min() / 2, sizes.max() * 2.0**-24):
                unit = 0.0  # only the grain of float32 next to zero
            unit = max(unit, _common_step(gaps, sizes * 2.0**-23))
        shifted = _common_step(gaps, np.maximum(sizes * 2.0**-51, gaps.min() * 1e-4))
        return shifted if shifted > 1.5 * unit else unit


def _common_step(gaps: Floats, errors: Floats) -> float:
    """Return the step shared by `gaps`, each known to within its entry of `errors`; 0.0 if there is none."""
    distinct = gaps > errors  # 0.1 + 0.2 and 0.3 are one value
    if 4 * distinct.sum() < len(gaps):
        return 0.0
    gaps, errors = gaps[distinct], errors[distinct]
    return _euclid_step(gaps, errors) or _decimal_step(gaps, errors)


def _decimal_step(gaps: Floats, errors: Floats) -> float:
    """Try each power of ten. Being exact, they reach steps that errors hide from Euclid's algorithm."""
    exponents = np.floor(np.log10(gaps.min())) - np.arange(16)
    steps, few = 10.0 ** exponents[:, None], slice(_SCREENED_GAPS)
    chances = 2 * errors[few] / steps
    fitting = (np.abs(gaps[few] - np.rint(gaps[few] / steps) * steps) <= errors[few]).all(axis=1)
    for exponent in exponents[fitting & (chances.max(axis=1) < 0.5) & (chances.prod(axis=1) < _FALSE_ALARM)]:
        step = 10.0**exponent
        multiples = np.rint(gaps / step)
        if (np.abs(gaps - multiples * step) <= errors).all():
            return float(f"{np.gcd.reduce(multiples[errors < step / 4].astype(np.int64))}e{exponent:.0f}")
    return 0.0


def _euclid_step(gaps: Floats, errors: Floats) -> float:
    """Euclid's algorithm, carrying the step's error and sharpening it on the longest gap it can count."""
    step, error = gaps.min(), errors[gaps.argmin()]
    while step > _LEAST_STEP * error:
        multiples = np.rint(gaps / step)
        doubts = errors + multiples * error
        decided = doubts < step / 4
        remainders = np.abs(gaps - multiples * step)
        off = decided & (remainders > doubts)
        if off.any():
            surest = np.where(off, doubts, np.inf).argmin()
            step, error = remainders[surest], doubts[surest]
            continue
        sharpened = np.where(decided, errors / multiples, np.inf)
        best = sharpened.argmin()
        if sharpened[best] < error:
            step, error = gaps[best] / multiples[best], sharpened[best]
            continue
        # Each gap but the first could lie near a multiple by chance, and so could each step passed over.
        chances = np.sort(2 * doubts[decided] / step)[1:]
        believed = len(gaps) == 1 or chances.prod() * gaps.min() / step < _FALSE_ALARM
        return _shortest_decimal(step, error) if believed and 2 * decided.sum() >= len(gaps) else 0.0
    return 0.0


def _shortest_decimal(value: float, error: float) -> float:
    roundings = (float(f"{value:.{digits}e}") for digits in range(17))
    return next(rounded for rounded in roundings if abs(rounded - value) <= error)
