"""Closed forms: log-densities up to a constant, with their supports."""
