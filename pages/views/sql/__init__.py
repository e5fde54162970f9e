"""The views of the SQL page."""
