import pytest

from mtassay.core.languages import LanguagePair
from mtassay.measures.metrics.metric import References
from mtassay.measures.qa.checker import QaChecker
from tests.support.files import SAMPLE_TEXTS, read_text_lines

SOURCE, REFERENCE, OUTPUT = (
    read_text_lines(SAMPLE_TEXTS / n) for n in ("source.en.txt", "reference.de.txt", "systems/t5-small.txt")
)


@pytest.mark.parametrize(
    ("source", "output", "expected_types"),
    [
        ("It costs 1,500.50 euros.", "Es kostet 1.500,50 Euro.", []),
        ("It costs 250 euros.", "Es kostet 205 Euro.", ["number"]),
        ("Take 3 eggs.", "Nimm drei Eier.", []),
        ("Take 3 eggs.", "Nimm 4 Eier.", ["number"]),
        ("We meet at 5 pm.", "Wir treffen uns um 17 Uhr.", []),
        ("We meet at 5:30 p.m.", "Wir treffen uns um 17.30 Uhr.", []),
        ("In 2024.", "در ۲۰۲۴", []),
        ("See https://example.org/a.", "Siehe https://example.org/b.", ["url"]),
        ("Hello {name}, %s", "Hallo {Name}, %s", ["placeholder"]),
        ("Close the window", "Close the window", ["copied"]),
        ("OK", "OK", []),
        ("Close the window", " ", ["empty"]),
    ],
)
def test_segment_level_qa_issues(source, output, expected_types):
    assert [
        qa_issue.kind for qa_issue in QaChecker([source], LanguagePair("en", "de"), None).find_issues([output])
    ] == expected_types


@pytest.mark.parametrize("has_reference", [True, False])
@pytest.mark.parametrize(
    ("lines", "expected_types"),
    [(OUTPUT, []), (SOURCE, ["wrong_language"]), ([*OUTPUT[:100], *OUTPUT[101:], "Ende"], ["shifted"])],
    ids=["sound", "English", "a line lost"],
)
def test_system_level_qa_issues(has_reference, lines, expected_types):
    checker = QaChecker(SOURCE, LanguagePair("en", "de"), References([REFERENCE], "de") if has_reference else None)
    assert [qa_issue.kind for qa_issue in checker.find_issues(lines) if qa_issue.segment is None] == expected_types
