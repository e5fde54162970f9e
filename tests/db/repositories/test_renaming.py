"""Saved views follow a renamed system or test set."""

from dataclasses import replace
from urllib.parse import parse_qs

from mtassay.db.repositories.agenda import add_view, list_saved_views, store_views
from mtassay.db.repositories.catalog import list_systems, require_system, require_testset
from mtassay.db.repositories.renaming import store_system_name, store_testset_name
from tests.regression.test_format_1 import extract_fixture

NEW_NAME = "a & b=c ü"
SYSTEM_KEYS = ["system", "reference", "a", "b", "of", "show", "human", "engine", "new", "old"]


def rename_system(workspace, testset_name, name, new_name):
    with workspace.open_transaction() as transaction:
        testset = require_testset(transaction, testset_name)
        store_system_name(transaction, testset, require_system(list_systems(transaction, testset.id), name), new_name)


def get_parameters(workspace):
    return [parse_qs(view.query) for view in list_saved_views(workspace.open_snapshot())]


def test_every_parameter_that_names_a_system_follows_it(rated_workspace):
    query = "&".join(f"{key}=alpha" for key in SYSTEM_KEYS)
    add_view(rated_workspace, "Own", "", "segments", f"testset=t&system=beta&{query}&q=alpha&domain=alpha")
    add_view(rated_workspace, "Other", "", "overview", "testset=other&system=alpha&new=alpha")
    rename_system(rated_workspace, "t", "alpha", NEW_NAME)
    assert get_parameters(rated_workspace) == [
        {key: [NEW_NAME] for key in SYSTEM_KEYS}
        | {"testset": ["t"], "system": ["beta", NEW_NAME], "q": ["alpha"], "domain": ["alpha"]},
        {"testset": ["other"], "system": ["alpha"], "new": [NEW_NAME]},
    ]


def test_every_parameter_that_names_a_testset_follows_it(rated_workspace):
    add_view(rated_workspace, "Own", "", "import", "testset=t&into=t&system=t")
    add_view(rated_workspace, "Other", "", "overview", "testset=other&earlier=t&with=third&with=t")
    with rated_workspace.open_transaction() as transaction:
        store_testset_name(transaction, require_testset(transaction, "t"), NEW_NAME)
    assert get_parameters(rated_workspace) == [
        {"testset": [NEW_NAME], "into": [NEW_NAME], "system": ["t"]},
        {"testset": ["other"], "earlier": [NEW_NAME], "with": ["third", NEW_NAME]},
    ]


def test_editing_a_view_that_was_read_before_a_rename_keeps_the_new_name(rated_workspace):
    add_view(rated_workspace, "Old title", "", "compare", "testset=t&a=alpha")
    (view,) = list_saved_views(rated_workspace.open_snapshot())
    rename_system(rated_workspace, "t", "alpha", "gamma")
    store_views(rated_workspace, replace(view, title="New title"))
    assert list_saved_views(rated_workspace.open_snapshot()) == [
        replace(view, title="New title", query="testset=t&a=gamma")
    ]


def test_stored_and_pending_views_of_format_1_follow(workspace):
    extract_fixture("format-1-complete", workspace)
    rename_system(workspace, "kitchen", "t5-small", "small")
    ranking, head_to_head = get_parameters(workspace)
    assert (ranking["system"], head_to_head["a"]) == (["small", "flan-t5-base"], ["small"])
