"""Readers of sources, references and system outputs."""
