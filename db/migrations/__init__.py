"""Schema creation, and the migrations between format versions."""
