"""A workspace's methods for the access keys of a shared dashboard."""

from typing import TYPE_CHECKING, Literal

from mtassay.api.arguments import parse_integer, parse_value
from mtassay.api.data_frames import to_data_frame
from mtassay.api.workspace_base import WorkspaceBase

if TYPE_CHECKING:
    from pandas import DataFrame

    from mtassay.db.repositories.access_keys import AccessKey, AccessKeyStore
    from mtassay.queries.core.table import Table

KeyRole = Literal["viewer", "editor"]


class AccessKeyMethods(WorkspaceBase):
    def list_keys(self) -> DataFrame:
        """Return a row for each access key, with its link."""
        return to_data_frame(self.get_keys_table())

    def get_keys_table(self) -> Table:
        """As `list_keys`."""
        from mtassay.queries.core.table import Column, Table

        key_store = self._open_key_store()
        columns = [Column(name, name.capitalize()) for name in ("id", "role", "name", "campaign", "made", "link")]
        base_url = key_store.get_base_url()
        rows = [
            (key.id, key.role, key.name, key.campaign_id, key.created_on, key.build_url(base_url))
            for key in key_store.list_keys()
        ]
        notes = [] if rows else ["There are no keys yet. 'mtassay serve --share' makes the first two."]
        return Table.from_rows("Keys", columns, rows, notes)

    def add_key(self, role: KeyRole, name: str = "everyone") -> str:
        """Return the link of the key that `name` has for `role`, creating the key if necessary."""
        key_store = self._open_key_store()
        key = key_store.get_or_create(parse_value("role", role, KeyRole), parse_value("name", name, str))
        return key.build_url(key_store.get_base_url())

    def revoke_key(self, key_id: int) -> AccessKey:
        """Revoke the key with the `id` that `list_keys` shows, and return it."""
        return self._open_key_store().revoke_key(parse_integer("key_id", key_id, 0))

    def _open_key_store(self) -> AccessKeyStore:
        from mtassay.db.repositories.access_keys import AccessKeyStore

        self._storage.open_snapshot()  # fail before writing to a workspace that cannot be opened
        return AccessKeyStore(self.directory)
