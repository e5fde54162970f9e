"""Rename and remove test sets and systems, and assign systems to families."""

from collections.abc import Mapping

from mtassay.core.errors import InputError
from mtassay.db.repositories.catalog import TestSet, find_testset, list_systems, require_system, require_testset
from mtassay.db.repositories.deletion import delete_system_rows, delete_testset_rows
from mtassay.db.repositories.renaming import store_system_name, store_testset_name
from mtassay.db.repositories.rows import update_rows
from mtassay.db.repositories.scores import delete_stale_scores
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.ingest.records import format_post_edit_name, validate_name


def rename_testset(workspace: Workspace, name: str, new_name: str) -> str:
    """Rename the test set `name`, and return `new_name` in its normalized, stored form."""
    new_name = validate_name(new_name, "test set")
    with workspace.open_transaction() as transaction:
        testset = require_testset(transaction, name)
        if find_testset(transaction, new_name):
            raise InputError(f"There is a test set named '{new_name}' already.")
        store_testset_name(transaction, testset, new_name)
    return new_name


def rename_system(workspace: Workspace, testset_name: str, name: str, new_name: str) -> None:
    new_name = validate_name(new_name, "system")
    with workspace.open_transaction() as transaction:
        testset = require_testset(transaction, testset_name)
        systems = list_systems(transaction, testset.id)
        system = require_system(systems, name)
        if any(candidate.name == new_name for candidate in systems):
            raise InputError(f"'{testset.name}' has a system named '{new_name}' already.")
        new_names = {system: new_name}
        if all(candidate.name != format_post_edit_name(new_name) for candidate in systems):
            post_edits = (s for s in systems if (s.post_edit_of, s.name) == (system.id, format_post_edit_name(name)))
            new_names |= {post_edit: format_post_edit_name(new_name) for post_edit in post_edits}
        for renamed_system, assigned_name in new_names.items():
            store_system_name(transaction, testset, renamed_system, assigned_name)
        delete_stale_scores(transaction, testset)  # ties between references are resolved by name


def set_families(workspace: Workspace, testset_name: str, families: Mapping[str, str]) -> None:
    with workspace.open_transaction() as transaction:
        store_families(transaction, require_testset(transaction, testset_name), families)


def store_families(transaction: WriteTransaction, testset: TestSet, families: Mapping[str, str]) -> None:
    """Store `families`, which maps system names to family names. An empty family name clears the family."""
    systems = list_systems(transaction, testset.id)
    for name, family_name in families.items():
        system, family = (
            require_system(systems, name),
            validate_name(family_name, "family") if family_name.strip() else None,
        )
        if family != system.family:
            update_rows(transaction, "system", {"family": family}, system_id=system.id)
            transaction.mark_changed(testset.id)


def remove_testset(workspace: Workspace, name: str) -> None:
    with workspace.open_transaction() as transaction:
        delete_testset_rows(transaction, require_testset(transaction, name))


def remove_system(workspace: Workspace, testset_name: str, name: str) -> int:
    """Delete the system `name`, and return the number of judgments archived."""
    with workspace.open_transaction() as transaction:
        testset = require_testset(transaction, testset_name)
        systems = list_systems(transaction, testset.id)
        system = require_system(systems, name)
        if post_edit := next((candidate for candidate in systems if candidate.post_edit_of == system.id), None):
            raise InputError(f"'{post_edit.name}' is a post-edit of '{name}'. Remove it first.")
        archived_count = delete_system_rows(transaction, system)
        delete_stale_scores(transaction, testset)
        transaction.mark_changed(testset.id)
    return archived_count


def describe_archived_judgments(archived_count: int) -> str:
    """Return a note about a removed system's `archived_count` judgments, or "" if there are none."""
    message = f"Its {archived_count:,} judgments are kept, with their texts, in the view set_aside_judgments."
    return message if archived_count else ""
