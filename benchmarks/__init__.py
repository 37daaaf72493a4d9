"""Programs that measure symlogdens beside its peers."""
