"""The methods that turn moments or summaries into densities."""
