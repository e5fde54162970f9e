"""Insert and delete computed metric scores, their provenance and the TER edits."""

from collections.abc import Mapping, Sequence
from itertools import batched, groupby
from typing import Any

import numpy as np
import pyarrow as pa

from mtassay.db.repositories.catalog import TestSet
from mtassay.db.repositories.jobs import delete_fingerprint, hash_inputs
from mtassay.db.repositories.scorings import Scoring, list_scorings, list_stale_keys
from mtassay.db.storage.database import Database, build_list_column, to_arrow
from mtassay.measures.metrics import LEXICAL_METRIC_NAMES, METRICS
from mtassay.measures.metrics.scoring import ScoredChunk

LEXICAL_METRICS_JOB = "lexical_metrics"
# The metrics whose statistics the public views show, for the macros of the same names.
MACRO_METRIC_NAMES = ("bleu", "chrf", "ter", "wer")
# A large insert keeps each metric's rows together, so that reading one metric skips the others' blocks.
_CHUNKS_PER_INSERT = 32


def compute_scores_fingerprint(db: Database, testset: TestSet) -> str:
    scorings = list_scorings(db, testset)
    return hash_inputs(sorted((scoring.keys[0], scoring.text_digest, scoring.settings_digest) for scoring in scorings))


def delete_stale_scores(db: Database, testset: TestSet) -> None:
    """Delete the scores and edits whose texts or settings have changed."""
    from mtassay.db.repositories.rows import delete_rows

    stale_keys = list_stale_keys(db, testset)
    for (system_id, reference_set), keys in groupby(sorted(stale_keys), lambda key: key[:2]):
        key, metric_names = {"system_id": system_id, "reference_set": reference_set}, [name for _, _, name in keys]
        for table in ("scoring", "metric_score"):
            delete_rows(db, table, metric=metric_names, **key)
        if set(metric_names).intersection(LEXICAL_METRIC_NAMES):
            for table in ("segment_score", "edit"):
                delete_rows(db, table, **key)
    if stale_keys:
        delete_fingerprint(db, testset, LEXICAL_METRICS_JOB)


def store_provenance(db: Database, testset: TestSet, scoring: Scoring, signatures: Mapping[str, str]) -> None:
    db.insert_columns(
        "scoring",
        {"metric": list(scoring.metric_names), "signature": [signatures[name] for name in scoring.metric_names]},
        reference_ids=[system.id for system in scoring.references],
        text_digest=scoring.text_digest,
        settings_digest=scoring.settings_digest,
        **_get_key_columns(testset, scoring),
    )


def store_scores(db: Database, testset: TestSet, scoring: Scoring, chunks: Sequence[ScoredChunk]) -> None:
    key = _get_key_columns(testset, scoring)
    for chunk_group in batched(chunks, _CHUNKS_PER_INSERT, strict=False):
        tables = {name: _build_score_rows(name, chunk_group) for name in scoring.metric_names}
        rows = pa.concat_tables(tables.values())
        # The lexical metrics' segment scores are stored only in `segment_score`.
        db.insert_columns(
            "metric_score", _to_columns(rows.drop_columns(["score"] if scoring.is_lexical else [])), **key
        )
        if scoring.is_lexical:
            columns = {"segment": tables["bleu"]["segment"]} | {name: table["score"] for name, table in tables.items()}
            columns |= {f"{name}_stats": tables[name]["statistics"] for name in MACRO_METRIC_NAMES}
            db.insert_columns("segment_score", columns, **key)
            edits = pa.concat_tables(_build_edit_rows(scoring, chunk) for chunk in chunk_group)
            db.insert_columns("edit", _to_columns(edits), **key)


def _build_score_rows(metric_name: str, chunks: Sequence[ScoredChunk]) -> pa.Table:
    segments = np.concatenate([chunk.segments for chunk in chunks])
    statistics = np.concatenate([chunk.statistics[metric_name].T for chunk in chunks], dtype=float)
    return pa.table(
        {
            "metric": pa.DictionaryArray.from_arrays(
                to_arrow(np.zeros(len(segments), np.int8)), to_arrow([metric_name])
            ),
            "segment": to_arrow(segments + 1),
            "statistics": build_list_column(statistics.ravel(), np.arange(0, statistics.size + 1, statistics.shape[1])),
            "score": to_arrow(np.asarray(METRICS[metric_name].score_segments(statistics.T), float)),
        }
    )


def _build_edit_rows(scoring: Scoring, chunk: ScoredChunk) -> pa.Table:
    edits = dict(vars(chunk.edits))
    edits["segment"] = chunk.segments[edits.pop("line")] + 1
    edits["reference_id"] = np.array([system.id for system in scoring.references])[edits.pop("reference")]
    return pa.table({name: to_arrow(values) for name, values in edits.items()})


def _to_columns(table: pa.Table) -> dict[str, Any]:
    return dict(zip(table.column_names, table.columns, strict=True))


def _get_key_columns(testset: TestSet, scoring: Scoring) -> dict[str, int]:
    return {"testset_id": testset.id, "system_id": scoring.system.id, "reference_set": scoring.reference_set}
