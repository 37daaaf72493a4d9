"""Formulas for readers: rounded safely, broken into lines, as LaTeX or as plain text."""
