"""Render user text as escaped HTML with highlights, for the pages and the HTML report."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from markupsafe import Markup

from mtassay.exports.templating import load_macros
from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.context import QueryContext
from mtassay.queries.human.error_analysis import SOURCE_TEXT_ID
from mtassay.queries.segments.segment_search import load_segment_details
from mtassay.queries.segments.word_diff import Span, compute_word_diffs

TEXT_CSS = Path(__file__).with_name("text.css").read_text()
EDIT_LEGEND = {
    "substitution": "substitution",
    "insertion": "extra word",
    "deletion": "‸ missing word",
    "shift": "moved",
}
_EDIT_TOOLTIP_TEMPLATES = {
    "substitution": "Reference: {}",
    "insertion": "Extra",
    "deletion": "Missing: {}",
    "shift": "Moved",
}

_NO_REFERENCE_NOTE = (
    "There is no reference. Marks show how an output differs from its post-edit, or else from the first "
    "output, and need not be errors."
)
HighlightMap = dict[tuple[int, int], list[Span]]
EMPTY_TEXT_NOTE = Markup('<p class="note">(empty)</p>')
_LEGEND_SPACER = Markup('<div style="height: 0.5rem"></div>')


def join_markup(parts: Iterable[Markup]) -> Markup:
    return Markup().join(parts)


def render_paragraphs(css_class: str, sentences: Iterable[str]) -> Markup:
    """Return a paragraph for each distinct, non-empty string in `sentences`."""
    return load_macros("text.html").paragraphs(css_class, filter(None, dict.fromkeys(sentences)))


def render_highlighted_text(text: str, spans: Sequence[Span] = ()) -> Markup:
    """Return `text` as HTML with `spans` highlighted.

    A span's `span_type` is a CSS class in text.css, and its `detail` is a tooltip. Spans may overlap, and an empty
    span is rendered as a caret.
    """
    boundaries = sorted({0, len(text), *(min(offset, len(text)) for s in spans for offset in (s.start, s.end))})
    empty_spans: dict[int, list[Span]] = defaultdict(list)
    covering_spans: dict[int, list[Span]] = defaultdict(list)
    for span in spans:
        if span.start == span.end:
            empty_spans[min(span.start, len(text))].append(span)
        for boundary in boundaries[
            bisect_left(boundaries, span.start) : bisect_left(boundaries, min(span.end, len(text)))
        ]:
            covering_spans[boundary].append(span)
    runs = []
    for start, end in pairwise([*boundaries, len(text)]):
        if start in empty_spans:
            runs.append(_build_run("‸", empty_spans[start]))
        runs.append(_build_run(text[start:end], covering_spans[start]))
    return load_macros("text.html").highlighted_text(runs)


def _build_run(text: str, spans: Sequence[Span]) -> tuple[str, str, str]:
    """Return `text` with the CSS classes and the tooltip of the `spans` that cover it."""
    if not spans:
        return text, "", ""
    css_classes = " ".join(dict.fromkeys(span.span_type for span in spans))
    return text, css_classes, "\n".join(span.detail for span in spans if span.detail)


def render_card(heading: str, rows: Sequence[tuple[str, str]]) -> Markup:
    """Return the HTML card of a segment. Each of `rows` is a label and a body, escaped unless it is `Markup`."""
    return load_macros("text.html").card(heading, rows)


def render_legend(labels_by_class: dict[str, str]) -> Markup:
    """Return an HTML legend with a sample highlight for each entry of `labels_by_class`."""
    return load_macros("text.html").legend(labels_by_class)


def render_segment_cards(
    context: QueryContext,
    segments: IntArray,
    definition: ScoreDefinition | None = None,
    highlights: HighlightMap | None = None,
    search_text: str = "",
) -> Markup:
    """Return an HTML card for each zero-based index in `segments`.

    `highlights` is keyed by (segment number, system ID). If it is None, the word diff is highlighted.
    """
    segment_records, cards = load_segment_details(context, segments, definition), []
    if highlights is None:
        highlights = {
            key: [replace(span, detail=_EDIT_TOOLTIP_TEMPLATES[span.span_type].format(span.detail)) for span in spans]
            for key, spans in compute_word_diffs(context, segment_records).items()
        }
        if highlights:
            reference_note = render_paragraphs("note", [] if context.references else [_NO_REFERENCE_NOTE])
            cards.append(render_legend(EDIT_LEGEND) + reference_note + _LEGEND_SPACER)

    def render_text(text: str, spans: Sequence[Span] = ()) -> Markup:
        pattern = r"\W+".join(map(re.escape, search_text.split()))
        match_spans = [Span(*match.span(), "found") for match in re.finditer(pattern, text, re.I)] if pattern else []
        return render_highlighted_text(text, [*spans, *match_spans]) if text.strip() else EMPTY_TEXT_NOTE

    for record in segment_records:
        rows = (
            [("Source", render_text(record.source, highlights.get((record.number, SOURCE_TEXT_ID), ())))]
            if record.source
            else []
        )
        for translation in record.translations:
            system = translation.system
            label = f"◆ {system.name}" if system in context.references else system.name
            if definition and translation.score is not None:
                label += f"\n{definition.label} {translation.score:.{definition.decimals}f}"
            qa_issues_html = render_paragraphs("note", (f"⚠ {qa_issue}" for qa_issue in translation.qa_issues))
            rows.append(
                (label, render_text(translation.text, highlights.get((record.number, system.id), ())) + qa_issues_html)
            )
        heading = " · ".join(filter(None, [f"Segment {record.number}", record.domain, record.document]))
        cards.append(render_card(heading, rows))
    return join_markup(cards)
