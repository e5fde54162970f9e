"""Write scores, error annotations, preferences and verdicts, without duplicating or silently overwriting rows."""

from collections.abc import Sequence
from typing import Any

from mtassay.db.repositories.catalog import TestSet, list_systems
from mtassay.db.repositories.rows import update_rows
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.judgment_records import Judgments, Preference
from mtassay.ingest.writers.scores import register_raters, resolve_score_name, store_scores
from mtassay.ingest.writers.upsert import merge_rows

_ERROR_ANNOTATION_COLUMNS = ("system_id", "segment", "rater", "count", "category", "severity", "span_start", "span_end")
_PREFERENCE_COLUMNS = ("a_system_id", "b_system_id", "segment", "rater", "choice")
_VERDICT_COLUMNS = ("system_id", "segment", "output_start", "output_end", "kind", "rater", "would_fix")


def store_judgments(
    judgments: Judgments, transaction: WriteTransaction, testset: TestSet, summary: ImportSummary, may_replace: bool
) -> None:
    system_ids = {system.name: system.id for system in list_systems(transaction, testset.id)}
    summary.notes += judgments.notes
    transaction.imports.describe_import(testset.id, [judgments.origin], summary)

    def store_rows(table: str, label: str, count: int, column_names: Sequence[str], rows: Sequence[Any]) -> None:
        if not rows:
            return
        columns = dict(zip(column_names, map(list, zip(*rows, strict=True)), strict=True))
        if merge_rows(transaction, testset, table, columns, judgments.origin, may_replace):
            summary.added.append(f"{count:,} {label}")
            transaction.mark_changed(testset.id, texts_changed=False)
        else:
            summary.unchanged.append(label)

    for score_set in judgments.score_sets:
        store_scores(transaction, testset, score_set, summary, may_replace)
    for annotation_set in judgments.annotation_sets:
        name = resolve_score_name(transaction, testset, annotation_set.criterion, is_human=True)
        annotation_rows = [
            (system_ids[annotation.system], *annotation[1:], name) for annotation in annotation_set.annotations
        ]
        error_count = sum(annotation.error_count for annotation in annotation_set.annotations)
        store_rows(
            "error_mark",
            f"error marks ({name})",
            error_count,
            (*_ERROR_ANNOTATION_COLUMNS, "in_source", "criterion"),
            annotation_rows,
        )
    preference_rows = [_to_preference_row(preference, system_ids) for preference in judgments.preferences]
    store_rows("preference", "preferences", len(preference_rows), _PREFERENCE_COLUMNS, preference_rows)
    verdict_rows = [(system_ids[verdict.system], *verdict[1:]) for verdict in judgments.verdicts]
    store_rows("verdict", "verdicts on edits", len(verdict_rows), _VERDICT_COLUMNS, verdict_rows)
    register_raters(transaction, testset, judgments.collect_raters())
    _mark_model_raters(transaction, testset, sorted(judgments.model_raters), summary)


def _to_preference_row(preference: Preference, system_ids: dict[str, int]) -> tuple[int, int, int, str, int]:
    a_system_id, b_system_id = system_ids[preference.system_a], system_ids[preference.system_b]
    return (
        min(a_system_id, b_system_id),
        max(a_system_id, b_system_id),
        preference.segment,
        preference.rater,
        preference.choice * (1 if a_system_id < b_system_id else -1),
    )


def _mark_model_raters(
    transaction: WriteTransaction, testset: TestSet, models: list[str], summary: ImportSummary
) -> None:
    if models and update_rows(
        transaction, "rater", {"is_model": True}, testset_id=testset.id, rater=models, is_model=False
    ):
        summary.notes.append(f"Shown as model-labelled: all judgments by {', '.join(models[:10])}.")
        transaction.mark_changed(testset.id, texts_changed=False)
