"""Memory, time and quantile errors on files too large to load."""
