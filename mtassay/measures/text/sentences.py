"""Sentence segmentation, and unwrapping of hard-wrapped text."""

import re
from collections.abc import Sequence
from itertools import pairwise

_WRAP_WIDTHS = range(40, 141)
_CLOSING_PUNCTUATION = "\"'”“’»«)\\]」』"
_SENTENCE_END = re.compile(rf"(?<![.!?…؟।])[.!?…؟।]+[{_CLOSING_PUNCTUATION}]*(?=\s)|[。！？]+[{_CLOSING_PUNCTUATION}]*")
_NEXT_LETTER = re.compile(r"\W{0,40}(\w)")
_DOTTED_ABBREVIATION = re.compile(r"[^\W\d]|(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}")  # J. Smith, e.g., Ph.D.
_ABBREVIATION_LISTS = {
    "": "dr prof st vs ca cf fig nr vol tel",
    "en": "mr mrs ms jr sr gen gov sen rep rev lt col sgt capt mt inc ltd co corp dept approx pp sec "
    "jan feb aug sep sept oct nov dec",
    "de": "bzw ggf evtl vgl inkl exkl zzgl bspw sog abs abb tab kap hr fr mio mrd max min str bzgl gem lt "
    "dipl ing co jan feb aug sept okt nov dez",
}
_ABBREVIATIONS = {
    code: frozenset(f"{_ABBREVIATION_LISTS['']} {forms}".split()) for code, forms in _ABBREVIATION_LISTS.items()
}
_ORDINAL_PERIOD_LANGUAGES = frozenset({"de", "cs", "sk", "sl", "hr", "sr", "bs", "pl", "hu", "da", "fi", "no", "tr"})


def find_sentence_spans(line: str, language: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence in `line`, excluding surrounding whitespace. A blank line has none."""
    spans = []
    start = len(line) - len(line.lstrip())
    for terminator in _SENTENCE_END.finditer(line):
        next_letter = _NEXT_LETTER.match(line, terminator.end())
        if next_letter is None:
            continue
        if next_letter[1].islower() or (
            terminator[0] == "." and _is_non_final_period(line[start : terminator.start()], language)
        ):
            continue
        spans.append((start, terminator.end()))
        start = terminator.end()
        while line[start].isspace():
            start += 1
    end = len(line.rstrip())
    return [*spans, (start, end)] if start < end else spans


def _is_non_final_period(preceding_text: str, language: str) -> bool:
    """Return whether a period after `preceding_text` belongs to an abbreviation, an ordinal or a list number."""
    word = preceding_text[-24:].rpartition(" ")[2].lstrip("(\"'„“").lower()
    if word.replace(".", "").isdigit():
        return word == preceding_text or (language in _ORDINAL_PERIOD_LANGUAGES and len(word) < 3)
    return word in _ABBREVIATIONS.get(language, _ABBREVIATIONS[""]) or bool(_DOTTED_ABBREVIATION.fullmatch(word))


def unwrap_lines(lines: Sequence[str]) -> list[str]:
    """Join hard-wrapped `lines` into paragraphs, and return any other text unchanged.

    Text is hard-wrapped, as in an e-mail or a copy from a PDF, if many full-width lines end in mid-sentence.
    """
    lines, widths = list(lines), [len(line.rstrip()) for line in lines]
    max_width = max(widths, default=0)
    is_full = [width >= 0.7 * max_width for width in widths]
    broken_line_count = sum(
        is_full_line and line.rstrip()[-1:].isalnum() and next_line.lstrip()[:1].islower()
        for is_full_line, (line, next_line) in zip(is_full, pairwise(lines), strict=False)
    )
    if max_width not in _WRAP_WIDTHS or 3 * broken_line_count < sum(map(bool, widths)):
        return lines
    paragraphs: list[list[str]] = []
    for index, line in enumerate(lines):
        if index and widths[index] and is_full[index - 1]:
            paragraphs[-1].append(line.strip())
        else:
            paragraphs.append([line.rstrip()])
    return list(map(" ".join, paragraphs))
