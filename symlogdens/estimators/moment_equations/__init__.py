"""The moment equations of f'/f = N/D, and the search for their degrees."""
