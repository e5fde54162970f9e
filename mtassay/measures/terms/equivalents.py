"""Find the equivalent of each occurrence of a term in each translation.

An equivalent is first extracted from the word alignment. A single spurious link would then count as an additional
translation variant, so a rare equivalent is replaced by a frequent one that occurs nearby and is not assigned to
another occurrence.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from mtassay.core.languages import LanguagePair
from mtassay.measures.alignment.units import has_letter, tokenize_units
from mtassay.measures.text.lexicon import (
    CAPITALIZED_NOUN_LANGUAGES,
    FUNCTION_WORD_ZIPF,
    UNSPACED_LANGUAGES,
    get_lexicon,
)

UNTRANSLATED, UNKNOWN_WORD = "untranslated", "unknown word"
_REPLACEMENT_COUNT_RATIO = 3  # how many times as frequent an equivalent must be to replace another
_SEARCH_RADIUS = 60  # characters
_MAX_WORD_GAP = 12
_MIN_ATTESTING_SYSTEMS = 3  # a word that this many systems use is not marked as unknown
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(\w+)[ -]$"), re.compile(r"[ -](\w+)")
_SENTENCE_START = re.compile(r"(^|[.!?:\"„“»«]\s*)$")

AlignmentLink = Sequence[int]  # source start, source end, target start and target end


class TargetWord(NamedTuple):
    start: int
    end: int
    lemma: str


TargetWords = tuple[TargetWord, ...]


@dataclass(frozen=True)
class TermOccurrence:
    """The term at `source[start:end]` with one translation, `text`. `links` need only cover the words near the term."""

    system: int
    segment: int
    source: str
    start: int
    end: int
    text: str
    links: Sequence[AlignmentLink] = ()


class Equivalent(NamedTuple):
    """A translation of a term. Forms of one equivalent share a `lemma`. `spans` alternates each word's
    start and end.
    """

    lemma: str = ""
    form: str = ""
    mark: str | None = None
    spans: tuple[int, ...] = ()


class EquivalentExtractor:
    """Extracts term equivalents for one language pair."""

    def __init__(self, pair: LanguagePair) -> None:
        self.source_lexicon, self.target_lexicon = get_lexicon(pair.source), get_lexicon(pair.target)
        self.word_separator = "" if pair.target in UNSPACED_LANGUAGES else " "

    def extract_equivalents(self, occurrences: Sequence[TermOccurrence]) -> list[Equivalent]:
        """Return the equivalent of each of `occurrences`, which are all occurrences of one term in all translations."""
        words_by_occurrence = [self._get_aligned_words(occurrence) for occurrence in occurrences]
        if self.target_lexicon.has_compounds:
            standalone_counts = Counter(
                words[0].lemma for words in words_by_occurrence if len(words) == 1 and words[0].lemma[2:]
            )
            words_by_occurrence = [
                self._narrow_to_compound_part(*pair, standalone_counts)
                for pair in zip(occurrences, words_by_occurrence, strict=True)
            ]
        self._replace_rare_equivalents(occurrences, words_by_occurrence)
        equivalents = _unify_lemmas_by_form(
            list(map(self._build_equivalent, occurrences, words_by_occurrence, strict=False))
        )
        lemma_system_pairs = {
            (equivalent.lemma, term_occurrence.system)
            for equivalent, term_occurrence in zip(equivalents, occurrences, strict=True)
        }
        system_counts = Counter(lemma for lemma, _ in lemma_system_pairs)
        return [
            equivalent._replace(mark=None)
            if equivalent.mark == UNKNOWN_WORD and system_counts[equivalent.lemma] >= _MIN_ATTESTING_SYSTEMS
            else equivalent
            for equivalent in equivalents
        ]

    def build_equivalent_from_spans(self, occurrence: TermOccurrence, spans: Sequence[tuple[int, int]]) -> Equivalent:
        """Return the equivalent formed by the words at `spans` in the translation of `occurrence`."""
        words = tuple(self._build_word(occurrence.text, *span) for span in sorted(spans))
        return self._build_equivalent(occurrence, self._filter_content_words(occurrence, words) or words)

    def _build_word(self, text: str, start: int, end: int) -> TargetWord:
        is_sentence_initial = text[start].isupper() and _SENTENCE_START.search(text, max(0, start - 3), start)
        return TargetWord(start, end, self.target_lexicon.get_lemma(text[start:end], not is_sentence_initial))

    def _filter_content_words(self, occurrence: TermOccurrence, words: Sequence[TargetWord]) -> TargetWords:
        """Return `words` without function words. A frequent word is retained if the term has a word nearly as
        frequent.
        """
        term_frequencies = map(
            self.source_lexicon.get_zipf, occurrence.source[occurrence.start : occurrence.end].split()
        )
        min_function_zipf = max(
            [FUNCTION_WORD_ZIPF, *(frequency + 0.7 for frequency in term_frequencies if frequency < 6.5)]
        )
        forms = [occurrence.text[word.start : word.end] for word in words]
        return tuple(
            word
            for word, form in zip(words, forms, strict=True)
            if has_letter(form)
            and not self.target_lexicon.is_function_word(form, min_function_zipf)
            and not self.target_lexicon.is_function_word(word.lemma, max(min_function_zipf, 6.5))
        )

    def _get_aligned_words(self, occurrence: TermOccurrence) -> TargetWords:
        spans = {
            (target_start, target_end)
            for source_start, source_end, target_start, target_end in occurrence.links
            if source_start < occurrence.end and source_end > occurrence.start
        }
        aligned_starts = {link[2] for link in occurrence.links}
        for start, end in list(spans):  # include all of `E-Mail` unless its other part is aligned
            previous_match = (
                _WORD_BEFORE.search(occurrence.text, max(0, start - 30), start)
                if occurrence.text[start - 1] == "-"
                else None
            )
            next_match = _WORD_AFTER.match(occurrence.text, end) if occurrence.text[end : end + 1] == "-" else None
            spans |= {
                part_match.span(1)
                for part_match in (previous_match, next_match)
                if part_match and part_match.start(1) not in aligned_starts
            }
        words = self._filter_content_words(
            occurrence, [self._build_word(occurrence.text, *span) for span in sorted(spans)]
        )
        separable_verb = (
            self.target_lexicon.find_separable_verb(occurrence.text, *words[0][:2]) if len(words) in (1, 2) else None
        )
        if separable_verb and words[-1].start in (words[0].start, separable_verb[1]):
            return words[0]._replace(lemma=separable_verb[0]), TargetWord(separable_verb[1], separable_verb[2], "")
        return self._drop_spurious_words(occurrence, words) if len(words) > 1 else words

    def _drop_spurious_words(self, occurrence: TermOccurrence, words: TargetWords) -> TargetWords:
        """Return `words` without spuriously linked ones: a repetition, a distant word, or the verb after a German
        noun.
        """
        context_links = sorted(
            (link for link in occurrence.links if not occurrence.start < link[1] <= occurrence.end),
            key=_make_distance_key(occurrence),
        )
        center = context_links[0][2] if context_links else words[0].start
        words_by_distance = sorted(words, key=lambda word: abs(word.start - center))
        retained_words = sorted({word.lemma: word for word in reversed(words_by_distance)}.values())
        nouns = [word for word in retained_words if occurrence.text[word.start].isupper()]
        if nouns and self.target_lexicon.language in CAPITALIZED_NOUN_LANGUAGES:
            retained_words = [word for word in retained_words if " " not in occurrence.text[nouns[-1].end : word.start]]
        runs = [[retained_words[0]]]
        for previous_word, word in pairwise(retained_words):
            if word.start - previous_word.end > _MAX_WORD_GAP:
                runs.append([])
            runs[-1].append(word)
        if len(retained_words) > len(occurrence.source[occurrence.start : occurrence.end].split()):
            retained_words = min(runs, key=lambda run: (-len(run), abs(run[0].start - center)))
        return tuple(retained_words)

    def _narrow_to_compound_part(
        self, occurrence: TermOccurrence, words: TargetWords, standalone_counts: Counter[str]
    ) -> TargetWords:
        """Narrow a compound to the part that translates the term: `Patrone` of `Tintenpatrone` for `cartridge` in
        `ink cartridge`.
        """
        if len(words) != 1:
            return words
        is_head, is_modifier = (
            adjacent_word is not None
            and not self.source_lexicon.is_function_word(adjacent_word[1], 6.3)
            and all(
                target_start == words[0].start
                for source_start, _, target_start, _ in occurrence.links
                if source_start == adjacent_word.start(1)
            )
            for adjacent_word in (
                _WORD_BEFORE.search(occurrence.source, max(0, occurrence.start - 30), occurrence.start),
                _WORD_AFTER.match(occurrence.source, occurrence.end),
            )
        )
        if (
            " " in occurrence.source[occurrence.start : occurrence.end]
        ):  # a phrase usually corresponds to the entire compound
            part = self._select_compound_part(occurrence.text, words[0], is_head, is_modifier, standalone_counts, False)
            return (part,) if standalone_counts[part.lemma] > standalone_counts[words[0].lemma] else words
        part = self._select_compound_part(
            occurrence.text, words[0], is_head, is_modifier, standalone_counts, is_head != is_modifier
        )
        if is_head and is_modifier:  # `Klammer` of `Pistolenklammerregel`
            modifier_part = self._select_compound_part(occurrence.text, words[0], False, True, Counter(), True)
            for outer_part in (
                modifier_part,
                self._select_compound_part(occurrence.text, words[0], True, False, Counter(), True),
            ):
                inner_part = self._select_compound_part(
                    occurrence.text,
                    outer_part,
                    outer_part is modifier_part,
                    outer_part is not modifier_part,
                    standalone_counts,
                    True,
                )
                if words[0] != outer_part != inner_part:
                    return (inner_part,)
        return (part,)

    def _select_compound_part(
        self,
        text: str,
        word: TargetWord,
        allow_head: bool,
        allow_modifier: bool,
        standalone_counts: Counter[str],
        must_exceed_term: bool,
    ) -> TargetWord:
        """Return the head (if `allow_head`) or the modifier (if `allow_modifier`) of the compound `word`, or else
        `word`.

        Unless `must_exceed_term` asserts that the compound covers more than the term, only a part in
        `standalone_counts` qualifies.
        """
        if not allow_head and not allow_modifier:
            return word
        form, parts = text[word.start : word.end].lower(), []
        for part_zipf, modifier, split_position in self.target_lexicon.iter_splits(form, standalone_counts):
            spans = []
            if allow_head:
                spans.append((word.start + split_position, word.end))
            if allow_modifier:
                spans.append((word.start, word.start + len(modifier)))
            for start, end in spans:
                lemma = self.target_lexicon.get_lemma(text[start:end].capitalize(), True)
                if standalone_counts[lemma] or (must_exceed_term and part_zipf > self.target_lexicon.get_zipf(form)):
                    parts.append((standalone_counts[lemma], part_zipf, TargetWord(start, end, lemma)))
        return max(parts)[2] if parts else word

    def _replace_rare_equivalents(
        self, occurrences: Sequence[TermOccurrence], words_by_occurrence: list[TargetWords]
    ) -> None:
        counts = Counter(map(_get_lemmas, words_by_occurrence))
        frequent_equivalents = [(key, count) for key, count in counts.items() if key and count > 1]
        frequent_equivalents = sorted(frequent_equivalents, key=lambda item: (-item[1], item[0]))[:8]
        assigned_starts: dict[tuple[int, int], set[int]] = defaultdict(set)
        replacement_candidates = []
        for index, (occurrence, words) in enumerate(zip(occurrences, words_by_occurrence, strict=True)):
            current_lemmas = _get_lemmas(words)
            min_count = _REPLACEMENT_COUNT_RATIO * counts[current_lemmas] if current_lemmas else 0
            alternatives = [
                key for key, count in frequent_equivalents if count >= min_count or set(current_lemmas) < set(key)
            ]
            term_length = len(occurrence.source[occurrence.start : occurrence.end].split())
            if alternatives := [
                key for key in alternatives if not (set(key) < set(current_lemmas) and len(key) < term_length)
            ]:
                replacement_candidates.append((index, alternatives))
            if current_lemmas in dict(frequent_equivalents):
                assigned_starts[occurrence.system, occurrence.segment].update(word.start for word in words)
        windows = [
            _get_search_window(occurrences[index], words_by_occurrence[index]) for index, _ in replacement_candidates
        ]
        window_words = self._iter_window_words([occurrences[index] for index, _ in replacement_candidates], windows)
        for (index, alternatives), words, (window_start, window_end) in zip(
            replacement_candidates, window_words, windows, strict=True
        ):
            occurrence = occurrences[index]
            distant_link_starts = {
                link[2]
                for link in occurrence.links
                if words_by_occurrence[index] and _make_distance_key(occurrence)(link) > _MAX_WORD_GAP
            }
            unavailable_starts = (assigned_starts[occurrence.system, occurrence.segment] | distant_link_starts) - {
                word.start for word in words_by_occurrence[index]
            }
            for key in alternatives:
                runs = (
                    _find_lemma_runs(words, key)
                    if self.word_separator
                    else _find_substring_runs(occurrence.text, key, window_start, window_end)
                )
                available_runs = [run for run in runs if unavailable_starts.isdisjoint(word.start for word in run)]
                if available_runs:
                    words_by_occurrence[index] = min(
                        (abs(2 * run[0].start - window_start - window_end), run) for run in available_runs
                    )[1]
                    assigned_starts[occurrence.system, occurrence.segment].update(
                        word.start for word in words_by_occurrence[index]
                    )
                    break

    def _iter_window_words(
        self, occurrences: Sequence[TermOccurrence], windows: Sequence[tuple[int, int]]
    ) -> Iterator[TargetWords]:
        """Yield the content words in each of `windows` in the translation of the corresponding occurrence."""
        excerpt_starts = [
            max(0, window_start - 30) for window_start, _ in windows
        ]  # a margin, so that no word is truncated
        excerpts = [
            occurrence.text[start : window_end + 30]
            for occurrence, start, (_, window_end) in zip(occurrences, excerpt_starts, windows, strict=True)
        ]
        excerpt_units = tokenize_units(excerpts, self.target_lexicon.language, split_hyphens=True)
        for index, (occurrence, excerpt_start, (window_start, window_end)) in enumerate(
            zip(occurrences, excerpt_starts, windows, strict=True)
        ):
            unit_slice = slice(excerpt_units.offsets[index], excerpt_units.offsets[index + 1])
            spans = zip(
                (excerpt_units.starts[unit_slice] + excerpt_start).tolist(),
                (excerpt_units.ends[unit_slice] + excerpt_start).tolist(),
                strict=True,
            )
            yield self._filter_content_words(
                occurrence,
                [
                    self._build_word(occurrence.text, start, end)
                    for start, end in spans
                    if window_start <= start <= window_end
                ],
            )

    def _build_equivalent(self, occurrence: TermOccurrence, words: TargetWords) -> Equivalent:
        if not words:
            return Equivalent()
        form = occurrence.text[words[0].start : words[0].end]
        if (
            words[0].start
            and occurrence.text[words[0].start - 1].isalpha()
            and self.target_lexicon.language in CAPITALIZED_NOUN_LANGUAGES
        ):
            form = form.capitalize()
        for previous_word, word in pairwise(words):
            gap = occurrence.text[previous_word.end : word.start]
            form += (gap if len(gap) <= _MAX_WORD_GAP and word.lemma else " … ") + occurrence.text[
                word.start : word.end
            ]
        spans = tuple(offset for word in words for offset in word[:2])
        return Equivalent(
            self.word_separator.join(_get_lemmas(words)), form, self._classify_equivalent(occurrence, words), spans
        )

    def _classify_equivalent(self, occurrence: TermOccurrence, words: TargetWords) -> str | None:
        forms = [occurrence.text[word.start : word.end].lower() for word in words]
        term_forms = re.split(r"[\s-]+", occurrence.source[occurrence.start : occurrence.end].lower())
        term_lemmas = set(map(self.source_lexicon.get_lemma, term_forms))
        copied_forms = [
            f
            for f in forms
            if f in term_forms
            or (self.source_lexicon.is_in_dictionary(f) and self.source_lexicon.get_lemma(f) in term_lemmas)
        ]
        if len(copied_forms) == len(forms) and not all(map(self.target_lexicon.is_in_dictionary, forms)):
            return UNTRANSLATED
        return (
            UNKNOWN_WORD
            if any(self.target_lexicon.is_unknown(form) for form in forms if form not in copied_forms)
            else None
        )


def _get_lemmas(words: TargetWords) -> tuple[str, ...]:
    return tuple(word.lemma for word in words if word.lemma)


def _find_lemma_runs(words: TargetWords, lemmas: tuple[str, ...]) -> list[TargetWords]:
    runs = (words[index : index + len(lemmas)] for index, word in enumerate(words) if word.lemma == lemmas[0])
    return [run for run in runs if _get_lemmas(run) == lemmas]


def _find_substring_runs(text: str, lemmas: tuple[str, ...], window_start: int, window_end: int) -> list[TargetWords]:
    """Find `lemmas` as a substring of `text`, because text without spaces may have been segmented differently."""
    substring = "".join(lemmas)
    matches = re.compile(re.escape(substring)).finditer(text, max(window_start, 0), window_end + len(substring))
    return [(TargetWord(*match.span(), substring),) for match in matches]


def _unify_lemmas_by_form(equivalents: list[Equivalent]) -> list[Equivalent]:
    """Assign each form its most frequent lemma, because capitalization can give one spelling two lemmas."""
    counts = Counter((equivalent.form.lower(), equivalent.lemma) for equivalent in equivalents)
    lemma_by_form = dict(sorted(counts, key=lambda key: (counts[key], key)))
    return [equivalent._replace(lemma=lemma_by_form[equivalent.form.lower()]) for equivalent in equivalents]


def _make_distance_key(occurrence: TermOccurrence) -> Callable[[AlignmentLink], int]:
    return lambda link: max(occurrence.start - link[1], link[0] - occurrence.end)


def _get_search_window(occurrence: TermOccurrence, words: TargetWords) -> tuple[int, int]:
    """Return the range of the translation in which to search for the term: around `words`, or else the
    nearest links.
    """
    nearest_links = sorted(occurrence.links, key=_make_distance_key(occurrence))[:3]
    target_starts = sorted([word.start for word in words] or [link[2] for link in nearest_links])
    center = (
        target_starts[len(target_starts) // 2]
        if target_starts
        else occurrence.start * len(occurrence.text) // len(occurrence.source)
    )
    return center - _SEARCH_RADIUS, center + _SEARCH_RADIUS
