"""Import score files, passing those that are campaign sheets to `mtassay.annotation`."""

from collections.abc import Sequence
from pathlib import Path

from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.score_import import import_scores


def import_scores_or_sheets(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ScoreOptions,
    may_replace: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    result = import_scores(workspace, name, paths, options, may_replace, progress)
    if isinstance(result, ImportSummary):
        return result
    from mtassay.annotation.sheet_import import import_campaign_sheets

    return import_campaign_sheets(workspace, name, [sheet.table for sheet in result], may_replace, options.rater)
