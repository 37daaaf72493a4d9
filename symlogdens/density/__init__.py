"""The density of one variable, and the numeric engine behind it."""
