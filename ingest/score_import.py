"""Atomically import files of judgments or metric scores into a test set."""

import re
from collections.abc import Sequence
from pathlib import Path

from mtassay.core.errors import InputError, MissingDataError
from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import TestSet, require_testset
from mtassay.db.storage.workspace import Workspace, WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.index_import import import_indices
from mtassay.ingest.judgment_records import Judgments, ScoreOptions
from mtassay.ingest.readers.judgments.campaign_sheet import CampaignSheet
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.records import ImportBatch
from mtassay.ingest.score_files import read_score_files
from mtassay.ingest.stored_testset import iter_read_attempts
from mtassay.ingest.writers.judgments import store_judgments
from mtassay.ingest.writers.scores import check_scores_in_range, resolve_score_name

_SCALE_BOUND_PATTERN = r"\s*(-?\d+(?:\.\d+)?)\s*"


def parse_scale(text: str) -> tuple[float, float]:
    match = re.fullmatch(rf"{_SCALE_BOUND_PATTERN}(?:-|–|\.\.|to|:){_SCALE_BOUND_PATTERN}", text)
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(f"'{text}' is not a scale. Write its lowest and highest score, as in 1-5 or 0-100.")
    return float(match[1]), float(match[2])


def import_scores(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ScoreOptions | None = None,
    may_replace: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary | list[CampaignSheet]:
    """Import `paths` into the test set `name`. An MQM file or a QI/TI table creates the test set if it does not
    exist. Campaign sheets are returned, for the caller to pass to `mtassay.annotation`.
    """
    options = options or ScoreOptions()
    for attempt in iter_read_attempts(workspace, name):
        try:
            records = read_score_files(paths, options, attempt.lookup, progress)
        except MissingDataError:
            require_testset(attempt.db, name)  # its error lists the existing test sets
            raise
        match records:
            case list():
                return records
            case IndexTable():
                return import_indices(workspace, name, records, options.pair, options.system, may_replace)
            case ImportBatch():
                from mtassay.ingest.pipeline import import_batch

                return import_batch(workspace, name, records, may_replace, progress=progress)
        with workspace.open_transaction() as transaction:
            if testset := attempt.recheck_testset(transaction):
                progress("Storing scores", 0)
                summary = ImportSummary(testset.name, testset.segment_count)
                store_judgments(records, transaction, testset, summary, may_replace)
                check_scores_in_range(transaction, testset, records.origin)
                if options.description:
                    _set_criterion_description(transaction, testset, records, options.description)
                progress("Publishing", 0)
                break
    return summary


def _set_criterion_description(
    transaction: WriteTransaction, testset: TestSet, judgments: Judgments, description: str
) -> None:
    names = [
        resolve_score_name(transaction, testset, score_set.name, True)
        for score_set in judgments.score_sets
        if score_set.is_human
    ]
    if names and transaction.fetch_value(
        """UPDATE criterion SET description = $description
        WHERE testset_id = $testset AND criterion IN $names AND description IS DISTINCT FROM $description""",
        testset=testset.id,
        names=names,
        description=description,
    ):
        transaction.mark_changed(testset.id, texts_changed=False)
