"""Build Altair charts from tables."""
