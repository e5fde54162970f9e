"""Access keys for a shared dashboard. They are excluded from generations, backups and exports."""

import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from datetime import date
from hmac import compare_digest
from pathlib import Path
from typing import Any

from filelock import FileLock

from mtassay.core.atomic_write import write_atomically
from mtassay.core.errors import InputError

VIEWER, EDITOR, RATER = "viewer", "editor", "rater"
# The JSON property for each field of `AccessKey`, in field order.
_JSON_FIELDS = ("id", "secret", "role", "name", "campaign_id", "made")


@dataclass(frozen=True)
class AccessKey:
    """An access key. `name` identifies its holder, and `campaign_id` is set for rater keys only."""

    id: int
    secret: str
    role: str
    name: str
    campaign_id: int | None
    created_on: str

    def build_url(self, base_url: str) -> str:
        page = "rate" if self.role == RATER else ""
        return f"{base_url}/{page}?key={self.secret}"


class AccessKeyStore:
    """The key file, readable by its owner only. Secrets are stored unhashed so that a link can be shown again."""

    def __init__(self, directory: Path) -> None:
        self.path = directory / "keys.json"

    def _read_state(self) -> dict[str, Any]:
        try:
            return json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return {"address": "http://127.0.0.1:8501", "last_id": 0, "keys": []}
        except (OSError, ValueError) as error:
            raise InputError(f"Could not read {self.path}: {error}") from error

    @contextmanager
    def _update_state(self) -> Iterator[dict[str, Any]]:
        # The lock is acquired after the directory is created, and held until the file has been replaced.
        with ExitStack() as exit_stack, write_atomically(self.path, may_replace=True) as temp_path:
            exit_stack.enter_context(FileLock(self.path.with_suffix(".lock")))
            yield (state := self._read_state())
            temp_path.touch(0o600)
            temp_path.write_text(json.dumps(state, indent=1))

    def list_keys(self) -> list[AccessKey]:
        """Return all keys in creation order."""
        return [AccessKey(*(fields[name] for name in _JSON_FIELDS)) for fields in self._read_state()["keys"]]

    def find_by_secrets(self, candidate_secrets: Iterable[str]) -> list[AccessKey]:
        """Return the keys whose secret is in `candidate_secrets`."""
        encoded_secrets = [secret.encode(errors="replace") for secret in candidate_secrets]
        keys = self.list_keys() if encoded_secrets else []
        return [
            key for key in keys if any(compare_digest(key.secret.encode(), candidate) for candidate in encoded_secrets)
        ]

    def get_or_create(self, role: str, name: str = "everyone", campaign_id: int | None = None) -> AccessKey:
        """Return the key with this `role`, `name` and `campaign_id`, creating it if it does not exist."""

        def find_matches() -> list[AccessKey]:
            return [k for k in self.list_keys() if (k.role, k.name, k.campaign_id) == (role, name, campaign_id)]

        while not (matches := find_matches()):
            with self._update_state() as state:
                if not find_matches():
                    state["last_id"] += 1
                    secret, today = secrets.token_hex(16), date.today().isoformat()
                    key = AccessKey(state["last_id"], secret, role, name, campaign_id, today)
                    state["keys"].append(dict(zip(_JSON_FIELDS, astuple(key), strict=True)))
        return matches[0]

    def revoke_key(self, key_id: int) -> AccessKey:
        for key in self.list_keys():
            if key.id == key_id:
                with self._update_state() as state:
                    state["keys"] = [fields for fields in state["keys"] if fields["id"] != key_id]
                return key
        raise InputError(f"There is no key {key_id}. 'mtassay keys' lists them.")

    def get_base_url(self) -> str:
        """Return the URL at which the dashboard was last shared, for links built outside a browser."""
        return self._read_state()["address"]

    def set_base_url(self, base_url: str) -> None:
        if base_url != self.get_base_url():
            with self._update_state() as state:
                state["address"] = base_url
