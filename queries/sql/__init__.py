"""Users' own SQL queries."""
