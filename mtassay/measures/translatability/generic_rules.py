"""Language-independent translatability rules, which need no part-of-speech tags."""

from mtassay.measures.text.tagging import TaggedToken
from mtassay.measures.translatability.rule import (
    Matcher,
    Rule,
    Sentence,
    TokenSpans,
    compile_pattern,
    is_word,
    make_token_matcher,
    make_word_matcher,
)
from mtassay.measures.translatability.vocabulary import (
    RARE_WORD_RULE,
    UNKNOWN_COMPOUND_RULE,
    UNKNOWN_WORD_RULE,
    classify_word,
)

LENGTH_THRESHOLD = 5
VERY_LONG_THRESHOLD = 30
ABOVE_MEAN_THRESHOLD = 10
_MAX_SHORT_PARENTHESIS_WORDS = 3
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{", "）": "（"}


def _make_vocabulary_matcher(category: str) -> Matcher:
    return lambda sentence: [
        (index, index + 1)
        for index, form in enumerate(sentence.forms)
        if classify_word(form, sentence.language) == category
    ]


def _find_brackets(sentence: Sentence) -> tuple[TokenSpans, TokenSpans]:
    """Return the spans of the matched bracket pairs, and the spans of the unmatched brackets."""
    pairs, unmatched_indices, open_indices = [], [], []
    for index, form in enumerate(sentence.forms):
        if form in _OPENING_BRACKETS.values():
            open_indices.append(index)
        elif form in _OPENING_BRACKETS and open_indices and sentence.forms[open_indices[-1]] == _OPENING_BRACKETS[form]:
            pairs.append((open_indices.pop(), index + 1))
        elif form in _OPENING_BRACKETS and not (index == 1 and len(sentence.forms[0]) < 3):  # as in a list's `a)`
            unmatched_indices.append(index)
    return pairs, [(index, index + 1) for index in sorted(unmatched_indices + open_indices)]


def _make_parenthesis_matcher(match_short: bool) -> Matcher:
    def is_short(sentence: Sentence, start: int, end: int) -> bool:
        return end - start < 20 and sum(map(is_word, sentence.forms[start:end])) <= _MAX_SHORT_PARENTHESIS_WORDS

    return lambda candidate_sentence: [
        pair for pair in _find_brackets(candidate_sentence)[0] if is_short(candidate_sentence, *pair) == match_short
    ]


def _is_symbol(token: TaggedToken, language: str) -> bool:
    first = token.form[0]
    return first in "@#/\\&*+=<>|~_^" or "://" in token.form or "☀" <= first <= "➿" or first >= "\U0001f000"


RULES = (
    Rule("length", "Sentence length", "Write shorter sentences, with one idea in each."),
    Rule("very_long", "Very long sentences", f"Split each sentence of over {VERY_LONG_THRESHOLD} words."),
    Rule("above_mean", "Far longer than the rest", "Split the sentences that stand out in the document."),
    Rule(
        UNKNOWN_WORD_RULE,
        "Unknown words",
        "Correct their spelling, or add them to the glossary.",
        _make_vocabulary_matcher(UNKNOWN_WORD_RULE),
    ),
    Rule(
        UNKNOWN_COMPOUND_RULE,
        "Unknown compounds",
        "Add them to the glossary, or say the same with a phrase.",
        _make_vocabulary_matcher(UNKNOWN_COMPOUND_RULE),
    ),
    Rule(
        RARE_WORD_RULE,
        "Rare words",
        "Use a commoner word, or add this one to the glossary.",
        _make_vocabulary_matcher(RARE_WORD_RULE),
    ),
    Rule(
        "short_parenthesis",
        "Short parentheses",
        "Work the words into the sentence, or drop them.",
        _make_parenthesis_matcher(match_short=True),
    ),
    Rule(
        "long_parenthesis",
        "Long parentheses",
        "Give the aside a sentence of its own.",
        _make_parenthesis_matcher(match_short=False),
    ),
    Rule(
        "unmatched_parenthesis",
        "Unmatched parentheses",
        "Close each bracket in the sentence that opens it.",
        lambda sentence: _find_brackets(sentence)[1],
    ),
    Rule("question", "Questions", "Make a statement where you can.", compile_pattern(r"<[?？؟]>+")),
    Rule("exclamation", "Exclamations", "Say it plainly, with a full stop.", compile_pattern("<[!！]>+")),
    Rule("comma", "Commas", "Split the sentence, or set a series as a list.", make_word_matcher(", ， 、 ،")),
    Rule(
        "break",
        "Dashes, colons and ellipses",
        "End the sentence there and start another.",
        compile_pattern(r"(?!^) <[;；：؛–—…]|\:|-+|\.\.+>+ (?=<>)"),
    ),
    Rule(
        "quotation",
        "Quotations",
        "Keep quoted words apart from the sentence's own grammar.",
        compile_pattern(r'(?P<hit> <["“„«»「]>) (?:(?!<["“”«»」]>) <>){1,60} <["“”«»」]>'),
    ),
    Rule("symbol", "Symbols and tags", "Write out slashes, signs, hashtags and emoji.", make_token_matcher(_is_symbol)),
    Rule(
        "capitals",
        "Words in capitals",
        "Spell out abbreviations, and do not stress with capitals.",
        make_token_matcher(lambda token, _: len(token.form) > 1 and token.form.isupper() and token.form.isalpha()),
    ),
)
