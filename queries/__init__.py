"""One file an analysis: a selection in, a table out."""
