"""The Compare page: the score differences between two systems, overall and by subset."""

from dataclasses import replace

import streamlit as st

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, selectors, sidebar, url, widgets
from mtassay.queries.core.table import Row, Table
from mtassay.queries.scores import system_comparison
from mtassay.queries.scores.word_accuracy import build_distinctive_ngram_table, build_word_accuracy_table
from mtassay.queries.summaries.scores_summary import summarize_comparison, summarize_outcomes

METHOD = """
Differences are A's score less B's, on the segments that both translated, with a paired significance test and
the 95% confidence interval that inverts it. Each metric's p-value stands alone; the Overview corrects for testing
all pairs. Winners by domain and length have Holm's correction, and their confidence intervals do not. A segment
is won by the better segment score. Words and phrases count as right where the reference has them.
"""
TABS = {
    "metrics": "Metrics",
    "parts": "Domain and length",
    "words": "Words",
    "segments": "Largest differences",
}
EXAMPLE_SEGMENT_COUNT = 5

context = sidebar.select_context(with_caption=False)
caption_container = st.container()
if len(context.outputs) < 2:
    raise MissingDataError("Comparing takes two systems. Choose more in the sidebar, or import another.")
significance_options = sidebar.select_significance_options(context)
system_a_column, system_b_column, metric_column = st.columns(3)
with metric_column:
    definition = sidebar.select_score_definition(context)
comparison = system_comparison.PairwiseComparison(
    *selectors.select_system_pair(context, definition, system_a_column, system_b_column), significance_options
)
name_a, name_b = comparison.system_a.name, comparison.system_b.name
context = context.with_selection(systems=(name_a, name_b))
with caption_container:
    sidebar.render_caption(context)
palette = Palette(context.systems)


def build_segments_link(**parameters: object) -> url.Link:
    return url.build_link(
        "segments", **{"show": [name_a, name_b], "metric": definition.name, "order": "spread"} | parameters
    )


def render_subset_differences(table: Table, build_row_link: display.RowLinkBuilder) -> None:
    display.render_section_heading(
        table.title, f"Right of zero, {name_a} has the higher score. Grey is not statistically significant."
    )
    delta_column = replace(table.get_column("delta"), label=f"{definition.label} of {name_a} less that of {name_b}")
    colored_table = replace(table, data={**table.data, "system": table["better"]})
    display.render_chart(
        build_dot_chart(colored_table, delta_column, palette, "part", baseline=0), table.title, build_row_link, table
    )
    column_names = ("part", "better", "a", "b", "delta", "low", "high", "p_value", "p_adjusted", "n")
    display.render_table(table.select_columns(*column_names), build_row_link)


def build_metric_link(row: Row) -> url.Link:
    return build_segments_link(metric=row["metric"] if row["direction"] else definition.name)


outcomes = system_comparison.build_outcomes_table(context, comparison, definition)
if summary := summarize_comparison(context, comparison, definition):
    display.render_summary(summary, summarize_outcomes(context, comparison, definition))
else:
    display.render_summary(f"{name_a} and {name_b} share no segment with a {definition.label} score.")
tab = widgets.select_tab(TABS)
if tab == "metrics":
    differences = system_comparison.build_differences_table(context, comparison)
    display.render_table(
        differences.select_columns("label", "better", "a", "b", "delta", "low", "high", "p_value", "n"),
        build_metric_link,
    )
    display.render_section_heading(outcomes.title)
    display.render_table(outcomes, lambda _: build_segments_link())
elif tab == "parts":
    if len(domain_table := system_comparison.build_domain_comparison_table(context, comparison, definition)) > 1:
        render_subset_differences(domain_table, lambda row: build_segments_link(domain=row["part"]))
    length_table = system_comparison.build_length_comparison_table(context, comparison, definition)
    render_subset_differences(
        length_table, lambda row: build_segments_link(min_words=row["min_words"], max_words=row["max_words"])
    )
elif tab == "words" and not context.references:
    display.render_missing_data("Words are checked against a reference. Import one.")
elif tab == "words":
    display.render_section_heading("Words right, by frequency", "Rare words are mostly names and terms.")
    display.render_table(build_word_accuracy_table(context, comparison))
    ngrams = build_distinctive_ngram_table(context, comparison)
    for column, name in zip(st.columns(2), (name_a, name_b), strict=True):
        with column:
            system_ngrams = ngrams.filter_rows(system=name).drop_columns("system")
            display.render_section_heading(
                f"Right more often in {name}", "" if len(system_ngrams) else "No word or phrase stands out."
            )
            if len(system_ngrams):
                display.render_table(system_ngrams, lambda row: build_segments_link(q=row["ngram"]), key=name)
else:
    for system, top_segments in system_comparison.find_largest_wins(
        context, comparison, definition, EXAMPLE_SEGMENT_COUNT
    ):
        display.render_section_heading(
            f"Where {system.name} leads most", "" if len(top_segments) else "It wins no segment."
        )
        display.render_segments(context, top_segments, definition)
    display.render_link_button("All segments, by difference", build_segments_link())
display.render_method_note(METHOD)
