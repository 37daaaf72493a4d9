"""Time symlogdens beside its peers, in one run."""
