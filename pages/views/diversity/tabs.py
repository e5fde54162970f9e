"""The tabs of the Diversity page."""

from dataclasses import dataclass, replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.line_plot import build_line_chart
from mtassay.charts.palette import Palette
from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import System, require_system
from mtassay.pages.components import display, url, widgets
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.diversity import diversity_tables as analysis
from mtassay.queries.diversity.diversity_tables import (
    MEASURE_COLUMNS,
    TOKENS,
    TYPES,
    add_relative_diversity_column,
    build_diversity_table,
)
from mtassay.queries.diversity.word_frequencies import (
    DISTINCTIVE_WORD_LABELS,
    FREQUENCY_BANDS,
    build_distinctive_word_table,
    build_frequency_band_table,
)

_WORD_CATEGORY_NOTES = {
    "overused": "Much more often than in the human translation.",
    "lost": "Much less often than in the human translation.",
    "invented": "In no other translation, source or word list. Rare compounds land here too.",
}


@dataclass(frozen=True)
class DiversityView:
    context: QueryContext
    reference: System | None
    use_lemmas: bool
    controls: DeltaGenerator

    def build_segments_link(self, row: Row) -> url.Link:
        systems = self.context.selected_systems
        system_names = [s.name for s in systems if row["system"] in (s.name, f"{s.family} family")]
        return url.build_link("segments", show=system_names, **({"domain": row["domain"]} if "domain" in row else {}))


def _select_measure_table(view: DiversityView, by_domain: bool) -> tuple[Table, str]:
    with view.controls:
        measure = widgets.select_one("Measure", "measure", {n: c.label for n, c in MEASURE_COLUMNS.items()}, width=220)
        has_families = any(system.family for system in view.context.outputs)
        by_family = has_families and widgets.render_toggle("Group by family", "families")
    table = build_diversity_table(view.context, view.use_lemmas, by_domain, by_family)
    return add_relative_diversity_column(table, measure, view.reference.name) if view.reference else table, measure


def _render_sorted_dot_plot(
    view: DiversityView, table: Table, column_name: str, title: str, baseline: float | None = None
) -> None:
    table = table.select_rows(sorted(range(len(table)), key=lambda row: -(table[column_name][row] or 0)))
    palette = Palette(view.context.systems)
    chart = build_dot_chart(
        table.select_columns("system", column_name), table.get_column(column_name), palette, baseline=baseline
    )
    display.render_chart(chart, title, view.build_segments_link, table)


def render_measures_tab(view: DiversityView) -> None:
    table, measure = _select_measure_table(view, by_domain=False)
    _render_sorted_dot_plot(
        view, table, *(("distance", table.title, 0) if view.reference else (measure, table.title, None))
    )
    display.render_table(table.drop_columns("distance"), view.build_segments_link)
    if view.reference and len(
        gaps := analysis.build_mattr_differences_table(view.context, view.reference, view.use_lemmas)
    ):
        display.render_section_heading(
            "Is the difference statistically significant?", "Lines are 95% confidence intervals."
        )
        _render_sorted_dot_plot(view, gaps, "gap", gaps.title, 0)
        display.render_table(gaps, view.build_segments_link)


def render_domains_tab(view: DiversityView) -> None:
    if view.context.get_grouping("domain").labels == [UNLABELED_GROUP]:
        raise MissingDataError("This test set has no domains. Import a documents file or a domain column.")
    table, measure = _select_measure_table(view, by_domain=True)
    shades = table["distance"] if view.reference else [0] * len(table)
    caption = f"{MEASURE_COLUMNS[measure].label} in each domain."
    caption += f" Blue is more varied than {view.reference.name} there, and orange less." if view.reference else ""
    chart_table = table.select_columns("system", "domain", "tokens", measure)
    display.render_heat_map(
        chart_table,
        ("system", "domain"),
        MEASURE_COLUMNS[measure],
        caption,
        shades,
        build_row_link=view.build_segments_link,
    )
    display.render_table(table.drop_columns("distance"), view.build_segments_link)


def render_growth_tab(view: DiversityView) -> None:
    table = build_diversity_table(view.context, view.use_lemmas)
    min_token_count = min(filter(None, table["tokens"]), default=0)
    display.render_section_heading(
        "At equal length", f"TTR falls with length, so each text is cut to its first {min_token_count:,} words."
    )
    _render_sorted_dot_plot(view, table, "ttr_equal", "TTR at equal length")
    curves = analysis.build_vocabulary_growth_table(view.context, view.use_lemmas)
    reference_names = [s.name for s in view.context.references]
    display.render_section_heading(curves.title, "A line that climbs faster keeps bringing in new words.")
    display.render_chart(
        build_line_chart(curves, TOKENS, TYPES, Palette(view.context.systems), reference_names), curves.title
    )
    display.render_table(
        table.select_columns("system", "tokens", "types", "ttr", "ttr_equal"), view.build_segments_link
    )


def render_frequency_tab(view: DiversityView) -> None:
    table = build_frequency_band_table(view.context)
    with view.controls:
        band = widgets.select_segmented("Words", "band", {c.name: c.label for c in reversed(FREQUENCY_BANDS.values())})
    column = replace(table.get_column(band), label=f"Share of words that are {table.get_column(band).label.lower()}")
    _render_sorted_dot_plot(view, replace(table, columns=(table.columns[0], column)), band, table.title)
    display.render_table(table, view.build_segments_link)


def render_words_tab(view: DiversityView) -> None:
    if not view.reference or not view.context.outputs:
        raise MissingDataError("This sets a system's words against a reference's, so it needs both.")
    with view.controls:
        system_name = widgets.select_one("System", "of", [system.name for system in view.context.outputs], width=280)
    table = build_distinctive_word_table(
        view.context, require_system(view.context.outputs, system_name), view.reference, view.use_lemmas
    )
    for category, label in DISTINCTIVE_WORD_LABELS.items():
        display.render_section_heading(label, _WORD_CATEGORY_NOTES[category])
        if len(category_table := replace(table.filter_rows(kind=category), title=f"{label} words of {system_name}")):
            display.render_table(
                category_table, lambda row: url.build_link("segments", show=system_name, q=row["word"])
            )
        else:
            st.caption("None.")
