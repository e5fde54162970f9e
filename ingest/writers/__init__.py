"""Imported records into a write transaction."""
