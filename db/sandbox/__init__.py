"""Users' SQL, run in a restricted subprocess."""
