"""The tabs of the Translatability page that validate the index against ratings and outputs."""

from dataclasses import replace

import streamlit as st

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.scatter_plot import build_scatter_chart
from mtassay.charts.thresholds import add_thresholds
from mtassay.core.errors import MissingDataError
from mtassay.core.languages import get_base_language
from mtassay.db.repositories.catalog import ENGINE
from mtassay.pages.components import display, url, widgets
from mtassay.pages.views.translatability.source_tabs import TranslatabilityView, build_reasons_link
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.summaries.ti_validity_summary import summarize_predictors
from mtassay.queries.summaries.translatability_summary import summarize_system_disagreement
from mtassay.queries.translatability import data_sources as sources
from mtassay.queries.translatability import quality_prediction as analysis
from mtassay.queries.translatability import weight_calibration as calibration_queries
from mtassay.queries.translatability.index_tables import list_poolable_contexts, resolve_index_type
from mtassay.queries.translatability.table_columns import TI

_MAX_CHART_POINTS, _MAX_EXCLUSION_OPTIONS = 2000, 60
_QI_THRESHOLD_LABELS: dict[float, str] = {
    analysis.MIN_USEFUL_QI: "worth post-editing",
    analysis.MIN_ACCEPTED_QI: "widely accepted",
}


def _require_rated_criterion(view: TranslatabilityView) -> str:
    if not sources.get_quality_criterion_labels(view.context):
        raise MissingDataError("Nobody has rated this test set. Import QI values, or any other human scores.", "scores")
    return view.select_criterion()


def _select_pooled_contexts(view: TranslatabilityView, criterion: str) -> list[QueryContext]:
    contexts_by_name = {
        other_context.testset.name: other_context for other_context in list_poolable_contexts(view.context, criterion)
    }
    help_text = f"Add other test sets whose source language is {get_base_language(view.context.testset.pair.source)}."
    with view.controls:
        if not contexts_by_name or not widgets.render_toggle("Pool test sets", "pool", help=help_text):
            return []
        selected_names = (
            widgets.select_multiple("With", "with", list(contexts_by_name), width=220)
            if len(contexts_by_name) > 1
            else ()
        )
    return [contexts_by_name[name] for name in selected_names or contexts_by_name]


def _downsample_rows(table: Table) -> Table:
    """Return at most `_MAX_CHART_POINTS` evenly spaced rows of `table`."""
    return table.select_rows(range(0, len(table), -(-len(table) // _MAX_CHART_POINTS)))


def render_quality_tab(view: TranslatabilityView) -> None:
    criterion, index_type = _require_rated_criterion(view), view.select_index_type(with_calibrated=False)
    level_labels = {"document": "Documents", "segment": "Segments"}
    if len(view.context.get_grouping("document").labels) < 3:
        level_labels = dict(reversed(level_labels.items()))
    with view.controls:
        level: analysis.PredictionLevel = (
            "segment" if widgets.select_segmented("By", "per", level_labels) == "segment" else "document"
        )
    pooled_contexts = _select_pooled_contexts(view, criterion)
    # Each test set uses its own default TI, unless the user selects the built-in TI instead.
    table = analysis.build_ti_scatter_table(
        [view.context, *pooled_contexts],
        level,
        criterion,
        "auto" if index_type == resolve_index_type(view.context) else index_type,
    )
    if not len(table):
        return view.render_summary(f"No {level} has both a TI and a rating.")
    if level == "document":
        table = _label_and_filter_points(view, table, bool(pooled_contexts))
    predictor_table, qi_column = analysis.build_predictor_table(table, level), table.get_column("qi")
    view.render_summary(*summarize_predictors(predictor_table, qi_column, level))

    def build_row_link(row: Row) -> url.Link | None:
        if row["testset"] != view.context.testset.name:
            return url.build_link("translatability", testset=row["testset"], tab="quality")
        return build_reasons_link(row) if level == "document" else url.build_link("segments", segment=row["segment"])

    has_text, is_qi = sources.count_source_words(view.context) > 0, "closeness" in table.data
    chart_table = _downsample_rows(table).select_columns("target", level, "ti", "qi")
    chart = build_scatter_chart(
        chart_table, TI, qi_column, label="name" if level == "document" else None, line="diagonal" if is_qi else "fit"
    )
    display.render_chart(
        add_thresholds(chart, "y", _QI_THRESHOLD_LABELS) if is_qi else chart,
        "QI against TI",
        build_row_link if has_text else None,
        chart_table,
    )
    line_note = "On the dashed line, QI and TI are equal." if is_qi else "The dashed line is the best straight fit."
    sampling_note = f"{len(chart_table):,} of {len(table):,} points are drawn." if len(chart_table) < len(table) else ""
    display.render_notes([line_note, sampling_note, *table.notes])
    display.render_section_heading("The TI beside its rivals")
    display.render_table(predictor_table if is_qi else predictor_table.drop_columns("closeness"))
    if level == "document":
        if is_qi:
            display.render_section_heading("How each verdict fared", "The number of documents.")
            display.render_table(analysis.build_verdict_confusion_table(table))
        display.render_section_heading("Documents by target language")
        column_names = ["testset"] if pooled_contexts else []
        column_names += ["target", "document", "qi", "ti"]
        if is_qi:
            column_names.append("closeness")
        document_table = replace(
            table.select_columns(*column_names, "sentences", "words_per_sentence"), title="QI and TI"
        )
        display.render_table(document_table, build_row_link if has_text else None, "Why", with_notes=False)
    return None


def _label_and_filter_points(view: TranslatabilityView, table: Table, is_pooled: bool) -> Table:
    """Return `table` with a `name` column for the points, and without the documents that the user excludes."""
    is_target_unique = len(set(table["target"])) == len(set(table["testset"]))
    qualified_documents = zip(table["document"], table["target" if is_target_unique else "testset"], strict=True)
    names = [f"{document} ({qualifier})" if is_pooled else document for document, qualifier in qualified_documents]
    table = replace(table, data={**table.data, "name": names})
    if not 3 < len(names) <= _MAX_EXCLUSION_OPTIONS:
        return table
    with view.controls:
        excluded_names = widgets.select_multiple("Leave out", "without", names, placeholder="No document", width=220)
    return table.select_rows([row for row, name in enumerate(names) if name not in excluded_names] or range(len(names)))


def render_calibration_tab(view: TranslatabilityView) -> None:
    view.require_source()
    criterion, context = _require_rated_criterion(view), view.context
    engines = [system.name for system in context.outputs if system.role == ENGINE]
    with view.controls:
        system = widgets.select_optional("For", "engine", engines, placeholder="All chosen engines", width=260)
    result = calibration_queries.calibrate_rule_weights(
        context.with_selection(systems=(system,)) if system else context, criterion
    )
    view.render_summary(result.conclusion)
    if result.predictor_table is None or result.weight_table is None:
        return
    if result.is_improvement:
        system_parameters = {"system": system} if system else {}
        calibrated_link = url.build_link(
            "translatability", tab=None, index="calibrated", criterion=criterion, **system_parameters
        )
        with view.controls:
            display.render_link_button("Use these weights", calibrated_link, type="primary")
    display.render_chart(
        build_dot_chart(result.predictor_table, calibration_queries.SPEARMAN, label="predictor", baseline=0),
        "Calibration",
    )
    display.render_table(result.predictor_table)
    method_note = (
        "Each fifth of the documents is scored by weights fitted to the rest. The calibration wins if "
        "it beats sentence length, and beats the default weights in 95% of resamples of the documents."
    )
    display.render_notes([method_note])
    with st.expander("The weights"):
        display.render_table(result.weight_table)


def render_disagreement_tab(view: TranslatabilityView) -> None:
    table = analysis.build_system_disagreement_table(view.context)
    if not len(table):
        raise MissingDataError("Disagreement needs the outputs of two engines or more. Import them.")
    view.render_summary(*summarize_system_disagreement(table))

    def build_row_link(row: Row) -> url.Link:
        return url.build_link("segments", segment=row["segment"])

    if sources.count_source_words(view.context):
        chart_table = _downsample_rows(table)
        display.render_chart(
            build_scatter_chart(chart_table, TI, analysis.DISAGREEMENT),
            "Disagreement against TI",
            build_row_link,
            chart_table,
        )
    display.render_table(table, build_row_link, "Read")
