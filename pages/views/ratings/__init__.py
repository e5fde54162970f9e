"""The views of the Ratings page."""
