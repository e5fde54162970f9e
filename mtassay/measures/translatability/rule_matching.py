"""Apply a language's rules to lines of text. This is the expensive step, and it is independent of the weights."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mtassay.measures.arrays import IntArray
from mtassay.measures.text.sentences import find_sentence_spans
from mtassay.measures.text.tagging import TaggedToken, tag_sentences
from mtassay.measures.translatability import english, generic_rules, german
from mtassay.measures.translatability.rule import Rule, Sentence
from mtassay.measures.translatability.vocabulary import (
    RARE_WORD_RULE,
    UNKNOWN_COMPOUND_RULE,
    UNKNOWN_WORD_RULE,
    is_glossary_word,
)

# Stored rule matches are recomputed when this changes, so increment it whenever a rule's matches change.
RULES_VERSION = 1
GRAMMAR_RULES_BY_LANGUAGE = {"en": english.RULES, "de": german.RULES}
VOCABULARY_RULES = (UNKNOWN_WORD_RULE, UNKNOWN_COMPOUND_RULE, RARE_WORD_RULE)

_HAN_AND_KANA, _THAI_TO_KHMER = "\u3040-\u30ff\u3400-\u9fff", "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_PUNCTUATION = r"!-/:-@\[-`{-¿\u2010-\u27bf\u3000-\u303f！-／：-？،؛؟।\U0001f000-\U0001faff"
_WORD = rf"[^\s{_PUNCTUATION}{_HAN_AND_KANA}{_THAI_TO_KHMER}]+"
# Scripts without spaces are split into runs of about their typical word length.
_GENERIC_TOKEN = re.compile(
    rf"https?://\S*[\w/]|\d+(?:[.,:/]\d+)+|[{_HAN_AND_KANA}]{{1,2}}|[{_THAI_TO_KHMER}]{{1,5}}"
    rf"|{_WORD}(?:['’-]{_WORD})*|\.{{2,}}|\S"
)


@dataclass(frozen=True)
class RuleMatches:
    """The rule matches of a text.

    `line_indices` (0-based), `word_counts` and `match_counts` (by rule) have one row for each sentence. The
    `vocabulary_` arrays have one element for each match of the `VOCABULARY_RULES`: its sentence index, its rule
    index, and its word's index in `forms`.
    """

    language: str
    line_indices: IntArray
    word_counts: IntArray
    match_counts: IntArray
    vocabulary_sentences: IntArray
    vocabulary_rules: IntArray
    vocabulary_forms: IntArray
    forms: list[str]

    def exclude_glossary_words(self, glossary_words: frozenset[str]) -> RuleMatches:
        """Return a copy without the vocabulary matches on `glossary_words`."""
        if not glossary_words:
            return self
        is_excluded = np.array([is_glossary_word(form, glossary_words) for form in self.forms], bool)[
            self.vocabulary_forms
        ]
        match_counts = self.match_counts.copy()
        np.subtract.at(match_counts, (self.vocabulary_sentences[is_excluded], self.vocabulary_rules[is_excluded]), 1)
        return replace(
            self,
            match_counts=match_counts,
            vocabulary_sentences=self.vocabulary_sentences[~is_excluded],
            vocabulary_rules=self.vocabulary_rules[~is_excluded],
            vocabulary_forms=self.vocabulary_forms[~is_excluded],
        )


class RuleViolation(NamedTuple):
    """A match of `rule` at the character span `start:end` of a line."""

    start: int
    end: int
    rule: Rule


def get_rules(language: str) -> tuple[Rule, ...]:
    return generic_rules.RULES + GRAMMAR_RULES_BY_LANGUAGE.get(language, ())


def split_sentences(line: str, language: str) -> list[Sentence]:
    """Return the sentences of `line` that contain at least one word."""
    if language in GRAMMAR_RULES_BY_LANGUAGE:
        token_lists = tag_sentences(line, language)
    else:
        token_lists = [
            [TaggedToken(*match.span(), match[0], "", "") for match in _GENERIC_TOKEN.finditer(line, start, end)]
            for start, end in find_sentence_spans(line, language)
        ]
    return [sentence for tokens in token_lists if (sentence := Sentence(tokens, language)).word_count]


def match_rules(lines: Sequence[str], language: str) -> RuleMatches:
    rules = get_rules(language)
    vocabulary_rule_indices = [rule_index for rule_index, rule in enumerate(rules) if rule.name in VOCABULARY_RULES]
    sentence_rows: list[tuple[int, int]] = []
    match_counts: list[int] = []
    vocabulary_matches: list[tuple[int, int, int]] = []
    form_ids: dict[str, int] = {}
    for line_index, line in enumerate(lines):
        for sentence in split_sentences(line, language):
            spans_by_rule = [rule.find_matches(sentence) if rule.find_matches else [] for rule in rules]
            for rule_index in vocabulary_rule_indices:
                words = (sentence.forms[start] for start, _ in spans_by_rule[rule_index])
                vocabulary_matches += [
                    (len(sentence_rows), rule_index, form_ids.setdefault(word, len(form_ids))) for word in words
                ]
            sentence_rows.append((line_index, sentence.word_count))
            match_counts += map(len, spans_by_rule)
    line_indices, word_counts = np.array(sentence_rows, np.int32).reshape(-1, 2).T
    sentence_indices, rule_indices, form_indices = np.array(vocabulary_matches, np.int32).reshape(-1, 3).T
    count_matrix = np.array(match_counts, np.int32).reshape(-1, len(rules))
    return RuleMatches(
        language, line_indices, word_counts, count_matrix, sentence_indices, rule_indices, form_indices, list(form_ids)
    )


def find_violations(sentence: Sentence, glossary_words: frozenset[str] = frozenset()) -> Iterator[RuleViolation]:
    """Yield the rule violations in `sentence`, except on `glossary_words`. The length rules have no spans and yield
    none.
    """
    for rule in get_rules(sentence.language):
        if not rule.find_matches:
            continue
        for start, end in rule.find_matches(sentence):
            if not (rule.name in VOCABULARY_RULES and is_glossary_word(sentence.forms[start], glossary_words)):
                yield RuleViolation(sentence.tokens[start].start, sentence.tokens[end - 1].end, rule)
