"""The one exception that every refusal raises."""


class SymlogdensError(ValueError):
    """A refusal. The message gives the cause and the remedy."""
