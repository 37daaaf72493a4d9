"""The stated limits. Input past one of them is refused before any long computation starts."""

from symlogdens.errors import SymlogdensError

MAX_COLUMNS = 20
MAX_DEGREE = 60
MAX_MOMENT_ORDER = 200
MAX_SUMMARY_ORDER = 40
MAX_MOMENT_DIGITS = 4000
MAX_DIGITS = 500
MAX_PARAMETERS = 200
MAX_SAVED_BYTES = 64 * 2**20


def whole_number(value: object, name: str, least: int, most: int) -> int:
    """Return `value` as an int, or refuse it if it is not a whole number from `least` to `most`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value.__index__() <= most:
        raise SymlogdensError(f"{name} is {value!r}; give a whole number from {least} to {most}.")
    return value.__index__()
