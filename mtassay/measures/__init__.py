"""Pure functions on text and arrays."""
