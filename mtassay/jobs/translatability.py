"""Analyze a test set's source, and compute the translatability index that the SQL views show."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories import translatability as repository
from mtassay.db.repositories.catalog import TestSet, load_sources
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.measures.translatability.rule_matching import RULES_VERSION, RuleMatches, match_rules
from mtassay.measures.translatability.scoring import SentenceFeatures, load_default_weights


class TranslatabilityJob(Job):
    stage = Stage.SCORES

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        digests = compute_input_digests(db, testset)
        weights = load_default_weights(get_base_language(testset.pair.source)).tolist()
        return hash_inputs(RULES_VERSION, weights, digests.sources, digests.documents, digests.glossary)

    def is_automatic(self, db: Database, testset: TestSet) -> bool:
        return not repository.is_analysis_deferred(db, testset)

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        progress("Analyzing the source", 0)
        has_stored_findings = repository.has_current_findings(db, testset)
        if has_stored_findings:
            findings = repository.load_findings(db, testset)
        else:
            findings = match_rules(load_sources(db, testset), get_base_language(testset.pair.source))
        index_columns = list(_compute_index_columns(db, testset, findings))

        def store_results(transaction: WriteTransaction) -> None:
            if not has_stored_findings:
                repository.store_findings(transaction, testset, findings)
            transaction.clear_tables(testset.id, "source_index")
            for columns in index_columns:
                transaction.insert_columns("source_index", columns, testset_id=testset.id)

        yield ResultBatch(store_results)


def _compute_index_columns(db: Database, testset: TestSet, findings: RuleMatches) -> Iterator[dict[str, Any]]:
    """Yield the index of the segments, and then of the documents. Pages compute their own from the findings."""
    weights = load_default_weights(get_base_language(testset.pair.source))
    document_query = "SELECT document FROM segment WHERE testset_id = $testset ORDER BY segment"
    documents = db.fetch_arrow(document_query, testset=testset.id)["document"].to_pylist()
    document_indices = {name: index for index, name in enumerate(dict.fromkeys(documents))}
    features = SentenceFeatures.from_rule_matches(
        findings.exclude_glossary_words(repository.load_glossary_words(db, testset)),
        np.array([document_indices[name] for name in documents], np.int64),
    )
    for column, units, index_values in (
        ("segment", range(1, testset.segment_count + 1), features.aggregate_by_line(testset.segment_count, weights)),
        ("document", list(document_indices), features.aggregate_by_document(len(document_indices), weights)),
    ):
        non_empty_indices = np.flatnonzero(index_values.sentence_counts)
        yield {
            column: [units[unit_index] for unit_index in non_empty_indices],
            "sentences": index_values.sentence_counts[non_empty_indices],
            "words": index_values.word_counts[non_empty_indices],
            "ti": index_values.ti[non_empty_indices],
        }


TRANSLATABILITY = TranslatabilityJob()
