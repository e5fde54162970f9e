"""The current user's role and permissions."""

from urllib.parse import urlsplit

import streamlit as st
from streamlit import config

from mtassay.db.repositories.access_keys import EDITOR, RATER, VIEWER, AccessKey
from mtassay.server.auth_middleware import is_loopback, is_shared
from mtassay.server.credentials import RATER_KEY_PARAMETER, Credentials, get_workspace_keys


def _get_credentials() -> Credentials:
    if config.get_option("global.appTest"):  # Streamlit's test runner, which has no server
        return Credentials(True, ())
    return Credentials.from_request(st.context.headers, st.context.cookies)


def _get_rater_key(credentials: Credentials) -> AccessKey | None:
    """Return the active rater key, or None. A dashboard user is a rater only in a window that a rater link opened."""
    rater_keys = {str(key.id): key for key in credentials.keys if key.role == RATER}
    if RATER_KEY_PARAMETER in st.query_params:
        return rater_keys.get(st.query_params[RATER_KEY_PARAMETER])
    return None if credentials.can_view else next(reversed(rater_keys.values()), None)


def get_role() -> str | None:
    """Return the user's role, or None if the user has no access."""
    credentials = _get_credentials()
    if _get_rater_key(credentials):
        return RATER
    if RATER_KEY_PARAMETER in st.query_params or not credentials.can_view:
        return None
    return EDITOR if credentials.is_local or any(key.role == EDITOR for key in credentials.keys) else VIEWER


def can_edit() -> bool:
    """Return whether the user can import, correct and remove data, and create campaigns."""
    return get_role() == EDITOR


def get_rater_identity() -> tuple[int, str] | None:
    """Return the campaign id and the rater's name if the user opened a rater link, and None otherwise."""
    key = _get_rater_key(_get_credentials())
    return (key.campaign_id, key.name) if key and key.campaign_id is not None else None


def get_rater_link(campaign_id: int, rater: str) -> str:
    """Return the URL that opens only the items of `rater`. It contains a secret key, so show it to editors only."""
    return get_workspace_keys().get_or_create(RATER, rater, campaign_id).build_url(_get_base_url())


def revoke_rater_link(campaign_id: int, rater: str) -> None:
    """Revoke the link of `rater` immediately. `get_rater_link` then issues a new one."""
    keys = get_workspace_keys()
    keys.revoke_key(keys.get_or_create(RATER, rater, campaign_id).id)


def _get_base_url() -> str:
    """Return this browser's base URL, or the server's stored address if other machines cannot reach that URL."""
    current_url = urlsplit(st.context.url or "")
    if current_url.netloc and not (is_shared() and is_loopback(current_url.hostname)):
        return f"{current_url.scheme}://{current_url.netloc}"
    return get_workspace_keys().get_base_url()
