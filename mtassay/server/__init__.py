"""The server code around Streamlit: authentication, lifespan hooks and background tasks."""
