"""Read and write a test set's translatability findings, and read the words that its glossary covers."""

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.repositories.jobs import delete_fingerprint, load_fingerprints, store_fingerprint
from mtassay.db.storage.database import Database, build_list_column, combine_chunks, flatten_list_column, to_numpy
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.measures.translatability.rule_matching import RULES_VERSION, RuleMatches, get_rules
from mtassay.measures.translatability.vocabulary import extract_glossary_words

# Up to this word count, source analysis takes a few seconds, so an import or a page runs it synchronously.
MAX_SYNCHRONOUS_WORDS = 100_000
FINDINGS_JOB = "translatability:findings"
_TESTSET_FILTER = "WHERE testset_id = $testset"


def count_source_words(db: Database, testset: TestSet) -> int:
    return db.fetch_value(
        f"SELECT coalesce(sum(words), 0) FROM segment {_TESTSET_FILTER} AND source <> ''", testset=testset.id
    )


def _compute_findings_fingerprint(db: Database, testset: TestSet) -> str:
    digest_query = f"SELECT md5(string_agg(source, chr(30) ORDER BY segment)) FROM segment {_TESTSET_FILTER}"
    return f"{RULES_VERSION}:{db.fetch_value(digest_query, testset=testset.id)}"


def has_current_findings(db: Database, testset: TestSet) -> bool:
    return load_fingerprints(db, testset).get(FINDINGS_JOB) == _compute_findings_fingerprint(db, testset)


def is_analysis_deferred(db: Database, testset: TestSet) -> bool:
    """Return whether the source is unanalyzed and so long that it is analyzed only on request."""
    return count_source_words(db, testset) > MAX_SYNCHRONOUS_WORDS and not has_current_findings(db, testset)


def delete_findings(db: WriteTransaction, testset: TestSet) -> None:
    db.clear_tables(testset.id, "source_sentence", "listed_word", "source_index")
    delete_fingerprint(db, testset, FINDINGS_JOB)


def load_glossary_words(db: Database, testset: TestSet) -> frozenset[str]:
    term_query = f"SELECT DISTINCT source_term FROM glossary_entry {_TESTSET_FILTER}"
    return extract_glossary_words(db.fetch_column(term_query, testset=testset.id))


def load_findings(db: Database, testset: TestSet) -> RuleMatches:
    language = get_base_language(testset.pair.source)
    sentences = db.fetch_arrow(f"FROM source_sentence {_TESTSET_FILTER} ORDER BY sentence", testset=testset.id)
    listed_words = db.fetch_arrow(f"FROM listed_word {_TESTSET_FILTER} ORDER BY position", testset=testset.id)
    forms = combine_chunks(listed_words["form"]).dictionary_encode()
    return RuleMatches(
        language,
        to_numpy(sentences["segment"]) - 1,
        to_numpy(sentences["words"]),
        flatten_list_column(sentences["hits"])[0].reshape(-1, len(get_rules(language))),
        to_numpy(listed_words["sentence"]),
        to_numpy(listed_words["rule"]),
        to_numpy(forms.indices),
        forms.dictionary.to_pylist(),
    )


def store_findings(db: WriteTransaction, testset: TestSet, findings: RuleMatches) -> None:
    delete_findings(db, testset)
    store_fingerprint(db, testset, FINDINGS_JOB, _compute_findings_fingerprint(db, testset))
    sentence_count, rule_count = findings.match_counts.shape
    sentences = {
        "sentence": np.arange(sentence_count),
        "segment": findings.line_indices + 1,
        "words": np.ascontiguousarray(findings.word_counts),
        "hits": build_list_column(findings.match_counts.ravel(), np.arange(sentence_count + 1) * rule_count),
    }
    listed_words = {
        "position": np.arange(len(findings.vocabulary_forms)),
        "sentence": np.ascontiguousarray(findings.vocabulary_sentences),
        "rule": np.ascontiguousarray(findings.vocabulary_rules),
        "form": [findings.forms[form] for form in findings.vocabulary_forms.tolist()],
    }
    db.insert_columns("source_sentence", sentences, testset_id=testset.id)
    db.insert_columns("listed_word", listed_words, testset_id=testset.id)
