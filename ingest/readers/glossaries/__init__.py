"""Readers of glossaries and termbases."""
