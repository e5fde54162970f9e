"""The views of the Edits page."""
