"""Effects of the original language."""
