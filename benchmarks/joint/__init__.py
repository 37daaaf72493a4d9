"""Accuracy of the default joint fit beside its peers: `python -m benchmarks.joint`."""
