"""The views of the Terms page."""
