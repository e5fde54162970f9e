"""Columns and tables of the translatability index, shared by test sets and standalone texts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray, safe_divide
from mtassay.measures.translatability.rule_matching import GRAMMAR_RULES_BY_LANGUAGE, RuleMatches, get_rules
from mtassay.measures.translatability.scoring import TranslatabilityIndex, classify_suitability
from mtassay.measures.translatability.vocabulary import RARE_WORD_RULE, has_word_list
from mtassay.queries.core.table import Column, Table

TI = Column(
    "ti", "TI", "The translatability index, from 1 to 7. Lower means more features that are hard to translate.", 2, 1
)
QI = Column("qi", "QI", "The quality index of the translation, from 1 (useless) to 7 (needs no change).", 2, 1)
VERDICT = Column(
    "verdict",
    "1994 band",
    "Gdaniec's label for a rule-based system, and no forecast. Her cut-off is 5; we add one at 4.",
)
VALIDITY_NOTE = "For today's systems, the TI predicts quality little better than sentence length does."
SENTENCES = Column("sentences", "Sentences")
SENTENCE_LENGTH = Column("words_per_sentence", "Words per sentence", "The mean length of a sentence.", 1)
MAIN_REASONS = Column("reasons", "Main reasons", "The two properties that cost most.")
REASON = Column("reason", "Reason")
COST = Column("cost", "Cost", "The points that this takes off the TI.", 2)
HITS = Column("hits", "Found", "How often. For the rules of length, how many words are over the limit.")
ADVICE = Column("advice", "What to change")
_COMPONENT_COLUMNS = (
    Column("sentence_ti", "Sentence TI", "The mean TI of the sentences.", 2),
    Column("text_ti", "Text TI", "The score of a German document as a whole. The TI is midway.", 2),
)


def build_language_notes(language: str) -> list[str]:
    if language in GRAMMAR_RULES_BY_LANGUAGE:
        return []
    word_list_note = "" if has_word_list(language) else " It has no word list, so no word counts as unknown."
    return [
        f"The source language ({language}) gets only the language-neutral properties, such as length and "
        f"punctuation. Grammar is examined only in English and German, so this TI runs higher.{word_list_note}"
    ]


def classify_ti_values(ti: FloatArray) -> list[str | None]:
    return list(map(classify_suitability, ti.tolist()))


def build_detail_cells(index: TranslatabilityIndex) -> dict[Column, Sequence[object] | FloatArray]:
    """Return the cells of the columns that follow the TI of a document or segment."""
    labels = [reason.label.lower() for reason in index.rules]
    costs = np.nan_to_num(index.penalties)
    top_reason_indices = np.argsort(-costs, axis=1, kind="stable")[:, :2]
    top_reason_indices[np.take_along_axis(costs, top_reason_indices, axis=1) <= 0] = len(labels)
    names = [*labels, ""]
    label_pairs = np.array([["; ".join(filter(None, (a, b))) or None for b in names] for a in names], object)
    reasons = label_pairs[top_reason_indices[:, 0], top_reason_indices[:, 1]].tolist()
    component_cells = (
        {} if index.text_ti is None else dict(zip(_COMPONENT_COLUMNS, (index.sentence_ti, index.text_ti), strict=True))
    )
    return {
        SENTENCES: index.sentence_counts.astype(int).tolist(),
        SENTENCE_LENGTH: safe_divide(index.word_counts, index.sentence_counts),
        MAIN_REASONS: reasons,
        **component_cells,
    }


def compute_mean_penalties(index: TranslatabilityIndex) -> FloatArray:
    """Return each rule's mean penalty over all groups of `index`, weighted by sentence count."""
    return index.sentence_counts @ np.nan_to_num(index.penalties) / max(int(index.sentence_counts.sum()), 1)


def build_reason_table(index: TranslatabilityIndex) -> Table:
    penalties, hits = compute_mean_penalties(index), index.match_counts.sum(axis=0)
    rows = [
        (reason.label, penalties[rule_index], round(hits[rule_index]), reason.advice, reason.name)
        for rule_index in np.argsort(-penalties, kind="stable")
        if penalties[rule_index] > 0 and (reason := index.rules[rule_index])
    ]
    return Table.from_rows("Reasons", (REASON, COST, HITS, ADVICE, "rule"), rows)


def build_unknown_word_table(findings: RuleMatches, line_mask: BoolArray | None = None) -> Table:
    """Return the unknown words and compounds, most frequent first."""
    rules = get_rules(findings.language)
    mask = findings.vocabulary_rules != [rule.name for rule in rules].index(RARE_WORD_RULE)
    if line_mask is not None:
        mask &= line_mask[findings.line_indices[findings.vocabulary_sentences]]
    counts = Counter(
        zip(findings.vocabulary_forms[mask].tolist(), findings.vocabulary_rules[mask].tolist(), strict=True)
    )
    word_types = [rule.name.removeprefix("unknown_") for rule in rules]
    rows = [(findings.forms[form], word_types[rule], count) for (form, rule), count in counts.items()]
    columns = (Column("word", "Word"), Column("kind", "Kind"), Column("occurrences", "Occurrences"))
    return Table.from_rows("Unknown words", columns, sorted(rows, key=lambda row: (-row[2], row[0])))


def sort_by_ti(table: Table) -> Table:
    """Sort `table` by descending TI. The sort is stable."""
    return table.select_rows(sorted(range(len(table)), key=lambda row_index: -(table["ti"][row_index] or 0)))
