"""What is known from observations: mergeable summaries of arrays, tables and streams."""
