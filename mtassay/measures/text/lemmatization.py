"""Context-free lemmatization."""

from collections.abc import Sequence
from functools import cache

_SIMPLEMMA_LANGUAGE_CODES = {"hr": "hbs", "sr": "hbs", "bs": "hbs", "no": "nb", "fil": "tl"}


@cache
def _get_dictionary_code(language: str) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_LANGUAGE_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def has_lemmatizer(language: str) -> bool:
    return _get_dictionary_code(language) is not None


def lemmatize_forms(forms: Sequence[str], language: str, is_cased: bool = False) -> list[str]:
    """Return the lowercase lemma of each of `forms`, or the form itself if `language` has no lemmatizer.

    `forms` are lowercase unless `is_cased`, in which case capitalization distinguishes German nouns from verbs.
    """
    from simplemma import lemmatize

    dictionary_code = _get_dictionary_code(language)
    if dictionary_code == "de" and not is_cased:
        return [form and _lemmatize_german_form(form).lower() for form in forms]
    return [form and lemmatize(form, dictionary_code).lower() for form in forms] if dictionary_code else list(forms)


def _lemmatize_german_form(form: str) -> str:
    """Return the lemma of the lowercase German `form`.

    In lowercase, many nouns are also verb forms: `haus` of `hausen`, `baum` of `baumen`. The tagger's lexicon
    determines the more frequent reading.
    """
    from simplemma import lemmatize

    from mtassay.measures.text.tagging import get_word_classes

    lowercase_lemma = lemmatize(form, "de")
    if not lowercase_lemma[:1].islower():
        return lowercase_lemma
    noun_lemma = lemmatize(form.capitalize(), "de")
    if noun_lemma.lower() == lowercase_lemma or not noun_lemma[:1].isupper():
        return lowercase_lemma
    word_classes, is_infinitive = get_word_classes(form, "de"), form == lowercase_lemma == noun_lemma.lower() + "en"
    if word_classes:
        is_noun = word_classes <= {"noun", "name"} or (word_classes == {"noun", "verb"} and form != lowercase_lemma)
        return noun_lemma if is_noun else lowercase_lemma
    # The dictionary maps `Gehackte` to `Gehacktes`, and `Muss` to `Muß`.
    is_other_word = len(noun_lemma) > len(form) or "ß" in set(noun_lemma) - set(form)
    return lowercase_lemma if is_infinitive or is_other_word or is_declined(form, lowercase_lemma) else noun_lemma


def is_declined(form: str, lemma: str) -> bool:
    """Return whether the German `form` is `lemma` with an adjective ending."""
    return form.lower().removeprefix(lemma) in ("e", "en", "er", "es", "em")


def check_dictionary_membership(forms: Sequence[str], language: str) -> list[bool]:
    """Return, for each of `forms`, whether the lemmatizer's dictionary contains it."""
    from simplemma import is_known

    dictionary_code = _get_dictionary_code(language)
    return [bool(dictionary_code and form and is_known(form, dictionary_code)) for form in forms]
