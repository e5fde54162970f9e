"""Read input files, validate them, and store them in one transaction."""
