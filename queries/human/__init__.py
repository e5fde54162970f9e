"""Analyses of human judgments."""
