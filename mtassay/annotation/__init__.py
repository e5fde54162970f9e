"""Annotation campaigns."""
