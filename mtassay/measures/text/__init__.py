"""Text as arrays: tokens, words and stems."""
