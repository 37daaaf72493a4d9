"""What is known from theory: sequences of exact moments."""
