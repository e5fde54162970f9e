"""The dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from mtassay.server import revision
from mtassay.server.auth_middleware import AuthMiddleware
from mtassay.server.lifespan import manage_lifespan

app = st.App(
    Path(__file__).with_name("pages") / "_main.py",
    lifespan=manage_lifespan,
    routes=[revision.REVISION_ROUTE],
    middleware=[Middleware(AuthMiddleware)],
)
