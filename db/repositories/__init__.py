"""Keyed reads and writes."""
