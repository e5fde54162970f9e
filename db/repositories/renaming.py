"""Rename test sets and systems, together with their names in the URLs of saved views."""

from collections.abc import Callable, Mapping
from urllib.parse import parse_qsl, urlencode

from mtassay.db.repositories.agenda import list_saved_views
from mtassay.db.repositories.catalog import System, TestSet
from mtassay.db.repositories.rows import count_rows, update_rows
from mtassay.db.storage.journal import NO_TESTSET
from mtassay.db.storage.transaction import WriteTransaction

# The URL parameters of all pages whose values are names.
TESTSET_PARAMETERS = frozenset({"testset", "earlier", "into", "with"})
SYSTEM_PARAMETERS = frozenset({"system", "reference", "a", "b", "of", "show", "human", "engine", "new", "old"})
# These can also name an engine of another test set than the view's.
_CROSS_TESTSET_PARAMETERS = frozenset({"new", "old"})


def store_testset_name(transaction: WriteTransaction, testset: TestSet, new_name: str) -> None:
    update_rows(transaction, "testset", {"name": new_name}, testset_id=testset.id)
    _rename_in_saved_views(transaction, {testset.name: new_name}, lambda _: TESTSET_PARAMETERS)
    transaction.mark_changed(testset.id)


def store_system_name(transaction: WriteTransaction, testset: TestSet, system: System, new_name: str) -> None:
    update_rows(transaction, "system", {"name": new_name}, system_id=system.id)
    is_name_in_use = count_rows(transaction, "system", name=system.name) > 0

    def select_parameters(view_testset_name: str | None) -> frozenset[str]:
        if view_testset_name == testset.name:
            return SYSTEM_PARAMETERS
        return frozenset() if is_name_in_use else _CROSS_TESTSET_PARAMETERS

    _rename_in_saved_views(transaction, {system.name: new_name}, select_parameters)
    transaction.mark_changed(testset.id)


def _rename_in_saved_views(
    transaction: WriteTransaction,
    new_names: Mapping[str, str],
    select_parameters: Callable[[str | None], frozenset[str]],
) -> None:
    """`select_parameters` returns the parameters to change in a view of the test set with the given name."""
    transaction.freeze_judgments(NO_TESTSET)  # folds the views that are in the journal
    for view in list_saved_views(transaction):
        parameters = parse_qsl(view.query, keep_blank_values=True)
        selected_keys = select_parameters(dict(parameters).get("testset"))
        renamed = [(key, new_names.get(value, value) if key in selected_keys else value) for key, value in parameters]
        if renamed != parameters:
            update_rows(transaction, "saved_view", {"query": urlencode(renamed)}, view_id=view.view_id)
