"""The `Report` extension point, and one module for each built-in report."""
