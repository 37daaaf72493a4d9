"""Section 3 of the log-density paper: whitening, DLDA marginals and a polynomial adjustment."""
