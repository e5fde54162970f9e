"""Translatability rules for German. Tags are from the STTS tag set."""

from dataclasses import dataclass

from mtassay.measures.translatability.grammar import (
    build_shared_rules,
    find_noun_verb_homographs,
    match_verbless_sentence,
)
from mtassay.measures.translatability.rule import Rule, combine_matchers, compile_pattern, make_word_matcher

_COMPLEMENTIZER = "<dass|daß|ob>"
_IN_CLAUSE = r"(?:(?!<:\$.>) <>)"
_INSIDE_PHRASE = r"(?:(?!<:\$[,\.]|V.*|KON>) <>)"
_PARTICIPLE = "<(.*ge.+(t|en)|(be|ver|er|ent|zer).+(t|en)|.+iert|.+[elr]nd)e[mnrs]?:ADJA>"
_WERDEN = "<wird|werden|wurde|wurden|worden|werde>"
_HOMOGRAPHS = """absatz anlage aufgabe auflage aufnahme ausgabe ball band bank birne decke einstellung feder
    flügel gang gehalt gericht hahn kiefer kurs lager leiter leitung messe mutter preis rat satz scheibe
    schalter schein schloss schloß see steuer stoff strom tau ton tor umfahren übersetzen zug"""

RULES = (
    *build_shared_rules(
        coordination=compile_pattern("(?!^) <:KON>"),
        homograph=make_word_matcher(_HOMOGRAPHS),
        dependent_clause=compile_pattern(f"(?!{_COMPLEMENTIZER}) <:KOUS|KOUI>"),
        relative_clause=compile_pattern("<,> <:APPR>? (?P<hit> <:PRELS|PRELAT> | <welche[mnrs]?>)"),
        complement_clause=combine_matchers(
            compile_pattern(_COMPLEMENTIZER), compile_pattern("<:V.*> <,> (?P<hit> <:PWS|PWAV>)")
        ),
        pronoun=compile_pattern("<er|sie|es|ihm|ihn|ihr|ihnen:PPER>"),
        ambiguous_word=make_word_matcher("allein gerade ja von erst noch schon als seit während gleich"),
        noun_string=combine_matchers(
            compile_pattern("<:NN>{2,}"), compile_pattern(f'<:NN> <["„»]> <:NN> {_IN_CLAUSE}{{0,3}} <["“«]>')
        ),
        passive=combine_matchers(
            compile_pattern(f"{_WERDEN} {_IN_CLAUSE}{{0,15}}? (?P<hit> <:VVPP>)"),
            compile_pattern(f"(?P<hit> <:VVPP>) {_WERDEN}"),
        ),
        verbless=match_verbless_sentence,
        split_verb=compile_pattern("<:PTKVZ>"),
        name=compile_pattern("<:NE>+"),
        personal=compile_pattern("<ich|mich|mir> | <mein.*:PPOSAT>"),
    ),
    Rule(
        "particle",
        "Particles",
        "Drop words such as doch, eben and halt: they carry tone and no facts.",
        compile_pattern("<doch|eben|halt|mal|wohl|denn|bloß|eigentlich|etwa|nun|eh|überhaupt:ADV|ADJD|PTK.*>"),
    ),
    Rule(
        "sentence_adverb",
        "Difficult conjunctions and adverbs",
        "Link the sentences with a plain word, such as deshalb or wenn.",
        make_word_matcher("also desto umso wie zwar allerdings jedoch indem sowie"),
    ),
    Rule(
        "da_compound",
        "Da-compounds",
        "Name the thing: “mit dem Schlüssel”, not “damit”.",
        compile_pattern(
            "(?!<:KOUS>) <da(bei|durch|für|gegen|her|hinter|mit|nach|neben|von|vor|zu|zwischen)"
            "|dar(an|auf|aus|in|über|um|unter)>"
        ),
    ),
    Rule(
        "dass_opening",
        "Sentences that open with dass",
        "Put the main clause first.",
        compile_pattern(r"^ <:\$>* (?P<hit> <dass|daß>)"),
    ),
    Rule(
        "verb_first",
        "Conditions with the verb first",
        "Open the condition with wenn.",
        compile_pattern(
            rf"^ (?!<.+en> <sie>) (?P<hit> <:V.FIN>) {_IN_CLAUSE}{{1,25}} <,> <so|dann>? <:V.FIN> (?!<>*<\?>)"
        ),
    ),
    Rule(
        "nested_participle",
        "Nested participles",
        "Put the noun first, and what is said of it in a sentence of its own.",
        compile_pattern(
            f"<:ART|PDAT|PPOSAT|APPRART> <:ADV|ADJD>? <:APPR|APPRART> {_INSIDE_PHRASE}{{1,10}}? "
            f"{_PARTICIPLE} <:ADJA>* <:NN>"
        ),
    ),
    Rule("participle", "Participles before a noun", "Use a finite verb.", compile_pattern(_PARTICIPLE)),
    Rule(
        "noun_verb_form",
        "Forms that are both noun and verb",
        "Give the noun an article, or use a noun that is no verb.",
        find_noun_verb_homographs,
    ),
    Rule(
        "pronoun_or_determiner",
        "Words that are both pronoun and determiner",
        "Follow the word with its noun.",
        compile_pattern("<:PDS> | <eine[mnrs]?|keine[mnrs]?|alle[mnrs]?|beide[nrs]?|jede[mnrs]?|einige[ns]?:PIS>"),
    ),
    Rule(
        "possessive",
        "Possessives",
        "Name the owner, since sein and ihr have several translations.",
        compile_pattern("<sein.*|ihr.*:PPOSAT> | <dessen|deren:PDAT>"),
    ),
)


@dataclass(frozen=True)
class TextRule:
    """A rule that applies to an entire text.

    Its penalty is `weight` times the fraction of sentences that match any of `rules` or, if `rules` is empty, times
    the number of words by which the mean sentence length exceeds `MEAN_LENGTH_THRESHOLD`.
    """

    name: str
    label: str
    advice: str
    weight: float
    rules: tuple[str, ...] = ()


MEAN_LENGTH_THRESHOLD = 8
TEXT_RULES = (
    TextRule("text_length", "Long sentences throughout", "Shorten the sentences on the whole.", 0.07),
    TextRule(
        "text_vocabulary",
        "Unknown words throughout",
        "Go through the list of unknown words, and update the glossary.",
        1.0,
        ("unknown_word", "unknown_compound"),
    ),
    TextRule(
        "text_tone",
        "A personal tone throughout",
        "Write to inform: cut particles, questions and exclamations.",
        1.5,
        ("particle", "question", "exclamation", "personal"),
    ),
    TextRule(
        "text_cohesion",
        "Many references to other sentences",
        "Let each sentence stand alone: cut pronouns and da-compounds.",
        0.5,
        ("pronoun", "da_compound", "pronoun_or_determiner", "possessive"),
    ),
    TextRule(
        "text_word_order",
        "Marked word order throughout",
        "Start with the subject, and put the main clause first.",
        1.5,
        ("dass_opening", "verb_first", "nested_participle"),
    ),
)
