"""Readers of human judgments and imported metric scores."""
