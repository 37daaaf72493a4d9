"""The density of several variables: maps, factors and adjustments."""
