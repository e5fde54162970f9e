"""Segment texts, search and QA issues."""
