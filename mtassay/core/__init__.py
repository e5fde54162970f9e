"""Errors, languages and other definitions that every layer uses."""
