"""Highlighted spans for violations of translatability rules, and the segments that contain them."""

from collections.abc import Iterator

import numpy as np

from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.translatability.generic_rules import VERY_LONG_THRESHOLD
from mtassay.measures.translatability.german import TEXT_RULES
from mtassay.measures.translatability.rule_matching import find_violations, split_sentences
from mtassay.queries.core.context import QueryContext
from mtassay.queries.segments.word_diff import Span
from mtassay.queries.translatability.index_tables import compute_index

# Span types, which are class names in the style sheet.
UNKNOWN_WORD_SPAN, VIOLATION_SPAN, LONG_SENTENCE_SPAN = "major", "substitution", "shift"
LEGEND = {
    VIOLATION_SPAN: "hard for MT",
    UNKNOWN_WORD_SPAN: "unknown word",
    LONG_SENTENCE_SPAN: f"sentence of over {VERY_LONG_THRESHOLD} words",
}
_LENGTH_RULES = {"length", "very_long", "above_mean"}
_UNHIGHLIGHTED_RULES = {"comma", "name"}


def _expand_to_sentence_rules(rule_name: str) -> set[str]:
    """Return the sentence-level rules that the text-level rule `rule_name` aggregates, or `rule_name` itself for any
    other rule.
    """
    return next(
        (set(text_rule.rules or _LENGTH_RULES) for text_rule in TEXT_RULES if text_rule.name == rule_name), {rule_name}
    )


def find_violation_spans(
    line: str, language: str, known_words: frozenset[str], rule_name: str | None = None
) -> list[Span]:
    """Return the spans of `line` that violate any rule, or only `rule_name` if it is given."""
    spans, requested_rules = [], _expand_to_sentence_rules(rule_name) if rule_name else None
    for sentence in split_sentences(line, language):
        word_spans = [
            Span(
                start,
                end,
                UNKNOWN_WORD_SPAN if rule.name.startswith("unknown") else VIOLATION_SPAN,
                f"{rule.label}. {rule.advice}",
            )
            for start, end, rule in find_violations(sentence, known_words)
            if (rule.name in requested_rules if requested_rules else rule.name not in _UNHIGHLIGHTED_RULES)
        ]
        spans += word_spans
        if sentence.word_count > VERY_LONG_THRESHOLD and (requested_rules is None or requested_rules & _LENGTH_RULES):
            advice = f"A sentence of {sentence.word_count} words: split it."
            spans += [
                Span(*gap, LONG_SENTENCE_SPAN, advice)
                for gap in _iter_uncovered_ranges(word_spans, sentence.tokens[0].start, sentence.tokens[-1].end)
            ]
    return spans


def _iter_uncovered_ranges(spans: list[Span], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the ranges from `start` to `end` that `spans` do not cover, so that a sentence highlight does not hide
    word highlights.
    """
    for span_start, span_end in [*sorted((span.start, span.end) for span in spans), (end, end)]:
        if start < span_start:
            yield start, span_start
        start = max(start, span_end)


def find_violating_segments(
    context: QueryContext, weights: FloatArray, rule_name: str | None, keep_source_order: bool
) -> tuple[IntArray, FloatArray]:
    """Return the 0-based segments that violate `rule_name`, highest penalty first unless `keep_source_order`, and the
    TI of all segments.
    """
    segment_index = compute_index(context, "segment", weights)
    rule_mask = [
        rule_name is None or reason.name in _expand_to_sentence_rules(rule_name) for reason in segment_index.rules
    ]
    penalties = segment_index.penalties[:, rule_mask].sum(axis=1)
    segments = np.flatnonzero(penalties > 0 if rule_name else segment_index.sentence_counts > 0)
    return segments if keep_source_order else segments[
        np.argsort(-penalties[segments], kind="stable")
    ], segment_index.ti
