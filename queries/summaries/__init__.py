"""English sentences about results."""
