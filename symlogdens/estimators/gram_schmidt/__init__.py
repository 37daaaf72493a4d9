"""Monsalve's method: a triangular map to variables that are taken as independent, and named marginals."""
