"""Corpus scores, rankings and significance tests."""
