"""The grammar rules that English and German share. Each language supplies its own matchers."""

from mtassay.measures.text.tagging import get_word_classes
from mtassay.measures.translatability.rule import Matcher, Rule, Sentence, TokenSpans

_DISAMBIGUATING_TAGS = {"AT0", "DPS", "PNP", "TO0", "VM0", "ART", "APPRART", "PPOSAT", "PPER", "PTKZU"}
_SHARED_RULE_TEXTS = {
    "coordination": ("Coordination", "Join fewer parts, and repeat the words that they share."),
    "homograph": ("Homographs", "Choose a word with one reading, or let the word before it settle which."),
    "dependent_clause": ("Dependent clauses", "Give the clause a sentence of its own."),
    "relative_clause": ("Relative clauses", "Start a new sentence, and repeat the noun."),
    "complement_clause": ("Complement clauses", "State the fact itself, without the words that lead in."),
    "pronoun": ("Difficult pronouns", "Repeat the noun that the pronoun stands for."),
    "ambiguous_word": ("Ambiguous words", "Use a word that has only the meaning you intend."),
    "noun_string": ("Strings of nouns", "Show with prepositions how the nouns belong together."),
    "passive": ("Passives", "Say who does what."),
    "verbless": ("Sentences without a verb", "Write a whole sentence."),
    "split_verb": ("Verbs in two parts", "Use a verb of one word."),
    "name": ("Names", "Say what kind of thing each name stands for."),
    "personal": ("Speaking of oneself", "Leave out the writer, and state the facts."),
}


def build_shared_rules(**matchers: Matcher) -> tuple[Rule, ...]:
    return tuple(Rule(name, *texts, matchers[name]) for name, texts in _SHARED_RULE_TEXTS.items())


def find_noun_verb_homographs(sentence: Sentence) -> TokenSpans:
    """Return the words that can be a noun or a verb, unless the preceding word disambiguates: `the cover`, `to
    cover`.
    """
    tokens = sentence.tokens
    return [
        (index, index + 1)
        for index, token in enumerate(tokens)
        if token.word_class in ("noun", "verb")
        and {"noun", "verb"} <= get_word_classes(token.form, sentence.language)
        and not (index and tokens[index - 1].tag in _DISAMBIGUATING_TAGS)
    ]


def match_verbless_sentence(sentence: Sentence) -> TokenSpans:
    has_verb = any(token.word_class in ("verb", "auxiliary") for token in sentence.tokens)
    return [] if has_verb or sentence.word_count < 2 else [(0, len(sentence.tokens))]
