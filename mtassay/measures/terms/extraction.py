"""Extract term candidates, both words and phrases, from a source text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mtassay.measures.terms.content_words import ContentWord, iter_content_runs
from mtassay.measures.terms.keyness import DEFAULT_MIN_OCCURRENCES, EXPRESSION, KEYWORD, MIN_CANDIDATE_OCCURRENCES
from mtassay.measures.text import tagging
from mtassay.measures.text.lexicon import CAPITALIZED_NOUN_LANGUAGES, UNSPACED_LANGUAGES, Lexicon, get_lexicon

_MAX_PHRASE_LENGTH = 4
_NESTING_THRESHOLD = 0.8  # a phrase is dropped if one longer phrase accounts for this fraction of its occurrences

LineSpan = tuple[int, int, int]  # line index, start and end
_PhraseOccurrence = tuple[int, Sequence[ContentWord]]


@dataclass(frozen=True)
class TermCandidate:
    """A term candidate.

    `term` is a form that occurs in the text and is unique among the candidates. `general` is its general-language
    frequency per million words.
    """

    term: str
    kind: str
    pos: str | None
    general: float
    spans: list[LineSpan]


def extract_candidates(lines: Sequence[str], language: str) -> list[TermCandidate]:
    occurrences_by_key: dict[tuple[str | None, tuple[str, ...]], list[_PhraseOccurrence]] = defaultdict(list)
    for line, run in iter_content_runs(lines, language):
        for word in run:
            if word.can_be_keyword:
                occurrences_by_key[word.pos, (word.lemma,)].append((line, (word,)))
        for phrase in _iter_phrases(run, language):
            occurrences_by_key[None, tuple(word.lemma for word in phrase)].append((line, phrase))
    repeated_occurrences = {
        key: occurrences
        for key, occurrences in occurrences_by_key.items()
        if len(occurrences) >= MIN_CANDIDATE_OCCURRENCES
    }
    total_counts: Counter[tuple[str, ...]] = Counter()
    for (_, lemma_key), occurrences in repeated_occurrences.items():
        total_counts[lemma_key] += len(occurrences)
    nested_phrases = _find_nested_phrases(total_counts, language in tagging.SUPPORTED_LANGUAGES)
    candidates_by_term: dict[str, TermCandidate] = {}
    general_frequencies = _estimate_general_frequencies(occurrences_by_key, get_lexicon(language))
    frequent_pos_counts = Counter(
        lemma_key
        for (_, lemma_key), occurrences in repeated_occurrences.items()
        if len(occurrences) >= DEFAULT_MIN_OCCURRENCES
    )
    for (pos, lemma_key), occurrences in sorted(
        repeated_occurrences.items(), key=lambda item: (-len(item[1]), str(item[0]))
    ):
        if lemma_key in nested_phrases or _is_proper_name(occurrences, language):
            continue
        term = _select_display_form(occurrences, lines, language)
        if pos and (term in candidates_by_term or frequent_pos_counts[lemma_key] > 1):
            term += f" ({pos})"
        spans = [(line, phrase[0].start, phrase[-1].end) for line, phrase in occurrences]
        kind = KEYWORD if len(lemma_key) == 1 else EXPRESSION
        frequency = _estimate_phrase_frequency([general_frequencies.get(word, 1e4) for word in lemma_key])
        candidates_by_term.setdefault(term, TermCandidate(term, kind, pos, frequency, spans))
    return sorted(candidates_by_term.values(), key=lambda candidate: candidate.term)


def _iter_phrases(run: Sequence[ContentWord], language: str) -> Iterator[Sequence[ContentWord]]:
    """Yield the noun phrases of `run` (nouns with preceding adjectives and nouns) or, without a tagger, any two or
    three words.
    """
    for start, first_word in enumerate(run):
        for end in range(start + 2, min(start + _MAX_PHRASE_LENGTH, len(run)) + 1):
            phrase = run[start:end]
            pos_pattern = "".join((word.pos or "word")[0] for word in phrase)
            if pos_pattern in ("ww", "www", "wlw", "nln", "anln") or (
                pos_pattern.lstrip("am").strip("n") == ""
                and pos_pattern[-1] == "n"
                and (language != "de" or pos_pattern.count("n") == 1)
                and first_word.pos != "link"
            ):
                yield phrase


def _find_nested_phrases(counts: dict[tuple[str, ...], int], is_tagged: bool) -> set[tuple[str, ...]]:
    """Return the subphrases, and phrase-initial modifiers if `is_tagged`, that rarely occur outside one longer
    phrase.
    """
    return {
        part
        for words, count in counts.items()
        for start in range(len(words))
        for end in range(start + (1 if is_tagged and not start else 2), len(words) + 1)
        if (part := words[start:end]) != words and count >= _NESTING_THRESHOLD * counts.get(part, math.inf)
    }


def _is_proper_name(occurrences: Sequence[_PhraseOccurrence], language: str) -> bool:
    """Return whether `occurrences` are of a proper name, whose last word is capitalized in every position.

    `Setup menu` is not a name, because `menu` is lowercase.
    """
    if language in CAPITALIZED_NOUN_LANGUAGES:  # use instead: not in the dictionary, and as frequent in English
        form, language_lexicon = occurrences[0][1][-1].form.lower(), get_lexicon(language)
        is_foreign = not language_lexicon.is_in_dictionary(form) and 0 < language_lexicon.get_zipf(form) <= get_lexicon(
            "en"
        ).get_zipf(form)
        return is_foreign or all(phrase[-1].form.isupper() for _, phrase in occurrences)
    lowercase_count = sum(not phrase[-1].form[0].isupper() for _, phrase in occurrences)
    mid_sentence_capital_count = sum(
        phrase[-1].form[0].isupper() and not phrase[-1].is_sentence_initial for _, phrase in occurrences
    )
    return lowercase_count <= mid_sentence_capital_count / 4 and (
        mid_sentence_capital_count > 0 or not get_lexicon(language).is_in_dictionary(occurrences[0][1][-1].lemma)
    )


def _select_display_form(occurrences: Sequence[_PhraseOccurrence], lines: Sequence[str], language: str) -> str:
    """Return the dictionary form if it is among `occurrences`, or else the most frequent form."""
    form_counts: Counter[tuple[bool, bool, str]] = Counter()
    for line, phrase in occurrences:
        form = " ".join(lines[line][phrase[0].start : phrase[-1].end].split())
        keeps_capital = phrase[0].pos == "noun" and language in CAPITALIZED_NOUN_LANGUAGES
        if phrase[0].is_sentence_initial and not keeps_capital and form[1:2].islower():
            form = form[0].lower() + form[1:]
        is_oblique = any(word.form.endswith(("em", "en")) for word in phrase[:-1])
        is_plain = not is_oblique if language in CAPITALIZED_NOUN_LANGUAGES else form.islower()
        form_counts[phrase[-1].form.lower() == phrase[-1].lemma, is_plain, form] += 1
    return max(form_counts, key=lambda key: (key[:2], form_counts[key], key[2]))[2]


def _estimate_general_frequencies(
    occurrences_by_key: dict[tuple[str | None, tuple[str, ...]], list[_PhraseOccurrence]], lexicon: Lexicon
) -> dict[str, float]:
    """Return the general-language frequency per million words of each lemma, summed over the lemma and its forms.

    Without a frequency list, it is estimated from word length, because short words are more frequent in every
    language.
    """
    forms_by_lemma: dict[str, set[str]] = defaultdict(set)
    for occurrences in occurrences_by_key.values():
        for word in (word for _, phrase in occurrences for word in phrase):
            forms_by_lemma[word.lemma] |= {word.lemma, word.form.lower()}
    if not lexicon.has_frequencies:
        length_factor = 2 if lexicon.language in UNSPACED_LANGUAGES else 1
        return {lemma: 1e4 / (length_factor * len(lemma)) ** 3 for lemma in forms_by_lemma}
    return {
        lemma: sum(10 ** (lexicon.get_zipf(f) - 3) for f in sorted(lemma_forms))
        for lemma, lemma_forms in forms_by_lemma.items()
    }


def _estimate_phrase_frequency(frequencies: Sequence[float]) -> float:
    """Estimate the frequency of a phrase from the `frequencies` of its words, because the lists contain no phrases.

    Words co-occur far more often than independence predicts, so each word other than the rarest scales the estimate
    by only the square root of its probability.
    """
    min_frequency, *other_frequencies = sorted(frequencies)
    return min_frequency * math.prod(math.sqrt(frequency / 1e6) for frequency in other_frequencies)
