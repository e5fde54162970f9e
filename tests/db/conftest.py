import pytest

from mtassay.db.storage.connections import drop_cached_connection
from tests.support.journal_ratings import populate_minimal_workspace, record_rating
from tests.support.workspaces import copy_workspace, get_shared_workspace


def _add_rated_testset(workspace):
    populate_minimal_workspace(workspace)
    record_rating(workspace, "folded", 1, 4)
    workspace.publish_journal()
    record_rating(workspace, "pending", 2, 5)
    drop_cached_connection()


@pytest.fixture
def rated_workspace(tmp_path_factory, workspace):
    """Two generations. One rating is only in the newest, and another is only in the journal."""
    return copy_workspace(get_shared_workspace(tmp_path_factory, "rated", _add_rated_testset), workspace.directory)
