"""Derive a system that takes each document from the engine selected for its original language."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mtassay.core.errors import InputError
from mtassay.core.languages import get_base_language, normalize_language_tag
from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.repositories.catalog import (
    ENGINE,
    System,
    TestSet,
    list_systems,
    load_translations,
    make_not_found_error,
    require_system,
    require_testset,
)
from mtassay.db.repositories.imported_scores import VALID_SCORES_SQL
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, Score, ScoreSet, SystemRecord, validate_name


def derive_system(
    workspace: Workspace,
    testset_name: str,
    name: str,
    engine_names_by_language: Mapping[str, str],
    fallback_name: str | None = None,
    may_replace: bool = False,
    progress: ProgressCallback = ignore_progress,
) -> ImportSummary:
    """Import the derived system `name` as a copy that is scored like any other system.

    Imported metric scores are copied with their segments. Ratings are not, because each would then count twice.
    """
    db, name = workspace.open_snapshot(), validate_name(name, "system")
    testset = require_testset(db, testset_name)
    systems = list_systems(db, testset.id)
    segment_engines = _select_segment_engines(
        db, testset, [s for s in systems if s.role == ENGINE], engine_names_by_language, fallback_name
    )
    segment_counts = Counter(segment_engines)
    if any(s.name == name and (s in segment_counts or s.role != ENGINE) for s in systems):
        raise InputError(f"'{name}' is a reference, a post-edit or one of the engines to take from. Choose a new name.")
    texts = {source_engine: load_translations(db, testset, source_engine) for source_engine in segment_counts}
    record = SystemRecord(
        name,
        [texts[source_engine][segment] for segment, source_engine in enumerate(segment_engines)],
        "The derived system",
    )
    count_list = ", ".join(f"{count:,} from {source_engine.name}" for source_engine, count in segment_counts.items())
    batch = ImportBatch(testset.segment_count, systems=[record], notes=[f"Segments of {name}: {count_list}."])
    batch.score_sets = _copy_imported_scores(db, testset, name, segment_engines)
    return import_batch(workspace, testset.name, batch, may_replace, progress=progress)


def _select_segment_engines(
    db: Database,
    testset: TestSet,
    engines: Sequence[System],
    engine_names_by_language: Mapping[str, str],
    fallback_name: str | None,
) -> list[System]:
    """Return the engine of each segment. A selection for `en` also applies to `en-GB`, unless that has its own."""
    language_query = "SELECT origlang FROM segment WHERE testset_id = $testset ORDER BY segment"
    languages = db.fetch_column(language_query, testset=testset.id)
    available_languages = sorted(set(languages) - {None})
    selected_engines = {
        normalize_language_tag(code): require_system(engines, engine, "engine")
        for code, engine in engine_names_by_language.items()
    }
    if unknown_languages := set(selected_engines) - {
        *available_languages,
        *map(get_base_language, available_languages),
    }:
        raise make_not_found_error("original language", min(unknown_languages), available_languages)
    fallback_engine = require_system(engines, fallback_name, "engine") if fallback_name else None
    engines_by_language = {}
    for code in dict.fromkeys(languages):
        source_engine = (
            selected_engines.get(code) or selected_engines.get(get_base_language(code)) if code else None
        ) or fallback_engine
        if source_engine is None:
            description = f"text first written in {code}" if code else "text whose original language is not known"
            raise InputError(f"No engine is chosen for {description}. Give one with --otherwise.")
        engines_by_language[code] = source_engine
    return [engines_by_language[code] for code in languages]


def _copy_imported_scores(
    db: Database, testset: TestSet, name: str, segment_engines: Sequence[System]
) -> list[ScoreSet]:
    """Copy the scores of the metrics that cover all `segment_engines`. Missing scores would reduce the segments that
    all systems share.
    """
    rows = db.fetch_rows(
        f"""SELECT metric, direction, system_id, segment, score
        FROM {VALID_SCORES_SQL} JOIN outside_metric USING (testset_id, metric)
        WHERE testset_id = $testset AND segment IS NOT NULL AND system_id IN $donors
        QUALIFY count(DISTINCT system_id) OVER (PARTITION BY metric) = len($donors)
        ORDER BY metric, segment""",
        testset=testset.id,
        donors=sorted({source_engine.id for source_engine in segment_engines}),
    )
    scores_by_metric: dict[tuple[str, int], list[Score]] = {}
    for metric, direction, system_id, segment, score in rows:
        if segment_engines[segment - 1].id == system_id:
            scores_by_metric.setdefault((metric, direction), []).append(Score(name, score, segment))
    return [
        ScoreSet(metric, False, scores, "The derived system", metric_direction)
        for (metric, metric_direction), scores in scores_by_metric.items()
    ]
