"""Translatability rules for English. Tags are from the BNC's C5 tag set."""

from mtassay.measures.translatability.grammar import (
    build_shared_rules,
    find_noun_verb_homographs,
    match_verbless_sentence,
)
from mtassay.measures.translatability.rule import Rule, combine_matchers, compile_pattern, make_word_matcher

_NOUN = "<:NN.|NP0|PNI>"
_SUBJECT = "<i|you|he|she|we|they:PNP>"
_ADVERBS = "<:AV0|XX0>{0,3}"
_REPORTING_VERB = "<think|thinks|thought|says?|said|knows?|knew|believes?|hopes?|guess|means?|suppose:VV.>"

RULES = (
    *build_shared_rules(
        coordination=compile_pattern("(?!^) <:CJC>"),
        homograph=find_noun_verb_homographs,
        dependent_clause=compile_pattern("(?!<than|whether|like>) <:CJS>"),
        relative_clause=combine_matchers(
            compile_pattern(f"{_NOUN} <,>? <:PRP|PRF>? (?P<hit> <which|who|whom|whose|where> | <that:CJT>)"),
            compile_pattern(f"<:NN.> (?P<hit> {_SUBJECT} <:V..>)"),  # the file you saved
        ),
        complement_clause=combine_matchers(
            compile_pattern("<:V..|AJ.|AV0|PNP> (?P<hit> <that:CJT> | <whether|what|how|why>)"),
            compile_pattern(f"(?P<hit> {_REPORTING_VERB}) <:PNP|EX0> <:V..>"),  # I think it works
        ),
        pronoun=combine_matchers(
            make_word_matcher("it its they them their theirs itself themselves"),
            compile_pattern("<this|that|these|those:DT0> (?=<:V..|PUN>)"),
        ),
        ambiguous_word=make_word_matcher("as with since while once like just so even still over right well get got"),
        noun_string=compile_pattern("<:NN.>{3,}"),
        passive=compile_pattern(f"<:VB.> {_ADVERBS} <:VVN>"),
        verbless=match_verbless_sentence,
        split_verb=compile_pattern("<:VV.> (?:<:PNP> | <:AT0|DPS> <:AJ0|NN.>{1,3})? <:AVP>"),
        name=compile_pattern("<:NP0>+"),
        personal=make_word_matcher("i me my mine myself"),
    ),
    Rule(
        "ing_form",
        "Forms in -ing",
        "Use a finite verb with its subject, or a plain noun.",
        compile_pattern("<.+ing:V.G|AJ0>"),
    ),
    Rule(
        "missing_subject",
        "Missing subjects",
        "Start with the subject: “It works”, not “Works”.",
        compile_pattern(f"^ {_ADVERBS} (?P<hit> <:VV[DZN]|VHD|VBD> | <love|hope|would>) (?!<>*<\\?>)"),
    ),
    Rule(
        "informal",
        "Informal words",
        "Write in the standard language.",
        combine_matchers(
            compile_pattern("<:ITJ>"),
            make_word_matcher("gonna wanna gotta kinda sorta lol omg btw imo tbh ok okay guy guys stuff cuz tho ya u"),
        ),
    ),
)
