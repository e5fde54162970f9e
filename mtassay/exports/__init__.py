"""Export tables and charts as files."""
