"""Lexical information for a language: lemmas, frequencies, compounds and separable verbs."""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from mtassay.measures.text.frequency import get_zipf_frequencies, load_zipf_table
from mtassay.measures.text.lemmatization import (
    check_dictionary_membership,
    has_lemmatizer,
    is_declined,
    lemmatize_forms,
)
from mtassay.measures.text.stemming import get_stemming_method, stem_forms

FUNCTION_WORD_ZIPF = 5.9  # nearly all words at or above this frequency are function words
UNSPACED_LANGUAGES = frozenset(("zh", "yue", "ja", "th", "lo", "km", "my"))
CAPITALIZED_NOUN_LANGUAGES = frozenset(("de", "lb"))
_COMPOUNDING_LANGUAGES = frozenset(("de", "nl", "af", "sv", "da", "nb", "nn", "no", "is", "fi", "et", "hu"))
_LINKING_MORPHEMES = ("", "s", "n", "e", "es", "en")
_AFFIXES = frozenset(
    "ung ungen heit keit schaft bar lich isch ing ling chen lein haft sam los ver ent zer end ende enden "  # noqa: SIM905
    "ten tes ter test ern ion ieren iert gen ben den ren nen len sten unter über".split()
)
_PARTICLES = {
    "de": "ab an auf aus bei dar durch ein fest fort her herunter hin hinzu hoch los mit nach statt teil um "
    "vor weg weiter wieder zu zurück zusammen bereit frei heraus",
    "nl": "aan af bij door in mee na neer om op over terug toe uit vast voor weg",
}
_CLAUSE_END = re.compile(r"(\w+)(?=\s*(?:[.,;:!?()–]|$)| (?:und|oder|en|of) )")
_ENDING = re.compile("[aeiouyáéíóúýěůаеиоуыя]+(ma?|h|ga|mi|м|х)?$")
_INFLECTION = re.compile("[aeiouyаеиоуыя].?|[snm]")
_ARABIC_TO_PERSIAN = str.maketrans("يك", "یک")  # many keyboards produce the Arabic letters
_MIN_STEM_LENGTH = 4
_MIN_NESTED_COMPOUND_LENGTH = 9
_MAX_WORD_LENGTH = 60


class Lexicon:
    """Cached lexical lookups for one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.has_compounds = language in _COMPOUNDING_LANGUAGES
        self.has_frequencies = load_zipf_table(language) is not None
        self.particles = frozenset(_PARTICLES.get(language, "").split())
        self._normalization_table = _ARABIC_TO_PERSIAN if language == "fa" else {}
        self.get_lemma = lru_cache(300_000)(self._compute_lemma)
        self.get_best_split = lru_cache(300_000)(self._compute_best_split)
        self.get_zipf = lru_cache(300_000)(self._compute_zipf)
        self.is_in_dictionary = lru_cache(300_000)(lambda form: check_dictionary_membership([form], language)[0])

    def _compute_lemma(self, form: str, is_cased: bool = False) -> str:
        """Return the key that all inflections of `form` share: its lemma, or a stem if it is not in the dictionary.

        With `is_cased`, the capitalization of `form` indicates whether it is a German noun.
        """
        form = form.translate(self._normalization_table)
        lowercase_form = form.lower()
        if not self.is_in_dictionary(lowercase_form):
            suffix_lengths = (
                suffix_length
                for suffix_length in (1, 2)
                if _INFLECTION.fullmatch(lowercase_form, len(lowercase_form) - suffix_length)
            )
            endings = ("", "a", "e", "а") if lowercase_form[-1:] not in "sn" and not self.has_compounds else ("",)
            candidate_stems = (
                form[:-suffix_length] + ending
                for suffix_length in suffix_lengths
                if len(form) - suffix_length >= _MIN_STEM_LENGTH
                for ending in endings
            )
            dictionary_stem = next((stem for stem in candidate_stems if self.is_in_dictionary(stem.lower())), None)
            return self.get_lemma(dictionary_stem, is_cased) if dictionary_stem else self._compute_stem(lowercase_form)
        if self.language in CAPITALIZED_NOUN_LANGUAGES and is_cased and not form.isupper():
            return self._compute_cased_lemma(form)
        # Lemmatize twice, because the dictionary lists some lemmas as forms of other lemmas.
        return lemmatize_forms(lemmatize_forms([lowercase_form], self.language), self.language)[0]

    def _compute_cased_lemma(self, form: str) -> str:
        lowercase_lemma, cased_lemma = lemmatize_forms([form.lower(), form], self.language, is_cased=True)
        if form.islower() or is_declined(form, lowercase_lemma):
            return lowercase_lemma
        second_pass_lemma = lemmatize_forms([cased_lemma.capitalize()], self.language, is_cased=True)[
            0
        ]  # Gräbern, Gräber, Grab
        is_verb = cased_lemma in (f"{form.lower()}n", f"{form.lower()}en")  # `Kapsel` maps to `kapseln`
        return form.lower() if is_verb else min(cased_lemma, second_pass_lemma, key=len)

    def _compute_stem(self, form: str) -> str:
        if get_stemming_method(self.language) == "snowball":
            return stem_forms([form], self.language)[0] or form
        stem = _ENDING.sub("", form) if has_lemmatizer(self.language) else form
        return stem if len(stem) >= _MIN_STEM_LENGTH - 1 else form

    def _compute_zipf(self, form: str) -> float:
        frequencies = get_zipf_frequencies([form.lower().translate(self._normalization_table)], self.language)
        return 0.0 if frequencies is None else float(frequencies[0])

    def is_function_word(self, form: str, min_zipf: float = FUNCTION_WORD_ZIPF) -> bool:
        if self.has_frequencies:
            return self.get_zipf(form) >= min_zipf
        return len(form) < 3 and self.language not in UNSPACED_LANGUAGES

    def is_unknown(self, form: str) -> bool:
        """Return whether the lowercase `form` is in no dictionary or frequency list and is not a compound of listed
        words.
        """
        if not self.has_frequencies or self.language in UNSPACED_LANGUAGES or not form.isalpha():
            return False
        stems = (form[: len(form) - cut] for cut in (0, 1, 2) if not cut or len(form) - cut > _MIN_STEM_LENGTH)
        if any(self.get_zipf(stem) or self.is_in_dictionary(stem) for stem in stems):
            return False
        split_positions = (
            range(_MIN_STEM_LENGTH, min(len(form), _MAX_WORD_LENGTH) - _MIN_STEM_LENGTH) if self.has_compounds else ()
        )
        dictionary_parts = {
            part for cut in split_positions for part in (form[:cut], form[cut:]) if self.is_in_dictionary(part)
        }
        return not any(self.iter_splits(form, dictionary_parts))

    def iter_splits(self, form: str, extra_words: Container[str] = ()) -> Iterator[tuple[float, str, int]]:
        """Yield each way to split the lowercase `form` into two words, also accepting words in `extra_words`.

        A split is the Zipf frequency of the rarer word, the modifier without its linking morpheme, and the start
        position of the head.
        """
        if not self.has_compounds or len(form) > _MAX_WORD_LENGTH:
            return
        for split_position in range(2, len(form) - 1):
            if head_zipf := self._score_compound_part(form[split_position:], extra_words):
                prefix = form[:split_position]
                modifiers = [
                    prefix.removesuffix(linking_morpheme)
                    for linking_morpheme in _LINKING_MORPHEMES
                    if prefix.endswith(linking_morpheme)
                ]
                modifier_zipf, modifier = max(
                    (self._score_compound_part(modifier, extra_words), modifier) for modifier in modifiers
                )
                if not modifier_zipf and split_position > 3:  # a verb as modifier drops its infinitive ending
                    modifier_zipf, modifier = self._score_compound_part(f"{prefix}en", ()) - 0.5, prefix
                if modifier_zipf > 0:
                    yield min(modifier_zipf, head_zipf), modifier, split_position

    def _compute_best_split(self, form: str) -> tuple[float, str, int] | None:
        return max(self.iter_splits(form), default=None)

    def _score_compound_part(self, word: str, extra_words: Container[str]) -> float:
        frequency = (load_zipf_table(self.language) or {}).get(word.casefold(), 0.0)
        if word in extra_words:
            return max(frequency, 1.0)
        # The frequency lists contain many short fragments, so a short part must be a frequent word.
        min_zipf = 2.0 if len(word) > 5 else 3.0 if len(word) > 3 else 4.0
        if not frequency and len(word) >= _MIN_NESTED_COMPOUND_LENGTH and (inner_split := self.get_best_split(word)):
            return inner_split[0] - 1
        is_valid_part = min_zipf <= frequency < FUNCTION_WORD_ZIPF and word not in _AFFIXES and len(word) > 2
        return frequency if is_valid_part and (len(word) > 5 or self.is_in_dictionary(word)) else 0.0

    def find_separable_verb(self, text: str, start: int, end: int) -> tuple[str, int, int] | None:
        """Return the full lemma and the particle's span if `text[start:end]` is a separable verb, else None.

        The particle must end the clause, as in `schaltet ihn ein`.
        """
        final_word = _CLAUSE_END.search(text, start, start + 300) if self.particles else None
        if final_word and final_word.start() >= end and final_word[1] in self.particles:
            verb = self.get_lemma(text[start:end].lower(), True)
            if verb.endswith("n") and self.is_in_dictionary(final_word[1] + verb):
                return final_word[1] + verb, final_word.start(), final_word.end()
        return None


@lru_cache(maxsize=4)
def get_lexicon(language: str) -> Lexicon:
    return Lexicon(language)
