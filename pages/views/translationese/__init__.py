"""The views of the Translationese page."""
