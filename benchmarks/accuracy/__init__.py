"""Accuracy of the default one-column fit beside its peers: `python -m benchmarks.accuracy`."""
