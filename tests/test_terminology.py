"""User-visible text uses the field's terms, and no paraphrase of them."""

import ast
import re

import pytest

from tests.support.files import ROOT

TERMS_BY_BANNED_PATTERN = {
    r"\b(lead|gap|difference) is real\b|beyond chance|more than chance": "statistically significant",
    r"(may|could) be chance|within chance": "not statistically significant",
    r"told apart": "no significant difference",
    r"95% interval": "95% confidence interval",
    r"(?-i:\bCertainty\b)": "significance testing",
    r"(?-i:\bDetectable\b)": "minimum detectable difference",
    r"(follows?|against) people": "correlates with human judgments",
    r"coin toss": "random baseline",
    r"errors a segment|words a sentence|for each 100": "per segment, per sentence, per 100",
    r"^other word$": "substitution",
    r"outside metric": "imported metric",
    r"\bflagged\b|flags and counts": "QA issue",
    r"(whether|how far) raters agree": "inter-annotator agreement",
}
SOURCE_DIRECTORIES = ("pages", "queries", "mtassay/charts", "mtassay/cli", "mtassay/exports", "mtassay/measures")


def find_banned_phrases(text):
    """Return a (phrase, expected term) pair for each banned phrase in `text`, ignoring line breaks."""
    text = " ".join(text.split())
    return [
        (match.group(), term)
        for pattern, term in TERMS_BY_BANNED_PATTERN.items()
        for match in re.finditer(pattern, text, re.IGNORECASE)
    ]


def read_texts(path):
    """Return the content of a Markdown file, or the string literals of a Python module."""
    text = path.read_text("utf-8")
    if path.suffix == ".md":
        return [text]
    return [
        node.value
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]


def test_a_banned_phrase_is_found_across_a_line_break():
    assert find_banned_phrases("A and B cannot be told\napart.") == [("told apart", "no significant difference")]
    assert find_banned_phrases("The minimum detectable difference, with a 95% confidence interval.") == []


@pytest.mark.parametrize(
    ("directory", "pattern"),
    [*((name, "**/*.py") for name in SOURCE_DIRECTORIES), ("docs", "*.md"), (".", "README.md")],
)
def test_text_uses_the_terms_of_the_field(directory, pattern):
    paths = sorted((ROOT / directory).glob(pattern))
    assert paths
    violations = [
        f"{path.relative_to(ROOT)}: replace '{phrase}' with '{term}'"
        for path in paths
        for text in read_texts(path)
        for phrase, term in find_banned_phrases(text)
    ]
    assert not violations, "\n".join(violations)
