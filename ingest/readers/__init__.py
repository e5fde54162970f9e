"""File readers, with one module for each format."""
