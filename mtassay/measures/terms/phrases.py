"""Find words and phrases in a text, in any inflected form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from mtassay.measures.alignment.units import AlignmentUnits, tokenize_units
from mtassay.measures.arrays import IntArray, compute_offsets, get_run_positions
from mtassay.measures.terms.extraction import LineSpan
from mtassay.measures.text.lexicon import CAPITALIZED_NOUN_LANGUAGES, UNSPACED_LANGUAGES, Lexicon, get_lexicon
from mtassay.measures.text.words import normalize_text

_MIN_STEM_LENGTH = 4
_MAX_SUFFIX_LENGTH = 3
_VOWELS = "aeiouyаеиоыьяй"


def find_phrases(
    lines: Sequence[str], phrases: Sequence[str], language: str, in_compounds: bool = False
) -> list[list[LineSpan]]:
    """Return the sorted spans of each of `phrases` in `lines`. A hyphen matches a space, and only acronyms are
    case-sensitive.
    """
    if language in UNSPACED_LANGUAGES or language == "ko":  # Korean attaches particles to the word
        return _find_substrings(lines, phrases)
    text, phrase_units, language_lexicon = (
        tokenize_units(lines, language, True),
        tokenize_units(phrases, language, True),
        get_lexicon(language),
    )
    form_ids_by_word, line_indices = (
        _match_inflected_forms(text.forms, phrase_units.forms, language_lexicon, in_compounds),
        text.line_indices,
    )
    positions_by_form = np.argsort(text.ids, kind="stable")
    form_offsets = compute_offsets(np.bincount(text.ids, minlength=len(text.forms)))
    spans_by_phrase: list[list[LineSpan]] = []
    for index, phrase in enumerate(phrases):
        words = phrase_units.ids[phrase_units.offsets[index] : phrase_units.offsets[index + 1]]
        if not len(words) or not all(len(form_ids_by_word[word]) for word in words):
            spans_by_phrase.append([])
            continue
        match_starts = np.sort(positions_by_form[get_run_positions(form_offsets, form_ids_by_word[words[0]])])
        match_starts = match_starts[match_starts + len(words) <= text.offsets[line_indices[match_starts] + 1]]
        for step, word in enumerate(words[1:], 1):
            match_starts = match_starts[np.isin(text.ids[match_starts + step], form_ids_by_word[word])]
        columns = line_indices[match_starts], text.starts[match_starts], text.ends[match_starts + len(words) - 1]
        spans: list[LineSpan] = list(zip(*(column.tolist() for column in columns), strict=True))
        if phrase.isupper() and len(phrase) <= 4:
            spans = [(line, start, end) for line, start, end in spans if phrase in lines[line][start:end]]
        spans_by_phrase.append(spans)
    for index, span in _find_separated_verbs(lines, text, phrases, language_lexicon):
        spans_by_phrase[index].append(span)
    return list(map(sorted, spans_by_phrase))


def _match_inflected_forms(
    forms: Sequence[str], words: Sequence[str], lexicon: Lexicon, in_compounds: bool
) -> list[IntArray]:
    """Return, for each of `words`, the indices of the `forms` that may be its inflections."""
    words_by_lemma, words_by_stem = defaultdict(set), defaultdict(set)
    for index, word in enumerate(words):
        # `setting` and `shared` are distinct terms, which `set` and `share` must not match.
        is_derived = lexicon.language == "en" and word.endswith(("ing", "ed"))
        for key in {word} if is_derived else {word, lexicon.get_lemma(word)}:
            words_by_lemma[key].add(index)
        if len(stem := word[:-1] if word[-1] in _VOWELS else word) >= _MIN_STEM_LENGTH:
            words_by_stem[stem].add(index)
    matches: list[list[int]] = [[] for _ in words]
    for index, form in enumerate(forms):
        matched_words = {word for key in _get_lemma_candidates(form, lexicon) for word in words_by_lemma.get(key, ())}
        for stem_length in range(max(len(form) - _MAX_SUFFIX_LENGTH, 0), len(form) + 1):
            # Unless both words are in the dictionary, any suffix after the stem is accepted.
            stem_matches = words_by_stem.get(form[:stem_length], ())
            matched_words |= {
                w for w in stem_matches if not (lexicon.is_in_dictionary(form) and lexicon.is_in_dictionary(words[w]))
            }
        if in_compounds:
            for part in _iter_compound_parts(form, lexicon, words_by_lemma):
                matched_words |= words_by_lemma.get(part, set()) | words_by_lemma.get(lexicon.get_lemma(part), set())
        for word_index in matched_words:
            matches[word_index].append(index)
    return [np.array(form_indices, np.int64) for form_indices in matches]


def _get_lemma_candidates(form: str, lexicon: Lexicon) -> set[str]:
    case_variants = (form, form.capitalize()) if lexicon.language in CAPITALIZED_NOUN_LANGUAGES else (form,)
    candidates = {form, form.removesuffix("'s"), *(lexicon.get_lemma(variant, True) for variant in case_variants)}
    if split := lexicon.get_best_split(form):  # a compound inflects as its last word does
        candidates.add(form[: split[2]] + lexicon.get_lemma(form[split[2] :].capitalize(), True))
    return candidates


def _iter_compound_parts(form: str, lexicon: Lexicon, extra_words: dict[str, set[int]]) -> Iterator[str]:
    """Yield the parts of `form` as a compound of two or three words."""
    for _, modifier, split_position in lexicon.iter_splits(form, extra_words):
        for part in (modifier, form[split_position:]):
            yield part
            for _, inner_modifier, inner_split_position in lexicon.iter_splits(part, extra_words):
                yield from (inner_modifier, part[inner_split_position:])


def _find_separated_verbs(
    lines: Sequence[str], text: AlignmentUnits, phrases: Sequence[str], lexicon: Lexicon
) -> Iterator[tuple[int, LineSpan]]:
    """Yield the phrase index and the span of each separated verb: `schaltet` in `schaltet ihn ein` for
    `einschalten`.
    """
    indices_by_phrase: dict[str, list[int]] = defaultdict(list)
    for index, phrase in enumerate(phrases):
        indices_by_phrase[phrase].append(index)
    base_verbs = {
        verb.removeprefix(particle)
        for verb in indices_by_phrase
        for particle in lexicon.particles
        if verb.startswith(particle)
    }
    if not base_verbs:
        return
    is_base_verb = np.array([lexicon.get_lemma(form, True) in base_verbs for form in text.forms], bool)[text.ids]
    for span in zip(
        *(column[is_base_verb].tolist() for column in (text.line_indices, text.starts, text.ends)), strict=True
    ):
        if separable_verb := lexicon.find_separable_verb(lines[span[0]], *span[1:]):
            yield from ((index, span) for index in indices_by_phrase.get(separable_verb[0], ()))


def _find_substrings(lines: Sequence[str], phrases: Sequence[str]) -> list[list[LineSpan]]:
    text, line_starts = "\0".join(map(normalize_text, lines)), compute_offsets([len(line) + 1 for line in lines])
    spans_by_phrase = []
    for phrase in map(normalize_text, phrases):
        pattern = re.escape(phrase).replace(r"\ ", " ?")
        pattern = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])" if phrase.isascii() else pattern
        spans = np.array([match.span() for match in re.finditer(pattern, text)], np.int64).reshape(-1, 2)
        line_indices = np.searchsorted(line_starts, spans[:, 0], "right") - 1
        spans_by_phrase.append(list(map(tuple, np.c_[line_indices, spans - line_starts[line_indices, None]].tolist())))
    return spans_by_phrase
