"""Part-of-speech tagging and lemmatization for English and German with HanTa's models.

HanTa's own decoder evaluates every tag for every word, and analyzes an out-of-vocabulary word at each occurrence.
This module searches HanTa's lexicon and tag trigrams over each word's few candidate tags only, and estimates the tags
of an out-of-vocabulary word once, from its suffix.
"""

import math
import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import Any, NamedTuple

from mtassay.measures.text.sentences import find_sentence_spans

_MODEL_FILES = {"en": "morphmodel_en.pgz", "de": "morphmodel_ger.pgz"}
SUPPORTED_LANGUAGES = frozenset(_MODEL_FILES)

# The tag prefixes of each coarse word class: the BNC's C5 for English, STTS for German.
_TAG_PREFIXES_BY_WORD_CLASS = {
    "name": ("NP0", "NE"),
    "noun": ("NN", "TRUNC"),
    "adjective": ("AJ", "ADJ"),
    "numeral": ("CRD", "ORD", "CARD"),
    "verb": ("VV",),
    "auxiliary": ("V",),
    "particle": ("AVP", "TO0", "XX0", "POS", "PTK"),
    "adverb": ("AV", "ADV", "PROAV", "PWAV"),
    "preposition": ("PRP", "IN", "AP"),
    "determiner": ("AT0", "DT", "DPS", "ART", "PDAT", "PIAT", "PPOSAT", "PWAT", "PRELAT"),
    "conjunction": ("CJ", "KO"),
    "punctuation": ("PU", "$"),
    "pronoun": ("P", "EX0"),
}
_LETTERS = r"[\w\u00ad\u0300-\u036f]"
_TOKEN = re.compile(
    r"(?:https?://|www\.)\S*[\w/]|[\w.+-]{1,64}@\w[\w.-]*\w|[@#]\w+"
    r"|(?:[^\W\d]\.){2,}|\d+(?:[.,:/]\d+)+\w*"
    r"|\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b"
    rf"|{_LETTERS}+(?:(?:[-‐‑&]|['’](?!(?:s|re|ve|ll|d|m)\b)){_LETTERS}+)*"
    r"|\.{2,}|--+|\S",
    re.IGNORECASE,
)
_TRAINING_NORMALIZATION = str.maketrans("’‘“”„‚«»–—‐‑…", '\'\'"""\'""----.', "\u00ad")
_OBJECT_START_WORDS = frozenset({"the", "a", "an", "your", "it", "them"})
_MAX_SUFFIX_LENGTH = 6
_BEAM_WIDTH = 7.0  # paths this far below the best, in nats, are pruned
_START_STATE, _END_TAG = (0, 1), 2

_TagCandidates = tuple[tuple[int, float], ...]


class TaggedToken(NamedTuple):
    start: int
    end: int
    form: str
    tag: str  # HanTa's tag: C5 for English, STTS for German
    word_class: str  # a key of _TAG_PREFIXES_BY_WORD_CLASS, or "other"


def tag_sentences(line: str, language: str) -> list[list[TaggedToken]]:
    """Return the tagged tokens of each sentence in `line`. `didn't` is `did` and `n't`; `e-mail` is one token."""
    tagger = _get_tagger(language)
    sentences = []
    for start, end in find_sentence_spans(line, language):
        matches = list(_TOKEN.finditer(line, start, end))
        tags = tagger.decode_tags([match[0] for match in matches])
        sentences.append(
            [
                TaggedToken(*match.span(), match[0], *tagger.tag_labels[tag])
                for match, tag in zip(matches, tags, strict=True)
            ]
        )
    return sentences


@lru_cache(maxsize=200_000)
def lemmatize_token(form: str, tag: str, language: str) -> str:
    """Return the lowercase lemma of `form` with `tag`. An uncached word takes about a millisecond."""
    normalized_form = form.translate(_TRAINING_NORMALIZATION).lower()
    if not 0 < len(normalized_form) <= 40:
        return normalized_form
    return _get_tagger(language).hanta.analyze(normalized_form, pos=tag)[0].lower()


@lru_cache(maxsize=200_000)
def get_word_classes(form: str, language: str) -> frozenset[str]:
    """Return the word classes that account for at least 10% of the uses of `form`; empty if it is not in
    the lexicon.
    """
    tagger = _get_tagger(language)
    probabilities: dict[str, float] = defaultdict(float)
    for tag, log_probability in tagger.hanta.cache.get(form.lower(), ()):
        probabilities[tagger.tag_labels[tag][1]] += math.exp(log_probability)
    return frozenset(
        word_class
        for word_class, probability in probabilities.items()
        if probability >= sum(probabilities.values()) / 10
    )


def _classify_tag(tag: str, language: str) -> str:
    if tag == "PRF" and language == "en":  # `of`; in German, a reflexive pronoun
        return "preposition"
    return next(
        (word_class for word_class, prefixes in _TAG_PREFIXES_BY_WORD_CLASS.items() if tag.startswith(prefixes)),
        "other",
    )


class _Tagger:
    def __init__(self, language: str) -> None:
        from HanTa.HanoverTagger import HanoverTagger

        self.hanta: Any = HanoverTagger(_MODEL_FILES[language])
        tag_names = {tag: self.hanta.int2tag[tag] for tag in self.hanta.LP_wtag}
        self.tag_labels = {tag: (name, _classify_tag(name, language)) for tag, name in tag_names.items()}
        number, symbol, name = ("CRD", "UNC", "NP0") if language == "en" else ("CARD", "XY", "NE")
        self._number_tag, self._symbol_tag, self._name_tag = (self.hanta.tag2int[tag] for tag in (number, symbol, name))
        self._proper_names = self.hanta.LP_m_t[self.hanta.tag2int["NP" if language == "en" else "NE"]]
        self._tag_counts_by_suffix = self._count_tags_by_suffix()
        self.get_candidates = lru_cache(maxsize=200_000)(self._compute_candidates)

    def _count_tags_by_suffix(self) -> dict[str, dict[int, float]]:
        """Return the weighted count of open-class lexicon words with each tag, by suffix."""
        open_classes = ("noun", "name", "verb", "adjective", "adverb")
        counts_by_suffix: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for word, tags in self.hanta.cache.items():
            for tag, log_probability in tags:
                if log_probability > tags[0][1] - 3 and self.tag_labels[tag][1] in open_classes:
                    weight = math.exp(log_probability - tags[0][1])
                    for length in range(min(len(word), _MAX_SUFFIX_LENGTH) + 1):
                        counts_by_suffix[word[len(word) - length :]][tag] += weight
        return dict(counts_by_suffix)

    def _estimate_tags(self, word: str) -> list[tuple[int, float]]:
        """Estimate the tag log probabilities of `word` from its suffixes, each smoothed by the next shorter (Brants
        2000).
        """
        if not any(map(str.isalpha, word)) or word[0] in "@#" or "/" in word or "@" in word:
            return [(self._number_tag if word[0].isdigit() else self._symbol_tag, 0.0)]
        probabilities: dict[int, float] = {}
        for length in range(min(len(word), _MAX_SUFFIX_LENGTH) + 1):
            counts = self._tag_counts_by_suffix.get(word[len(word) - length :])
            if counts is None:
                break
            total = sum(counts.values()) + 2
            probabilities = {
                tag: (counts.get(tag, 0) + 2 * probabilities.get(tag, 0)) / total for tag in probabilities or counts
            }
        if word in self._proper_names:
            probabilities[self._name_tag] += 2
        return [(tag, math.log(probability)) for tag, probability in probabilities.items()]

    def _compute_candidates(self, form: str, is_sentence_initial: bool) -> _TagCandidates:
        word = form.translate(_TRAINING_NORMALIZATION).lower() or "-"
        word = {"'": '"', "...": ".", "--": "-"}.get(word, word)
        tags = self.hanta.cache.get(word) or self._estimate_tags(word)
        if not is_sentence_initial:
            tags = [(tag, score + self.hanta.LP_case_t[tag][form[0].isupper()]) for tag, score in tags]
        min_score = max(score for _, score in tags) - _BEAM_WIDTH
        return tuple((tag, score - self.hanta.LP_wtag[tag]) for tag, score in tags if score > min_score)

    def _prefer_imperative(self, candidates: _TagCandidates) -> _TagCandidates:
        """Restrict `candidates` to base-form verbs, if it has any and no preposition.

        The English model was trained on few imperatives, and would not tag `Close` in `Close the door` as a verb.
        """
        labels = [self.tag_labels[tag] for tag, _ in candidates]
        verb_candidates = tuple(
            candidate for candidate, (tag, _) in zip(candidates, labels, strict=True) if tag in ("VVB", "VVI")
        )
        return (
            candidates
            if not verb_candidates or any(word_class == "preposition" for _, word_class in labels)
            else verb_candidates
        )

    def decode_tags(self, forms: list[str]) -> list[int]:
        """Return the most probable tags of `forms` (Viterbi). A path is a tuple of score, last tag and preceding
        path.
        """
        transition_scores = self.hanta.LP_trans_word
        paths: dict[tuple[int, int], Any] = {_START_STATE: (0.0, None, None)}
        min_score, is_sentence_initial = -math.inf, True
        for index, form in enumerate(forms):
            candidates = self.get_candidates(form, is_sentence_initial)
            if is_sentence_initial and "".join(forms[index + 1 : index + 2]) in _OBJECT_START_WORDS:
                candidates = self._prefer_imperative(candidates)
            is_sentence_initial = is_sentence_initial and not form[0].isalnum()
            extended_paths: dict[tuple[int, int], Any] = {}
            best_score = -math.inf
            for state, path in paths.items():
                if path[0] < min_score:
                    continue
                transitions = transition_scores[state]
                for tag, emission in candidates:
                    score = path[0] + transitions[tag] + emission
                    existing_path = extended_paths.get((state[1], tag))
                    if existing_path is None or score > existing_path[0]:
                        extended_paths[state[1], tag] = (score, tag, path)
                        if score > best_score:
                            best_score = score
            paths, min_score = extended_paths, best_score - _BEAM_WIDTH
        path = paths[max(paths, key=lambda state: paths[state][0] + transition_scores[state][_END_TAG])]
        tags = []
        while path[2] is not None:
            tags.append(path[1])
            path = path[2]
        return tags[::-1]


@cache
def _get_tagger(language: str) -> _Tagger:
    return _Tagger(language)
