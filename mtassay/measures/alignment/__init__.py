"""Unsupervised word alignment, trained on the texts that it aligns."""
