"""The views of the Rate page."""
