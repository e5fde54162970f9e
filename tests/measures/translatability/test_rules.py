"""Each rule matches a sentence that violates it, and does not match a similar sentence that complies."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtassay.measures.text.sentences import find_sentence_spans, unwrap_lines
from mtassay.measures.text.tagging import lemmatize_token, tag_sentences
from mtassay.measures.translatability.rule_matching import find_violations, get_rules, match_rules, split_sentences
from mtassay.measures.translatability.vocabulary import extract_glossary_words

# Each case is (rule, sentence with the violation in «», compliant sentence).
ENGLISH_CASES = [
    ("unknown_word", "Press the «flurbo» twice.", "Press the button twice."),
    ("unknown_compound", "Fit the «valve-gasket» now.", "Send an e-mail now."),
    ("rare_word", "The «carnivore» sleeps.", "The animal sleeps."),
    ("short_parenthesis", "Save the file«(s)» now.", "Save it (the file is on the disk)."),
    ("long_parenthesis", "Save it «(the file is on the disk)».", "Save the file(s) now."),
    ("unmatched_parenthesis", "Save the file «(»see below.", "a) Save the file (see below)."),
    ("question", "Is the door open«?»", "The door is open."),
    ("exclamation", "Close the door«!!»", "Close the door."),
    ("comma", "First«,» pay 1,000 euros.", "Pay 1,000 euros."),
    ("break", "It is late«;» we must go.", "Do the following:"),
    ("quotation", 'Press «"»Start" twice.', "It's the user's file."),
    ("symbol", "Ask him«/»her about it.", "Ask her about it."),
    ("capitals", "Call the «API» now.", "I call Anna."),
    ("coordination", "Wash the cups «and» plates.", "And then we left."),
    ("homograph", "Water «flows» downhill.", "The flow is fast."),
    ("dependent_clause", "Stop «if» the lamp is red.", "It is bigger than a car."),
    ("relative_clause", "Open the box «which» is on top.", "Which box is on top?"),
    ("relative_clause", "Open the file «you saved».", "You saved the file."),
    ("complement_clause", "We know «that» the pump is old.", "We know that pump."),
    ("complement_clause", "I «think» it works.", "I think about it."),
    ("pronoun", "Clean «it» now.", "Clean the pump now."),
    ("pronoun", "«This» is the pump.", "This pump is new."),
    ("ambiguous_word", "Hit the nail «with» the hammer.", "Hit the nail."),
    ("noun_string", "Check the «water pump pressure valve».", "Check the pressure of the water pump."),
    ("passive", "The door «was not opened».", "He has closed the door."),
    ("verbless", "«A great little book.»", "It is a great little book."),
    ("split_verb", "«Turn the device off».", "Turn the wheel."),
    ("name", "We met «John Smith» today.", "We met the man today."),
    ("personal", "«I» have a car.", "Anna has a car."),
    ("ing_form", "Avoid «using» the lift.", "The king has a ring."),
    ("missing_subject", "«Bought» this for a friend.", "We bought this for a friend."),
    ("informal", "That is «kinda» good.", "That is quite good."),
]
GERMAN_CASES = [
    ("unknown_word", "Drücken Sie den «Flurbo».", "Drücken Sie den Knopf."),
    ("unknown_compound", "Der «Enthärtungsdeckel» klemmt.", "Die Waschmaschine klemmt."),
    ("coordination", "Tassen «und» Teller sind sauber.", "Und dann kam er."),
    ("homograph", "Das «Schloss» ist alt.", "Das Haus ist alt."),
    ("dependent_clause", "Warten Sie, «wenn» die Lampe blinkt.", "Ich weiß, dass die Lampe blinkt."),
    ("relative_clause", "Der Mann, «der» dort steht, ist alt.", "Der Mann steht dort."),
    ("complement_clause", "Ich weiß, «dass» die Lampe blinkt.", "Die Lampe blinkt."),
    ("pronoun", "Anna gibt «ihm» das Buch.", "Anna gibt Paul das Buch."),
    ("ambiguous_word", "Paul kommt «gerade».", "Paul kommt jetzt."),
    (
        "noun_string",
        'Die «Kontrollampe "Enthärter aufbereiten"» leuchtet auf.',
        "Die Lampe der Pumpe blinkt.",
    ),
    ("passive", "Die Tür wird morgen «geöffnet».", "Paul hat die Tür geöffnet."),
    ("verbless", "«Ein schönes Haus.»", "Das ist ein schönes Haus."),
    ("split_verb", "Die Lampe leuchtet «auf».", "Die Lampe steht auf dem Tisch."),
    ("name", "Wir treffen «Angela Merkel».", "Wir treffen die Frau."),
    ("personal", "Das gefällt «mir».", "Das gefällt Anna."),
    ("particle", "Das ist «eben» so.", "Das ist so."),
    ("sentence_adverb", "Je mehr, «desto» besser.", "Mehr ist besser."),
    ("da_compound", "Paul öffnet «damit» die Tür.", "Paul lüftet, damit die Wand trocknet."),
    ("dass_opening", "«Dass» Paul kommt, ist gut.", "Es ist gut, dass Paul kommt."),
    ("verb_first", "«Ist» der Tank leer, so blinkt die Lampe.", "Ist der Tank leer?"),
    ("verb_first", "«Blinkt» die Lampe, ist der Tank leer.", "Drücken Sie die Taste, warten Sie kurz."),
    ("nested_participle", "«Die von dem Monteur geprüfte Pumpe» läuft.", "Die geprüfte Pumpe läuft."),
    ("participle", "Die «geprüfte» Pumpe läuft.", "Die alte Pumpe läuft."),
    ("noun_verb_form", "Paul hat viele «Fragen».", "Paul kennt die Fragen."),
    ("pronoun_or_determiner", "«Das» ist gut.", "Das Haus ist gut."),
    ("possessive", "Paul sucht «seine» Brille.", "Das muss so sein."),
]
CASES = [("en", *case) for case in ENGLISH_CASES] + [("de", *case) for case in GERMAN_CASES]
CASES += [
    ("fr", "unknown_word", "Appuyez sur l'eau et le «flurbo».", "Appuyez sur le bouton."),
    ("zh", "question", "门开着吗«？»", "门开着。"),
    ("fa", "comma", "اول«،» در را ببند.", "در را ببند."),
]


def find_violating_spans(text, language, rule, glossary_words=frozenset()):
    violations = (
        violation
        for sentence in split_sentences(text, language)
        for violation in find_violations(sentence, glossary_words)
    )
    return [text[violation.start : violation.end] for violation in violations if violation.rule.name == rule]


@pytest.mark.parametrize(("language", "rule", "violating_sentence", "compliant_sentence"), CASES)
def test_rule(language, rule, violating_sentence, compliant_sentence):
    expected = violating_sentence[violating_sentence.index("«") + 1 : violating_sentence.index("»")]
    assert find_violating_spans(violating_sentence.replace("«", "").replace("»", ""), language, rule) == [expected]
    assert find_violating_spans(compliant_sentence, language, rule) == []


@pytest.mark.parametrize(("language", "cases"), [("en", ENGLISH_CASES), ("de", GERMAN_CASES)])
def test_every_rule_has_a_case_and_advice(language, cases):
    rules, neutral_rules = get_rules(language), {rule.name for rule in get_rules("fr")}
    tested_rules = {case[0] for case in cases} | (neutral_rules & {case[0] for case in ENGLISH_CASES})
    assert {rule.name for rule in rules if rule.find_matches} <= tested_rules
    assert len({rule.name for rule in rules}) == len(rules) >= 30
    assert all(rule.advice.endswith(".") for rule in rules)


def test_glossary_terms_are_known_in_any_case_and_with_endings():
    text, glossary_words = "Two flurbos and a zorbix.", extract_glossary_words(["Big FLURBO"])
    assert find_violating_spans(text, "en", "unknown_word", glossary_words) == ["zorbix"]
    findings = match_rules([text], "en")
    assert findings.match_counts.sum() - findings.exclude_glossary_words(glossary_words).match_counts.sum() == 1


@pytest.mark.parametrize(
    ("language", "line", "count"),
    [
        ("en", "Dr. J. Smith paid 3.50, e.g. in Fig. 2. He left! Why?", 3),
        ("de", "Am 3. Mai kam z. B. Hr. Meier. Er ging.", 2),
        ("en", "1. Open the lid.", 1),
        ("zh", "门开着。我们走吧！", 2),
        ("en", "  ", 0),
    ],
)
def test_sentences(language, line, count):
    assert len(find_sentence_spans(line, language)) == count


def test_hard_wrapped_text_is_joined_and_a_list_is_not():
    wrapped_lines = [
        "The pump that stands in the cellar has to be",
        "cleaned each week by the person who is on",
        "duty.",
    ]
    assert unwrap_lines([*wrapped_lines, "", "Thanks."]) == [" ".join(wrapped_lines), "", "Thanks."]
    list_lines = ["Take the following things with you on the trip", "a hat", "a coat", "two pairs of shoes"]
    assert unwrap_lines(list_lines) == list_lines


def test_tags_and_lemmas():
    (tokens,) = tag_sentences("The mice didn't run.", "en")
    assert [token.word_class for token in tokens[:5]] == ["determiner", "noun", "auxiliary", "particle", "verb"]
    assert [tag_sentences(f"{verb} the door.", "en")[0][0].word_class for verb in ("Close", "Clean", "Press")] == [
        "verb"
    ] * 3
    assert lemmatize_token("Häuser", "NN", "de") == "haus"


@given(st.text(max_size=60), st.sampled_from(["en", "de", "zh"]))
def test_any_text_is_analyzed_and_violation_spans_are_in_bounds(text, language):
    violations = [violation for sentence in split_sentences(text, language) for violation in find_violations(sentence)]
    assert all(0 <= violation.start < violation.end <= len(text) for violation in violations)
    assert match_rules([text], language).match_counts.sum() == len(violations)
