"""Fixtures of the workspaces that several test packages use."""

import pytest

from mtassay.db.repositories.agenda import add_view
from mtassay.jobs.runner import run_jobs
from tests.support.campaigns import populate_campaign_workspace
from tests.support.journal_ratings import populate_minimal_workspace
from tests.support.judgments import populate_rating_workspace
from tests.support.special_characters import populate_special_character_workspace
from tests.support.translation_directions import populate_mixed_direction_workspace
from tests.support.workspaces import (
    copy_workspace,
    create_shared_fixture,
    create_workspace_fixtures,
    get_shared_workspace,
    run_cli,
)

shared_campaign_workspace, campaign_workspace = create_workspace_fixtures("campaigns", populate_campaign_workspace)
special_character_workspace, writable_special_character_workspace = create_workspace_fixtures(
    "awkward", populate_special_character_workspace
)
mixed_direction_workspace = create_shared_fixture("metaeval-mixed", populate_mixed_direction_workspace)
shared_rating_workspace, rating_workspace = create_workspace_fixtures("ratings", populate_rating_workspace)
shared_minimal_workspace, minimal_workspace = create_workspace_fixtures("sharing", populate_minimal_workspace)


@pytest.fixture(scope="session")
def full_sample(sample, tmp_path_factory):
    """Return the sample workspace with extracted terms, a glossary and a saved view."""

    def populate_workspace(workspace):
        copy_workspace(sample, workspace.directory)
        (glossary := workspace.directory.with_name("glossary.csv")).write_text("en,de\nbaking tray,Backblech\n")
        run_cli(workspace, "import-glossary", "sample", glossary, "--replace")
        run_jobs(workspace)
        add_view(workspace, "Ranking", "", "overview", "testset=sample")
        workspace.publish_journal()

    return get_shared_workspace(tmp_path_factory, "full_sample", populate_workspace)
