"""The selection, its resolved context, result tables and their cache."""
