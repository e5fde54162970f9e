"""The pages' style sheet, and Markdown escaping for user-supplied text."""

import re
from pathlib import Path

from mtassay.exports.markup import TEXT_CSS

STYLE = f"<style>{Path(__file__).with_name('style.css').read_text()}{TEXT_CSS}</style>"
_WORD_JOINER = "\u2060"


def escape_markdown(text: str) -> str:
    """Escape `text` for a label or a tooltip, which Streamlit parses as Markdown.

    Streamlit converts emoji codes, arrows and URLs even in escaped text, so a word joiner is inserted into them.
    """
    separated_text = re.sub(r"(?<=[:@<>~-])(?=[^\s])(?<!\w-)|(?<=www)(?=\.)", _WORD_JOINER, text)
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", separated_text)
