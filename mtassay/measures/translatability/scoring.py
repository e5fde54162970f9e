"""Compute the translatability index (TI): a sentence starts at 7 and loses a rule's weight for each match,
down to 1.
"""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray, IntArray, safe_divide
from mtassay.measures.translatability.generic_rules import ABOVE_MEAN_THRESHOLD, LENGTH_THRESHOLD, VERY_LONG_THRESHOLD
from mtassay.measures.translatability.german import MEAN_LENGTH_THRESHOLD, TEXT_RULES, TextRule
from mtassay.measures.translatability.rule import Rule
from mtassay.measures.translatability.rule_matching import RuleMatches, get_rules

MAX_TI, MIN_TI = 7.0, 1.0
SUITABLE_THRESHOLD, CONDITIONAL_THRESHOLD = 5.0, 4.0
VERDICTS = ("suitable", "conditionally suitable", "not suitable")
WEIGHTS_FILE = Path(__file__).with_name("weights.csv")


@dataclass(frozen=True)
class TranslatabilityIndex:
    """The TI and its components for groups of sentences: lines or documents. A group without sentences has a TI of
    NaN.

    `penalties` and `match_counts` are indexed by group and by `rules`. A group's penalties sum to 7 minus its TI.
    Only German documents have a `text_ti`; their TI is the mean of `text_ti` and `sentence_ti`.
    """

    rules: Sequence[Rule | TextRule]
    sentence_counts: FloatArray
    word_counts: FloatArray
    match_counts: FloatArray
    penalties: FloatArray
    sentence_ti: FloatArray
    text_ti: FloatArray | None = None

    @property
    def ti(self) -> FloatArray:
        return self.sentence_ti if self.text_ti is None else (self.sentence_ti + self.text_ti) / 2


@dataclass(frozen=True)
class SentenceFeatures:
    """The match counts of each sentence, including the length rules. `documents` has each sentence's document index."""

    language: str
    line_indices: IntArray
    documents: IntArray
    word_counts: IntArray
    match_counts: FloatArray

    @classmethod
    def from_rule_matches(cls, rule_matches: RuleMatches, line_documents: IntArray) -> SentenceFeatures:
        documents, word_counts = line_documents[rule_matches.line_indices], rule_matches.word_counts
        mean_lengths = safe_divide(np.bincount(documents, word_counts), np.bincount(documents))[documents]
        match_counts = rule_matches.match_counts.astype(float)
        rule_names = [rule.name for rule in get_rules(rule_matches.language)]
        match_counts[:, rule_names.index("length")] = np.maximum(word_counts - LENGTH_THRESHOLD, 0)
        match_counts[:, rule_names.index("very_long")] = np.maximum(word_counts - VERY_LONG_THRESHOLD, 0)
        match_counts[:, rule_names.index("above_mean")] = np.maximum(
            word_counts - mean_lengths - ABOVE_MEAN_THRESHOLD, 0
        )
        return cls(rule_matches.language, rule_matches.line_indices, documents, word_counts, match_counts)

    def filter_lines(self, line_mask: BoolArray) -> SentenceFeatures:
        sentence_mask = line_mask[self.line_indices]
        if sentence_mask.all():
            return self
        return SentenceFeatures(
            self.language,
            self.line_indices[sentence_mask],
            self.documents[sentence_mask],
            self.word_counts[sentence_mask],
            self.match_counts[sentence_mask],
        )

    def compute_sentence_ti(self, weights: FloatArray) -> FloatArray:
        return np.maximum(MAX_TI - self.match_counts @ weights, MIN_TI)

    def compute_line_ti(self, line_count: int, weights: FloatArray) -> FloatArray:
        return self._compute_mean_ti(self.line_indices, line_count, weights)

    def _compute_mean_ti(self, groups: IntArray, group_count: int, weights: FloatArray) -> FloatArray:
        return safe_divide(
            np.bincount(groups, self.compute_sentence_ti(weights), group_count),
            np.bincount(groups, minlength=group_count),
        )

    def aggregate_by_line(self, line_count: int, weights: FloatArray) -> TranslatabilityIndex:
        return self._aggregate_by_group(self.line_indices, line_count, weights)

    def aggregate_by_document(self, document_count: int, weights: FloatArray) -> TranslatabilityIndex:
        sentence_level_index = self._aggregate_by_group(self.documents, document_count, weights)
        if self.language != "de":
            return sentence_level_index
        rule_names = [rule.name for rule in sentence_level_index.rules]
        has_match = [
            self.match_counts[:, [rule_names.index(name) for name in rule.rules]].any(axis=1) for rule in TEXT_RULES
        ]
        match_counts = sum_rows_by_group(np.column_stack(has_match), self.documents, document_count)
        match_counts[:, 0] = np.maximum(
            sentence_level_index.word_counts - MEAN_LENGTH_THRESHOLD * sentence_level_index.sentence_counts, 0
        )
        penalties = _clamp_penalties(
            safe_divide(match_counts, sentence_level_index.sentence_counts[:, None])
            * [rule.weight for rule in TEXT_RULES]
        )
        return TranslatabilityIndex(
            (*sentence_level_index.rules, *TEXT_RULES),
            sentence_level_index.sentence_counts,
            sentence_level_index.word_counts,
            np.hstack([sentence_level_index.match_counts, match_counts]),
            np.hstack([sentence_level_index.penalties, penalties]) / 2,
            sentence_level_index.sentence_ti,
            MAX_TI - penalties.sum(axis=1),
        )

    def _aggregate_by_group(self, groups: IntArray, group_count: int, weights: FloatArray) -> TranslatabilityIndex:
        sentence_counts = np.bincount(groups, minlength=group_count).astype(float)
        penalties = safe_divide(
            sum_rows_by_group(_clamp_penalties(self.match_counts * weights), groups, group_count),
            sentence_counts[:, None],
        )
        ti = self._compute_mean_ti(groups, group_count, weights)
        word_counts, match_counts = (
            np.bincount(groups, self.word_counts, group_count).astype(float),
            sum_rows_by_group(self.match_counts, groups, group_count),
        )
        return TranslatabilityIndex(get_rules(self.language), sentence_counts, word_counts, match_counts, penalties, ti)


def sum_rows_by_group(values: FloatArray, groups: IntArray, group_count: int) -> FloatArray:
    """Return the sum of the rows of `values` for each of `groups`."""
    column_count = values.shape[1]
    cell_indices = groups.astype(np.int64)[:, None] * column_count + np.arange(column_count)
    return (
        np.bincount(cell_indices.ravel(), values.ravel(), group_count * column_count)
        .reshape(group_count, column_count)
        .astype(float, copy=False)
    )


def _clamp_penalties(penalties: FloatArray) -> FloatArray:
    """Scale down proportionally each row of `penalties` whose sum exceeds the range of the TI."""
    return penalties * ((MAX_TI - MIN_TI) / np.maximum(penalties.sum(axis=1, keepdims=True), MAX_TI - MIN_TI))


@cache
def load_default_weights(language: str) -> FloatArray:
    """Return the weights from `WEIGHTS_FILE` in the order of the rules of `language`."""
    with WEIGHTS_FILE.open(encoding="utf-8") as file:
        weights = {row["rule"]: float(row["weight"]) for row in csv.DictReader(file)}
    return np.array([weights[rule.name] for rule in get_rules(language)])


def classify_suitability(ti: float) -> str | None:
    """Return the verdict for `ti` rounded to the two displayed decimals, or None for NaN."""
    return (
        None
        if ti != ti
        else VERDICTS[sum(round(ti, 2) < threshold for threshold in (SUITABLE_THRESHOLD, CONDITIONAL_THRESHOLD))]
    )


def compute_qi_ti_ratio(qi: FloatArray, ti: FloatArray) -> FloatArray:
    """Return the smaller of `qi` and `ti` divided by the larger, which Gdaniec calls correlation."""
    return np.minimum(qi, ti) / np.maximum(qi, ti)
