"""The dashboard's pages, one script for each. `_main.py` is the entry point and defines the navigation."""
