"""The "Head to head" section of the HTML report."""

from dataclasses import replace

from markupsafe import Markup

from mtassay.core.formatting import isolate_bidi_text
from mtassay.db.repositories.catalog import require_system
from mtassay.exports import html
from mtassay.exports.html_dot_plot import render_dot_plot
from mtassay.exports.markup import join_markup, render_paragraphs, render_segment_cards
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.context import QueryContext
from mtassay.queries.scores import system_comparison
from mtassay.queries.scores.leaderboard import list_output_names_by_score
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.scores.word_accuracy import build_distinctive_ngram_table, build_word_accuracy_table
from mtassay.queries.summaries.scores_summary import summarize_comparison, summarize_outcomes


def render_head_to_head_section(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions, example_count: int
) -> Markup:
    """Render the pairwise comparison of the two top-ranked systems."""
    if len(context.outputs) < 2:
        return Markup()
    first_name, second_name = list_output_names_by_score(context, definition)[:2]
    comparison = system_comparison.PairwiseComparison(
        require_system(context.outputs, first_name),
        require_system(context.outputs, second_name),
        significance_options,
    )
    uncorrected_test_notes = ["This test is of the two alone. The ranking corrects for all pairs, so it is stricter."]
    caveat = render_paragraphs("note", uncorrected_test_notes) if len(context.outputs) > 2 else Markup()
    context = context.with_selection(systems=(first_name, second_name))
    if not (conclusion := summarize_comparison(context, comparison, definition)):
        return Markup()
    parts = [
        render_paragraphs("lead", [conclusion]),
        render_paragraphs("aside", [summarize_outcomes(context, comparison, definition)]),
        caveat,
        html.render_table(system_comparison.build_differences_table(context, comparison)),
    ]
    for table in (
        system_comparison.build_domain_comparison_table(context, comparison, definition),
        system_comparison.build_length_comparison_table(context, comparison, definition),
    ):
        if 1 < len(table) <= html.MAX_EXPANDED_ROWS:
            delta_column = replace(
                table.get_column("delta"),
                label=f"{isolate_bidi_text(first_name)} − {isolate_bidi_text(second_name)}",
                direction=definition.direction,
            )
            parts += [
                html.render_heading(table.title),
                render_dot_plot(table, delta_column, "part", include_zero=True),
                html.render_collapsible("Table", html.render_table(table)),
            ]
    if context.references:
        parts.append(html.render_titled_table(build_word_accuracy_table(context, comparison)))
    if example_count:
        if context.references:
            parts.append(html.render_titled_table(build_distinctive_ngram_table(context, comparison)))
        parts += _render_examples(context, comparison, definition, example_count)
    return join_markup(parts)


def _render_examples(
    context: QueryContext, comparison: system_comparison.PairwiseComparison, definition: ScoreDefinition, count: int
) -> list[Markup]:
    parts = [
        html.render_collapsible(
            f"Where {system.name} leads most", render_segment_cards(context, segment_indices, definition)
        )
        for system, segment_indices in system_comparison.find_largest_wins(context, comparison, definition, count)
    ]
    return [html.render_heading("Largest differences"), *parts] if any(parts) else []
