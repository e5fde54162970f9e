"""Widgets and display components that the pages share."""
