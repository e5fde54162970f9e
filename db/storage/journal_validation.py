"""Validate journal entries against a database: when they are recorded, read and folded."""

from collections.abc import Sequence

from mtassay.core.errors import InputError
from mtassay.db.storage.database import Database
from mtassay.db.storage.journal_entries import NO_TESTSET, JournalEntry, find_format_error, load_journaled_columns


class EntryValidator:
    """The columns, test sets and systems of `db`, as far as they are needed to validate `entries`."""

    def __init__(self, db: Database, entries: Sequence[JournalEntry]) -> None:
        self.columns_by_table = load_journaled_columns(db, (entry.table for entry in entries))
        self._parent_keys = set(
            db.fetch_rows("SELECT testset_id, system_id FROM system UNION ALL SELECT testset_id, NULL FROM testset")
        )

    def find_error(self, entry: JournalEntry) -> Exception | None:
        """Return a `ValueError` if `entry` is malformed, or an `InputError` if what it refers to does not exist."""
        if format_error := find_format_error(entry, self.columns_by_table):
            return ValueError(format_error)
        if (entry.testset_id, entry.table) == (NO_TESTSET, "saved_view"):
            return None
        if any(
            (entry.testset_id, system_id) not in self._parent_keys for system_id in (None, *entry.list_system_ids())
        ):
            return InputError("This was not saved, because its system or test set has been removed.")
        return None


def find_key_error(entry: JournalEntry) -> ValueError | None:
    """Return an error if the well-formed `entry` could duplicate a unique key."""
    from mtassay.db.schema.base import get_key_columns, get_key_index, get_table

    table = get_table(entry.table)
    key_columns = get_key_columns(table)
    if get_key_index(table).unique and entry.rows and (len(entry.rows) > 1 or entry.key.keys() != set(key_columns)):
        return ValueError(f"A change to the table {entry.table} needs one row and the key {', '.join(key_columns)}.")
    return None


def validate_entries(db: Database, entries: Sequence[JournalEntry]) -> None:
    """Raise the error of the first entry that a fold into `db` would reject."""
    validator = EntryValidator(db, entries)
    for entry in entries:
        if error := validator.find_error(entry) or find_key_error(entry):
            raise error
