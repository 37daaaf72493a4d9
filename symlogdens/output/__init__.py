"""What a density is turned into: LaTeX, text, code, files, plots and SciPy objects."""
