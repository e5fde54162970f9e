"""Authentication middleware for every page, WebSocket, upload and download."""

import sys
from html import escape
from ipaddress import ip_address
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import config
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState

from mtassay.db.repositories.access_keys import RATER
from mtassay.server.background_tasks import import_libraries
from mtassay.server.credentials import (
    LOCAL_HEADER,
    LOCAL_TOKEN,
    RATER_KEY_PARAMETER,
    Credentials,
    get_cookie_name,
    get_workspace_keys,
)
from mtassay.server.page_names import PAGE_PATHS
from mtassay.server.settings import get_settings

KEY_REQUIRED_MESSAGE = "This dashboard needs a key. Open the link that its owner gave you, and then this one again."
_COOKIE_MAX_AGE_SECONDS = 180 * 24 * 3600
_PUBLIC_PATH = "/_stcore/health"
_RATER_FORBIDDEN_PATHS = ("/media/", "/_stcore/upload_file", "/_stcore/metrics", "/workspace/")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
# Listed in config.toml, so that Streamlit resumes a session only with the keys that created it.
_IDENTITY_HEADER = "x-mtassay-keys"
_POLICY_VIOLATION = 1008
_SECURITY_HEADERS = {
    # The browser sends no request to another server, regardless of the page's content.
    "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_shared() -> bool:
    """Return whether the server may be listening for connections from other machines."""
    # Under any other launcher, such as uvicorn's, the bind address is unknown.
    if get_settings().share or "streamlit.web.cli" not in sys.modules:
        return True
    return not is_loopback(config.get_option("server.address"))


class AuthMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        # Prevents DNS rebinding: any web page could otherwise resolve its own host name to 127.0.0.1 and read data.
        self._trusted_host_app = TrustedHostMiddleware(self._authorize_request, ["localhost", "127.0.0.1", "[::1]"])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
        elif _is_local_request(HTTPConnection(scope)) and not is_shared():
            MutableHeaders(scope=scope)[LOCAL_HEADER] = LOCAL_TOKEN
            await self._trusted_host_app(scope, receive, send)
        else:
            await self._authorize_request(scope, receive, send)

    async def _authorize_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        credentials = Credentials.from_request(request.headers, request.cookies)
        early_response = _get_early_response(request, credentials)
        if scope["type"] == "http":
            await (early_response or self.app)(scope, receive, _add_security_headers(send, scope["path"]))
        elif early_response:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        else:
            MutableHeaders(scope=scope)[_IDENTITY_HEADER] = " ".join(str(key.id) for key in credentials.keys)
            await run_in_threadpool(import_libraries)
            await self.app(scope, _add_revocation_check(request, credentials, receive, send), send)


def _is_local_request(request: HTTPConnection) -> bool:
    endpoints = [request.scope.get(endpoint) or ("",) for endpoint in ("client", "server")]
    return all(is_loopback(endpoint[0]) for endpoint in endpoints) and not any(
        header in request.headers for header in _PROXY_HEADERS
    )


def _get_early_response(request: HTTPConnection, credentials: Credentials) -> Response | None:
    """Return an error response or a redirect for `request`, or None if it should be passed to Streamlit."""
    path, origin = request.scope["path"], request.headers.get("origin")
    # A cross-origin request must not reach Streamlit, which would look up this machine's external IP address.
    if origin not in (None, *(f"{scheme}://{request.headers.get('host')}" for scheme in ("http", "https"))):
        return _build_error_response("Requests from other sites are refused.")
    if "key" in request.query_params:
        return _move_key_to_cookie(request)
    if path == _PUBLIC_PATH:
        return None
    if not credentials.can_view and not credentials.keys:
        return _build_error_response(KEY_REQUIRED_MESSAGE)
    page = path.strip("/")
    if not credentials.can_view and (path.startswith(_RATER_FORBIDDEN_PATHS) or page in PAGE_PATHS - {"", "rate"}):
        return _build_error_response("Your link opens your own items to rate, and nothing else.")
    if not credentials.can_view and not page:
        return RedirectResponse("/rate")
    if page == "overview":
        return RedirectResponse(f"/?{request.url.query}")
    if page not in PAGE_PATHS and "/" not in page and "." not in page:  # Streamlit would show the Overview
        return _build_error_response(f"There is no page named '{page}'.", 404)
    return None


def _move_key_to_cookie(request: HTTPConnection) -> Response:
    matching_keys = get_workspace_keys().find_by_secrets([request.query_params["key"]])
    if not matching_keys:
        return _build_error_response(
            "This link's key is wrong or has been revoked. Ask the dashboard's owner for a new link."
        )
    (key,) = matching_keys
    page = request.scope["path"]
    other_parameters = [parameter for parameter in request.query_params.multi_items() if parameter[0] != "key"]
    if key.role == RATER:
        page, other_parameters = "rate", [(RATER_KEY_PARAMETER, str(key.id))]
    query_string = f"?{urlencode(other_parameters)}" if other_parameters else ""
    response = RedirectResponse(f"/{quote(page.strip('/'))}{query_string}", 303)
    is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    response.set_cookie(get_cookie_name(key), key.secret, _COOKIE_MAX_AGE_SECONDS, secure=is_secure, httponly=True)
    return response


def _build_error_response(message: str, status_code: int = 403) -> Response:
    return HTMLResponse(
        f"""<!doctype html><html lang="en"><title>MT Assay</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 1.1rem/1.5 system-ui; max-width: 34rem; margin: 20vh auto; padding: 0 1rem">
<h1>MT Assay</h1><p>{escape(message)}</p></body></html>""",
        status_code,
    )


def _add_security_headers(send: Send, path: str) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_SECURITY_HEADERS)
            if not path.startswith("/static/"):
                headers["cache-control"] = "no-store"
        await send(message)

    return send_with_headers


def _add_revocation_check(request: HTTPConnection, credentials: Credentials, receive: Receive, send: Send) -> Receive:
    """Wrap `receive` to recheck `credentials` before each message, because a WebSocket outlives its request."""

    async def receive_unless_revoked() -> Message:
        message = await receive()
        if message["type"] != "websocket.receive":
            return message
        if (current_credentials := Credentials.from_request(request.headers, request.cookies)) == credentials:
            return message
        if not current_credentials.is_local and not current_credentials.keys:
            # Send a rerun instead, which clears the page and shows the reason.
            return {**message, "bytes": BackMsg(rerun_script=ClientState()).SerializeToString()}
        await send({"type": "websocket.close", "code": _POLICY_VIOLATION})  # it reconnects with the other keys
        return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

    return receive_unless_revoked
