"""The recommendation: its basis, the other evidence and the risks of the leading system."""
