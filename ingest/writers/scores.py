"""Write human scores and imported metric scores, without duplicating or silently overwriting rows."""

from collections.abc import Iterable, Mapping
from typing import Any

from mtassay.core.errors import make_file_error
from mtassay.db.repositories.catalog import TestSet, list_systems
from mtassay.db.repositories.imported_scores import delete_invalid_scores, store_provenance
from mtassay.db.repositories.rows import count_rows, select_rows, update_rows
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.records import ScoreSet, validate_name
from mtassay.ingest.writers.upsert import merge_rows
from mtassay.measures.criteria import BUILT_IN_RUBRICS
from mtassay.measures.metrics import METRICS

# Score names become columns of report tables, so they must not collide with these column names.
_RESERVED_NAMES = {
    "system",
    "role",
    "family",
    "segment",
    "segments",
    "document",
    "domain",
    "origlang",
    "n",
    "preference",
    "edits",
}


def store_scores(
    transaction: WriteTransaction, testset: TestSet, score_set: ScoreSet, summary: ImportSummary, may_replace: bool
) -> None:
    name = resolve_score_name(transaction, testset, score_set.name, score_set.is_human)
    system_ids = {system.name: system.id for system in list_systems(transaction, testset.id)}
    scores = score_set.scores
    for score in scores:
        if score.system not in system_ids:
            raise make_file_error(score_set.origin, score.line, f"the test set has no system '{score.system}'.")
    transaction.imports.describe_import(testset.id, [score_set.origin], summary)
    _register_score_definition(transaction, testset, name, score_set, may_replace)
    columns: dict[str, list[Any]] = {
        "system_id": [system_ids[score.system] for score in scores],
        "segment": [score.segment for score in scores],
        "score": [score.value for score in scores],
    }
    merge_scores = _merge_ratings if score_set.is_human else _merge_metric_scores
    if merge_scores(transaction, testset, name, score_set, columns, may_replace):
        summary.added.append(f"{name} ({len(scores):,} scores)")
    else:
        summary.unchanged.append(name)


def _merge_ratings(
    transaction: WriteTransaction,
    testset: TestSet,
    name: str,
    score_set: ScoreSet,
    columns: dict[str, list[Any]],
    may_replace: bool,
) -> bool:
    scores = score_set.scores
    raters = [score.rater for score in scores]
    columns |= {"criterion": [name] * len(scores), "document": [score.document for score in scores], "rater": raters}
    if not merge_rows(transaction, testset, "rating", columns, score_set.origin, may_replace):
        return False
    register_raters(transaction, testset, raters)
    transaction.mark_changed(testset.id, texts_changed=False)
    return True


def _merge_metric_scores(
    transaction: WriteTransaction,
    testset: TestSet,
    name: str,
    score_set: ScoreSet,
    columns: dict[str, list[Any]],
    may_replace: bool,
) -> bool:
    """Scores that no longer count are replaced without `may_replace`."""
    system_ids = set(columns["system_id"])
    delete_invalid_scores(transaction, testset, name, system_ids)
    columns["metric"] = [name] * len(score_set.scores)
    if not merge_rows(transaction, testset, "outside_score", columns, score_set.origin, may_replace):
        return False
    store_provenance(transaction, testset, name, score_set.name, system_ids)
    transaction.mark_changed(testset.id)  # the notes of computed metrics describe the provenance
    return True


def resolve_score_name(transaction: WriteTransaction, testset: TestSet, name: str, is_human: bool) -> str:
    """Return `name`, with a suffix if it is reserved or used by the other score type (human criterion or imported
    metric).
    """
    name = validate_name(name, "criterion" if is_human else "metric")
    other_table, name_column = _get_definition_table(not is_human)
    if (
        name in _RESERVED_NAMES
        or name in METRICS
        or count_rows(transaction, other_table, testset_id=testset.id, **{name_column: name})
    ):
        return f"{name} ({'human' if is_human else 'imported'})"
    return name


def _get_definition_table(is_human: bool) -> tuple[str, str]:
    """Return the table that defines criteria or imported metrics, and its name column."""
    return ("criterion", "criterion") if is_human else ("outside_metric", "metric")


def register_raters(transaction: WriteTransaction, testset: TestSet, raters: Iterable[str]) -> None:
    stored_raters = {rater for (rater,) in select_rows(transaction, "rater", ["rater"], testset_id=testset.id)}
    new_raters = sorted(set(raters) - stored_raters)
    transaction.insert_columns("rater", {"rater": new_raters}, testset_id=testset.id, is_model=False)


def _register_score_definition(
    transaction: WriteTransaction, testset: TestSet, name: str, score_set: ScoreSet, may_replace: bool
) -> None:
    """Store the scale of `name`. A name has one scale, because scores on different scales must not be averaged."""
    table, name_column = _get_definition_table(score_set.is_human)
    fields: dict[str, Any] = {"direction": score_set.direction}
    if score_set.is_human and score_set.low is not None:
        fields |= {"low": score_set.low, "high": score_set.high}
    key = {"testset_id": testset.id, name_column: name}
    scale_columns = ["direction", "low", "high"] if score_set.is_human else ["direction"]
    stored = [
        dict(zip(scale_columns, row, strict=True)) for row in select_rows(transaction, table, scale_columns, **key)
    ]
    if not stored:
        rubric = BUILT_IN_RUBRICS.get(name) if score_set.is_human else None
        description_fields = (
            {"description": rubric.question} if rubric and rubric.direction == score_set.direction else {}
        )
        transaction.insert_row(table, **key, **fields, **description_fields)
    elif any(stored[0][column] != value for column, value in fields.items()):
        only_adds_bounds = stored[0]["direction"] == score_set.direction and stored[0].get("low") is None
        if not (may_replace or only_adds_bounds):
            message = f"'{name}' is stored as {_describe_scale(stored[0])}, and here it is {_describe_scale(fields)}."
            raise make_file_error(score_set.origin, None, f"{message} Give another name. Use --replace to change it.")
        update_rows(transaction, table, fields, **key)
        transaction.mark_changed(testset.id, texts_changed=False)


def _describe_scale(scale: Mapping[str, Any]) -> str:
    range_text = "a scale" if scale.get("high") is None else f"a scale of {scale['low']:g}-{scale['high']:g}"
    return f"{range_text} where {'lower' if scale['direction'] < 0 else 'higher'} is better"


def check_scores_in_range(transaction: WriteTransaction, testset: TestSet, origin: str) -> None:
    """Raise `InputError` if a stored rating is outside its criterion's scale, as can happen after the scale changes."""
    if violations := transaction.fetch_rows(
        """SELECT criterion, score, low, high FROM rating JOIN criterion USING (testset_id, criterion)
        WHERE testset_id = $testset AND high IS NOT NULL AND (score < low OR score > high) LIMIT 1""",
        testset=testset.id,
    ):
        name, score, low, high = violations[0]
        message = f"'{name}' has a stored score of {score:g}, which is off the scale {low:g}-{high:g}."
        raise make_file_error(origin, None, f"{message} Give the new scores another criterion's name.")
