"""The single-file HTML report: the conclusion first, then the supporting results."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from mtassay.charts.palette import Palette
from mtassay.core.errors import InputError
from mtassay.exports import html
from mtassay.exports.html_dot_plot import render_dot_plot
from mtassay.exports.html_head_to_head import render_head_to_head_section
from mtassay.exports.html_recommendation import render_evidence_grid, render_recommendation
from mtassay.exports.markup import join_markup, render_paragraphs
from mtassay.exports.table_collection import OPT_IN_TABLES, collect_tables
from mtassay.exports.table_summaries import SUMMARIZERS
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import Criterion, get_criteria, require_score_definition
from mtassay.queries.core.table import SYSTEM, Column, Table
from mtassay.queries.recommendation.basis import select_basis
from mtassay.queries.registry import REPORTS
from mtassay.queries.scores.corpus_scores import build_grouped_score_table
from mtassay.queries.scores.leaderboard import build_leaderboard_table
from mtassay.queries.scores.ranking import SignificanceOptions, get_ranking
from mtassay.queries.scores.significance import build_significance_table
from mtassay.queries.segments.qa_issues import build_qa_issue_counts_table
from mtassay.queries.summaries.overview_summary import build_report_summary, list_report_warnings
from mtassay.queries.summaries.recommendation_summary import summarize_recommendation
from mtassay.queries.summaries.scores_summary import summarize_ranking
from mtassay.queries.summaries.selection_summary import describe_selection
from mtassay.queries.translationese.original_languages import split_by_direction
from mtassay.queries.translationese.system_groups import list_grouping_modes

METHOD_TEXT = """
A computed metric is taken over all selected segments together. Ratings and trained metrics are means of
segment scores. A line is a 95% confidence interval. Systems are compared in pairs on the same resamples,
with Holm's correction for the number of pairs, so two lines may overlap and the systems still differ. No two
systems in one rank group differ significantly. In the head-to-head part each p-value stands alone. An arrow
says whether higher (↑) or lower (↓) is better, and a dash that a figure is undefined.
"""
# Registered tables that the report renders in a custom form, or that are only for lookup.
_EXCLUDED_TABLES = ("scores", "recommendation", "leaderboard", "significance", "flags", "segments", *OPT_IN_TABLES)
# The section of each other table. A table that is not listed here goes in the "More" section.
_TABLES_BY_SECTION = {
    "Ranking": ("runs",),
    "Ratings": ("human", "errors", "preferences", "verdicts", "hter", "agreement", "correlation"),
    "Terminology": ("glossary", "terms"),
    "Head to head": (),
    "Edits and vocabulary": ("edits", "diversity"),
    "The source text": ("translationese", "length-ratio", "translatability"),
    "Checks": ("counts",),
}


@dataclass(frozen=True)
class HtmlReportOptions:
    """Options of the HTML report. `metric` is the score to rank by.

    `tables` are added to the default tables, or replace them if `include_default_tables` is false.
    """

    metric: str | None = None
    significance_options: SignificanceOptions = SignificanceOptions()  # noqa: RUF009
    example_count: int = 5
    tables: tuple[str, ...] = ()
    include_default_tables: bool = True


def export_html_report(context: QueryContext, options: HtmlReportOptions) -> bytes:
    if not context.filter_mask.any():
        raise InputError("No segment passes all of the filters.")
    definition, significance_options = _resolve_ranking_score(context, options.metric), options.significance_options
    excluded = list(_EXCLUDED_TABLES)
    if not split_by_direction(context):
        excluded += ["translationese", "length-ratio"]
    if not list_grouping_modes(context):
        excluded.append("runs")
    if not options.example_count:
        excluded.append("terms")
    collected = collect_tables(
        context,
        excluded if options.include_default_tables else REPORTS,
        options.tables,
        options.metric,
        significance_options,
    )
    tables = dict(collected.tables)
    sections = dict.fromkeys([*_TABLES_BY_SECTION, "More", "Method"], Markup())
    if definition:
        sections["Ranking"] = _render_ranking_section(context, definition, significance_options)
        sections["Head to head"] = render_head_to_head_section(
            context, definition, significance_options, options.example_count
        )
        other_criteria = (c for c in get_criteria(context).values() if c.direction and c != definition)
        sections["Ratings"] = join_markup(
            _render_criterion_ranking(context, criterion, significance_options) for criterion in other_criteria
        )
    if len(qa_counts := build_qa_issue_counts_table(context)):
        sections["Checks"] = html.render_titled_table(qa_counts)
    for section, table_names in _TABLES_BY_SECTION.items():
        sections[section] += join_markup(
            _render_summarized_table(context, name, tables.pop(name)) for name in table_names if name in tables
        )
    sections["More"] = join_markup(map(html.render_titled_table, tables.values()))
    sections["Method"] = render_paragraphs("aside", [METHOD_TEXT]) + render_paragraphs(
        "note", get_metric_signatures(context)
    )
    reasons = [f"{REPORTS[name].description}: {reason}" for name, reason in collected.omission_reasons.items()]
    sections["Method"] += html.render_collapsible("What this report lacks, and why", render_paragraphs("note", reasons))
    return html.render_document(
        context.testset.name, _build_introduction(context, definition, significance_options), sections
    ).encode()


def _resolve_ranking_score(context: QueryContext, name: str | None) -> ScoreDefinition | None:
    if name and not require_score_definition(context, name).direction:
        raise InputError(f"{name} has no better and no worse, so it ranks nothing.")
    if not context.outputs:
        return None
    return require_score_definition(context, name) if name else select_basis(context)


def _build_introduction(
    context: QueryContext, definition: ScoreDefinition | None, significance_options: SignificanceOptions
) -> html.Introduction:
    metadata_line = " · ".join([*describe_selection(context), f"MT Assay, {time.strftime('%Y-%m-%d')}"])
    return html.Introduction(
        render_paragraphs("note", [metadata_line, context.testset.description or ""]),
        render_recommendation(summarize_recommendation(context, significance_options))
        + render_evidence_grid(context, significance_options)
        + html.render_collapsible(
            "Results by source of evidence",
            render_paragraphs("aside", build_report_summary(context, definition, significance_options)),
        ),
        list_report_warnings(context),
    )


def _render_summarized_table(context: QueryContext, name: str, table: Table) -> Markup:
    """Render `table` below its summary. A table with one row per system stays expanded unless it has a
    summary table.
    """
    summary = SUMMARIZERS[name](context, table) if name in SUMMARIZERS else []
    table = _select_defined_coefficients(table) if name == "agreement" else table
    summary_tables = [html.render_table(part) for part in summary if isinstance(part, Table)]
    sentences = render_paragraphs("aside", [part for part in summary if isinstance(part, str)])
    table_html = html.render_collapsible_table(
        table, 0 if summary_tables else max(html.MAX_EXPANDED_ROWS, len(context.selected_systems))
    )
    return join_markup([html.render_heading(table.title), sentences, *summary_tables, table_html])


def _select_defined_coefficients(table: Table) -> Table:
    labeled_table = replace(table, data={**table.data, "coefficient": table["name"]})
    return labeled_table.select_rows(row for row, value in enumerate(table["value"]) if value is not None)


def _render_ranking_plot(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> Markup:
    leaderboard_table = build_leaderboard_table(
        context, definition.name, significance_options.unit, significance_options.test
    )
    return render_dot_plot(
        leaderboard_table, leaderboard_table.get_column(definition.name), palette=Palette(context.systems)
    )


def _render_ranking_section(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> Markup:
    plot_note = "Lines are 95% confidence intervals. There is no significant difference within a rank group."
    ranking = get_ranking(context, definition, significance_options)
    parts = [render_paragraphs("aside", [summarize_ranking(ranking)] if ranking else [])]
    parts += [_render_ranking_plot(context, definition, significance_options), render_paragraphs("note", [plot_note])]
    parts += [
        html.render_heading("Leaderboard"),
        html.render_table(
            build_leaderboard_table(context, definition.name, significance_options.unit, significance_options.test),
            1000,
        ),
    ]
    if ranking and len(context.get_grouping("domain").select_segments(context.segments).labels) > 1:
        parts.append(
            html.render_titled_table(
                _pivot_by_domain(build_grouped_score_table(context, definition, "domain")), html.MAX_ROWS
            )
        )
    if len(context.outputs) > 2:
        pairwise_tests = build_significance_table(
            context, (definition.name,), significance_options.unit, significance_options.test
        ).drop_columns("metric")
        parts.append(html.render_titled_table(replace(pairwise_tests, title=f"All pairs on {definition.label}")))
    return join_markup(parts)


def _pivot_by_domain(domain_scores: Table) -> Table:
    score_column = domain_scores.get_column("score")
    segment_counts = dict(zip(domain_scores["domain"], domain_scores["n"], strict=True))
    cells: dict[Column, Sequence[object]] = {SYSTEM: list(dict.fromkeys(domain_scores["system"]))}
    for domain, segment_count in segment_counts.items():
        column = Column(
            f"in {domain}",
            f"{domain} ({segment_count:,})",
            score_column.help,
            score_column.decimals,
            score_column.direction,
        )
        cells[column] = domain_scores.filter_rows(domain=domain)["score"]
    return Table.from_columns(domain_scores.title, cells, ["In brackets is the number of segments."])


def _render_criterion_ranking(
    context: QueryContext, criterion: Criterion, significance_options: SignificanceOptions
) -> Markup:
    if not (ranking := get_ranking(context, criterion, significance_options)):
        return Markup()
    notes = [criterion.description, f"On {ranking.segment_count:,} segments.", *ranking.notes]
    return (
        render_paragraphs("lead", [summarize_ranking(ranking)])
        + _render_ranking_plot(context, criterion, significance_options)
        + render_paragraphs("note", notes)
    )
