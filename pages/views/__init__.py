"""The pages' tabs and sections, in one package for each page."""
