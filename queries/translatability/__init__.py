"""The translatability index."""
