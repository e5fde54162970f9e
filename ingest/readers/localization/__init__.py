"""Readers of CAT tool files."""
