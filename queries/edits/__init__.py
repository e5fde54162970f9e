"""TER edits and post-edit distance."""
