"""Lexical diversity."""
