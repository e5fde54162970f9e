"""Files into text, XML elements and raw tables."""
