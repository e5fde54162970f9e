"""Split a source text into runs of content words, excluding names, numerals and function words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from sys import intern
from typing import NamedTuple

from mtassay.measures.alignment.units import tokenize_units
from mtassay.measures.alignment.word_segmentation import merge_units_into_words
from mtassay.measures.text import tagging
from mtassay.measures.text.lexicon import FUNCTION_WORD_ZIPF, UNSPACED_LANGUAGES, get_lexicon

_COMMON_ZIPF = 5.5
_UNINFLECTED_TAGS = frozenset(("NN1", "NN0", "VVB", "VVI", "AJ0"))
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:[-‐‑\u00ad][^\W\d_]+)*")
_NON_LINGUISTIC_SPAN = re.compile(r"(?:https?://|www\.)\S+|[@#]\w+|\{[^{}]{0,80}\}|<[^<>]{0,80}>")
# Words that join two nouns into one term.
_LINKING_WORDS = {"en": "of", "fr": "de d à", "es": "de del", "pt": "de do da", "it": "di del della", "ca": "de d"}
# Quantifying and deictic adjectives, which do not form a term with a noun.
_DETERMINER_LIKE_ADJECTIVES = frozenset(
    "other only own same such next last first second third many much few several various different whole "  # noqa: SIM905
    "following previous folgend ander anderer "
    "erst erster zweit zweiter dritt letzt letzter nächst nächster eigen weit ganz viel".split()
)


class ContentWord(NamedTuple):
    """A content word and its span.

    `pos` is noun, verb, adjective, modifier (`frying` in `the frying pan`), link, or None without a tagger.
    `is_sentence_initial` is also true for the first word of a quotation.
    """

    start: int
    end: int
    form: str
    lemma: str
    pos: str | None
    is_sentence_initial: bool

    @property
    def can_be_keyword(self) -> bool:
        is_long_enough = len(self.form) > (2 if self.form.isascii() else 1)
        return is_long_enough and self.pos not in ("link", "modifier")


def iter_content_runs(lines: Sequence[str], language: str) -> Iterator[tuple[int, list[ContentWord]]]:
    """Yield the line index and the words of each run of adjacent content words in `lines`."""
    lines = [_NON_LINGUISTIC_SPAN.sub(lambda match: "|" * len(match[0]), line) for line in lines]
    words_by_line = (_iter_tagged_words if language in tagging.SUPPORTED_LANGUAGES else _iter_untagged_words)(
        lines, language
    )
    for line_index, line in enumerate(words_by_line):
        for is_run, run in groupby(line, lambda word: word is not None):
            if is_run:
                yield line_index, list(filter(None, run))


def _iter_tagged_words(lines: Sequence[str], language: str) -> Iterator[list[ContentWord | None]]:
    for line in lines:
        words: list[ContentWord | None] = []
        for sentence in tagging.tag_sentences(line, language):
            words += [_to_content_word(sentence, index, language) for index in range(len(sentence))] + [None]
        yield words


def _to_content_word(sentence: Sequence[tagging.TaggedToken], index: int, language: str) -> ContentWord | None:
    token, previous_token = sentence[index], sentence[index - 1] if index else None
    pos, lemma = token.word_class, token.form.lower()
    if language == "en" and lemma == "of":
        pos = "link"
    elif pos not in ("noun", "verb", "adjective") or len(lemma) < 2 or not _PLAIN_WORD.fullmatch(lemma):
        return None
    elif language == "en" and lemma.endswith("ing") and _is_gerund_modifier(sentence, index):
        pos = "modifier"
    elif token.tag not in _UNINFLECTED_TAGS:
        lemma = tagging.lemmatize_token(token.form, token.tag, language)
    if lemma in _DETERMINER_LIKE_ADJECTIVES:
        return None
    return ContentWord(
        token.start,
        token.end,
        intern(token.form),
        intern(lemma),
        pos,
        not previous_token or previous_token.form in '"“„:(',
    )


def _is_gerund_modifier(sentence: Sequence[tagging.TaggedToken], index: int) -> bool:
    """Return whether the -ing form at `index` modifies the next noun, as in `the frying pan` but not `frying fish`."""
    word_classes = [token.word_class for token in sentence[max(index - 1, 0) : index + 2]]
    if index + 1 == len(sentence) or word_classes[-1] != "noun":
        return False
    return sentence[index].word_class != "verb" or word_classes[0] in ("determiner", "adjective")


def _iter_untagged_words(lines: Sequence[str], language: str) -> Iterator[list[ContentWord | None]]:
    (text,) = merge_units_into_words([tokenize_units(lines, language)], language)
    language_lexicon, linking_words = get_lexicon(language), _LINKING_WORDS.get(language, "").split()
    lemmas = [language_lexicon.get_lemma(form) for form in text.forms]
    lemma_frequencies: dict[str, float] = defaultdict(float)  # summed, because each form of a pronoun may be rare
    for form, lemma in zip(text.forms, lemmas, strict=True):
        lemma_frequencies[lemma] += 10 ** language_lexicon.get_zipf(form)
    is_content_word = [
        form[0].isalpha()
        and not any(map(str.isnumeric, form[: 0 if language in UNSPACED_LANGUAGES else None]))
        and not language_lexicon.is_function_word(form, _COMMON_ZIPF)
        and lemma_frequencies[lemma] < 10**FUNCTION_WORD_ZIPF
        for form, lemma in zip(text.forms, lemmas, strict=True)
    ]
    for line_index, line in enumerate(lines):
        unit_slice, is_sentence_initial = slice(text.offsets[line_index], text.offsets[line_index + 1]), True
        words: list[ContentWord | None] = []
        for form, start, end in zip(
            *(column[unit_slice].tolist() for column in (text.ids, text.starts, text.ends)), strict=True
        ):
            pos = "link" if text.forms[form] in linking_words else None
            words.append(
                ContentWord(start, end, line[start:end], lemmas[form], pos, is_sentence_initial)
                if pos or is_content_word[form]
                else None
            )
            is_sentence_initial = not line[start].isalnum() and (is_sentence_initial or line[start] in '.!?:"“„«»')
        yield words
