"""The translatability index of standalone texts: pasted, uploaded, or given on the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mtassay.measures.arrays import FloatArray
from mtassay.measures.translatability.rule_matching import RuleMatches, match_rules
from mtassay.measures.translatability.scoring import SentenceFeatures, TranslatabilityIndex, load_default_weights
from mtassay.queries.core.table import DOCUMENT, SEGMENT, Column, Table
from mtassay.queries.translatability import table_columns as columns
from mtassay.queries.translatability.table_columns import ADVICE, REASON, TI, VERDICT


@dataclass(frozen=True)
class ScoredDocuments:
    """Documents (sequences of lines) with their rule findings and their line-level and document-level translatability
    indices.
    """

    documents: Mapping[str, Sequence[str]]
    findings: RuleMatches
    line_index: TranslatabilityIndex
    document_index: TranslatabilityIndex

    def build_table(self, granularity: str = "document") -> Table:
        if granularity in ("reason", "word"):
            return (
                columns.build_reason_table(self.document_index)
                if granularity == "reason"
                else columns.build_unknown_word_table(self.findings)
            )
        notes = columns.build_language_notes(self.findings.language)
        if granularity == "document":
            ti = self.document_index.ti
            cells = {DOCUMENT: list(self.documents), TI: ti, VERDICT: columns.classify_ti_values(ti)}
            return columns.sort_by_ti(
                Table.from_columns("Translatability", cells | columns.build_detail_cells(self.document_index), notes)
            )
        line_numbers = [number for lines in self.documents.values() for number in range(1, len(lines) + 1)]
        document_names = [name for name, lines in self.documents.items() for _ in lines]
        cells = {DOCUMENT: document_names, SEGMENT: line_numbers, TI: self.line_index.ti}
        notes.append("The index speaks for documents. It does not reliably single out problem sentences.")
        return Table.from_columns("Translatability", cells | columns.build_detail_cells(self.line_index), notes)


_analyze_lines_cached = lru_cache(maxsize=8)(match_rules)


def score_texts(
    documents: Mapping[str, Sequence[str]],
    language: str,
    known_words: frozenset[str] = frozenset(),
    weights: FloatArray | None = None,
) -> ScoredDocuments:
    lines = tuple(line for text in documents.values() for line in text)
    findings = _analyze_lines_cached(lines, language).exclude_glossary_words(known_words)
    document_indices = np.repeat(np.arange(len(documents)), [len(text) for text in documents.values()])
    rule_counts, weights = (
        SentenceFeatures.from_rule_matches(findings, document_indices),
        load_default_weights(language) if weights is None else weights,
    )
    return ScoredDocuments(
        documents,
        findings,
        rule_counts.aggregate_by_line(len(lines), weights),
        rule_counts.aggregate_by_document(len(documents), weights),
    )


def build_penalty_change_table(before: ScoredDocuments, after: ScoredDocuments) -> Table:
    """Return each rule's penalty in `before` and in `after`, sorted by descending penalty in `after`."""
    old_penalties, new_penalties = (
        columns.compute_mean_penalties(before.document_index),
        columns.compute_mean_penalties(after.document_index),
    )
    reasons = after.document_index.rules
    order = [
        rule_index
        for rule_index in np.lexsort((-old_penalties, -new_penalties))
        if old_penalties[rule_index] + new_penalties[rule_index] > 0
    ]
    help_text = "The points that this takes off the TI."
    cells = {
        REASON: [reasons[rule_index].label for rule_index in order],
        Column("before", "Cost before", help_text, 2): old_penalties[order],
        Column("after", "Cost after", help_text, 2): new_penalties[order],
        ADVICE: [reasons[rule_index].advice for rule_index in order],
    }
    return Table.from_columns("Reasons before and after", cells)
