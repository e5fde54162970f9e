"""The recommendation in HTML: its sentences, the systems-by-evidence grid and the one-page brief."""

import time
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from mtassay.core.errors import InputError
from mtassay.core.formatting import truncate_middle
from mtassay.exports.markup import TEXT_CSS
from mtassay.exports.templating import load_macros
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.evidence_kinds import EVIDENCE_KIND_LABELS, is_known_surface_metric
from mtassay.queries.recommendation.evidence import Evidence
from mtassay.queries.recommendation.recommendation import get_evidence, get_recommendation
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.segments.qa_issues import get_output_warnings
from mtassay.queries.summaries.recommendation_summary import RecommendationSummary, summarize_recommendation
from mtassay.queries.summaries.selection_summary import describe_selection

_MAX_BRIEF_SYSTEMS, _MAX_BRIEF_WARNINGS, _MAX_NAME_LENGTH = 26, 2, 40


@dataclass(frozen=True)
class _Cell:
    rank: int
    score_text: str
    css_class: str


def render_recommendation(summary: RecommendationSummary) -> Markup:
    return load_macros("recommendation.html").recommendation(summary)


def render_evidence_grid(
    context: QueryContext, significance_options: SignificanceOptions, max_rows: int | None = None
) -> Markup:
    """Return the rank and score of the first `max_rows` engines on each source of evidence, or nothing without any."""
    if not (all_evidence := get_evidence(context, significance_options)):
        return Markup()
    recommendation = get_recommendation(context, significance_options)
    recommended_names = recommendation.basis.top_names if recommendation else ()
    names = list(dict.fromkeys(name for evidence in all_evidence for name in evidence.scores))
    rows = [
        (
            name,
            truncate_middle(name, _MAX_NAME_LENGTH),
            name in recommended_names,
            [_build_cell(evidence, name, name in recommended_names) for evidence in all_evidence],
        )
        for name in names[:max_rows]
    ]
    headings = [(evidence.column, _get_kind_label(evidence)) for evidence in all_evidence]
    return load_macros("recommendation.html").grid(headings, rows, bool(recommendation), len(names) - len(rows))


def _get_kind_label(evidence: Evidence) -> str:
    is_unrecognized = evidence.kind == "surface" and not is_known_surface_metric(evidence.column.name)
    return "Other metric" if is_unrecognized else EVIDENCE_KIND_LABELS[evidence.kind]


def _build_cell(evidence: Evidence, name: str, is_recommended: bool) -> _Cell | None:
    if name not in evidence.scores:
        return None
    css_class = ""
    if evidence.top_names and len(evidence.scores) > 1:
        css_class = "top" if name in evidence.top_names else "conflict" if is_recommended else ""
    return _Cell(evidence.get_rank(name), evidence.column.format_value(evidence.scores[name]), css_class)


def export_brief(context: QueryContext, significance_options: SignificanceOptions) -> bytes:
    """Return the brief for management: an HTML file that prints on one A4 page."""
    if not context.filter_mask.any():
        raise InputError("No segment passes all of the filters.")
    recommendation = get_recommendation(context, significance_options)
    warnings = get_output_warnings(context)
    if (omitted_count := len(warnings) - _MAX_BRIEF_WARNINGS) > 0:
        warnings = [*warnings[:_MAX_BRIEF_WARNINGS], f"The full report has {omitted_count} more such warnings."]
    document = load_macros("recommendation.html").brief(
        context.testset.name,
        Markup(TEXT_CSS + Path(__file__).with_name("brief.css").read_text("utf-8")),
        " · ".join([*describe_selection(context), f"MT Assay, {time.strftime('%Y-%m-%d')}"]),
        summarize_recommendation(context, significance_options),
        render_evidence_grid(context, significance_options, _MAX_BRIEF_SYSTEMS),
        [*warnings, *([recommendation.ranking.method_note] if recommendation else [])],
    )
    return document.encode()
