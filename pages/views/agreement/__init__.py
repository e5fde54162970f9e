"""The views of the Agreement page."""
