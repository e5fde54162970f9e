"""The credentials that a browser presents to `AuthMiddleware`."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from mtassay.db.repositories.access_keys import RATER, AccessKey, AccessKeyStore
from mtassay.server.settings import get_workspace

# AuthMiddleware adds this header to local requests. Its value is secret, so a page that is served
# without the middleware denies all access.
LOCAL_HEADER, LOCAL_TOKEN = "x-mtassay-local", secrets.token_hex(16)
# The URL parameter that selects the rater key of a browser window. It holds the key's id, which is not secret.
RATER_KEY_PARAMETER = "as"


@dataclass(frozen=True)
class Credentials:
    is_local: bool
    keys: tuple[AccessKey, ...]

    @classmethod
    def from_request(cls, headers: Mapping[str, str], cookies: Mapping[str, str]) -> Credentials:
        prefix = _get_cookie_prefix()
        cookie_secrets = [value for name, value in cookies.items() if name.startswith(prefix)]
        return cls(
            headers.get(LOCAL_HEADER) == LOCAL_TOKEN, tuple(get_workspace_keys().find_by_secrets(cookie_secrets))
        )

    @property
    def dashboard_key(self) -> AccessKey | None:
        return next((key for key in self.keys if key.role != RATER), None)

    @property
    def can_view(self) -> bool:
        return self.is_local or self.dashboard_key is not None


def get_workspace_keys() -> AccessKeyStore:
    return AccessKeyStore(get_workspace().directory)


def get_cookie_name(key: AccessKey) -> str:
    """Return the name of the cookie for `key`. A browser stores one dashboard key and any number of rater keys."""
    return f"{_get_cookie_prefix()}-{key.id if key.role == RATER else 'dashboard'}"


def _get_cookie_prefix() -> str:
    # Cookies ignore the port, so two workspaces on one machine need distinct cookie names.
    return f"mtassay-{hashlib.sha256(bytes(get_workspace().directory)).hexdigest()[:8]}"
