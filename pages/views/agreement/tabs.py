"""The tabs of the Agreement page."""

from dataclasses import replace

import numpy as np

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.palette import Palette
from mtassay.measures.stats.agreement import MeasurementLevel
from mtassay.pages.components import display, url, widgets
from mtassay.pages.components.rating_controls import MAX_CHART_BARS, build_segments_link
from mtassay.queries.agreement.agreement_table import VALUE, build_agreement_table
from mtassay.queries.agreement.rater_analysis import (
    LENIENCY,
    build_disputed_items_table,
    build_leniency_table,
    build_rater_pairs_table,
)
from mtassay.queries.agreement.rater_panels import COEFFICIENT_LABELS, AgreementQuestion, get_rater_panel
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Row, Table
from mtassay.queries.human.error_analysis import has_error_spans, list_annotated_criteria
from mtassay.queries.human.judgment_arrays import EDITS

RaterNames = tuple[str, ...]


def _format_for_display(table: Table) -> Table:
    """Return `table` with the coefficients' full names, and without the columns that the page already states."""
    hidden_columns = ["p_value"] if not any(p is not None for p in table["p_value"]) else []
    if len(set(table["name"])) == 1:
        hidden_columns.append("coefficient")
        table = table.with_labels(value=table["name"][0])
    return replace(table, data={**table.data, "coefficient": table["name"]}).drop_columns(
        "criterion", "level", *hidden_columns
    )


def _select_coefficient(
    context: QueryContext, question: AgreementQuestion, raters: RaterNames, level: MeasurementLevel
) -> str:
    rater_panel = get_rater_panel(context, question.name, raters)
    default_name = rater_panel.choose_primary_coefficient(question, level)[0]
    available_names = [
        name
        for name in rater_panel.list_applicable_coefficients(question, level)
        if name != "cohen" or rater_panel.design.rater_count == 2
    ]
    coefficient_labels = {name: COEFFICIENT_LABELS[name] for name in available_names}
    return (
        widgets.select_optional(
            "Coefficient", "coefficient", coefficient_labels, placeholder=COEFFICIENT_LABELS[default_name], width=330
        )
        or default_name
    )


def _sort_by_value_descending(table: Table) -> Table:
    return table.select_rows(np.argsort(-np.array(table["value"], float), kind="stable"))


def _build_disputed_items_link(row: Row) -> url.Link:
    return url.build_link("agreement", tab="items", of=row["system"])


def render_overall_tab(context: QueryContext, question: AgreementQuestion, raters: RaterNames) -> None:
    table = _format_for_display(build_agreement_table(context, question.name, "overall", (), raters))
    if any(value is not None for value in table["value"][1:]):
        chance_corrected_table = table.select_rows(range(1, len(table)))
        value = replace(VALUE, label="Chance-corrected agreement")
        display.render_chart(build_dot_chart(chance_corrected_table, value, label="name", baseline=0), table.title)
    if question.level == "interval":
        display.render_notes(["On a long scale exact matches are rare, so go by alpha and the weighted kappas."])
    display.render_table(table)


def render_systems_tab(context: QueryContext, question: AgreementQuestion, raters: RaterNames) -> None:
    coefficient = _select_coefficient(context, question, raters, question.level)
    table = _sort_by_value_descending(
        _format_for_display(build_agreement_table(context, question.name, "system", (coefficient,), raters))
    )
    if any(value is not None for value in table["value"]):
        chart = build_dot_chart(
            table, replace(VALUE, label=COEFFICIENT_LABELS[coefficient]), Palette(context.systems), baseline=0
        )
        display.render_chart(chart, table.title, _build_disputed_items_link, table)
    display.render_table(table, _build_disputed_items_link, "Disputed")


def render_types_tab(context: QueryContext, question: AgreementQuestion, raters: RaterNames) -> None:
    with widgets.create_row():
        coefficient = _select_coefficient(context, question, raters, "nominal")
        is_split = widgets.render_toggle("For each system", "split", default=question.name == EDITS)
    table = _format_for_display(
        build_agreement_table(context, question.name, "system-and-type" if is_split else "type", (coefficient,), raters)
    )
    value_column = replace(VALUE, label=COEFFICIENT_LABELS[coefficient], decimals=2)
    if question.name != EDITS:
        display.render_notes(["Agreement that a translation has an error of this type, wherever it was marked."])
    if is_split and len(table):
        display.render_heat_map(
            table,
            ("type", "system"),
            value_column,
            f"{value_column.label}. Bluer is closer.",
            None,
            1,
            _build_disputed_items_link,
        )
    elif any(value is not None for value in table["value"]):
        display.render_chart(
            build_dot_chart(_sort_by_value_descending(table), value_column, label="type", baseline=0), table.title
        )
    display.render_table(table)


def render_raters_tab(context: QueryContext, question: AgreementQuestion, raters: RaterNames) -> None:
    if not get_rater_panel(context, question.name, raters).has_named_raters:
        display.render_info("Some of these answers came without a rater's name, so raters cannot be set side by side.")
        return
    pair_table = build_rater_pairs_table(context, question, raters)
    leniency_table = build_leniency_table(context, question, raters)

    def build_rater_pair_link(row: Row) -> url.Link | None:
        return url.build_link("agreement", tab="items", rater=row["names"]) if row["items"] else None

    if len(pair_table):
        display.render_section_heading("Who agrees with whom")
        caption = f"{pair_table.title}, on the items that they share. Bluer is closer."
        display.render_heat_map(
            pair_table, ("rater", "other"), pair_table.get_column("kappa"), caption, None, 1, build_rater_pair_link
        )
        display.render_notes(pair_table.notes)
    if question.direction:
        display.render_section_heading("Who is lenient", LENIENCY.help)
        extreme_rows = [
            row for row in range(len(leniency_table)) if min(row, len(leniency_table) - 1 - row) < MAX_CHART_BARS / 2
        ]
        display.render_chart(
            build_dot_chart(leniency_table.select_rows(extreme_rows), LENIENCY, label="rater", baseline=0), "Leniency"
        )
    else:
        display.render_section_heading("Each rater")
    display.render_table(leniency_table)


def render_items_tab(context: QueryContext, question: AgreementQuestion, raters: RaterNames) -> None:
    system = widgets.select_optional(
        "System", "of", [system.name for system in context.selected_systems], placeholder="All", width=330
    )
    table = build_disputed_items_table(context, question, raters, system)
    highlight_parameters = (
        {"marks": "errors"} if question.name in list_annotated_criteria(context) and has_error_spans(context) else {}
    )

    def build_row_link(row: Row) -> url.Link | None:
        if "segment" in row:
            return build_segments_link([row["segment"]], [row["system"], row["other"]], **highlight_parameters)
        return url.build_link("segments", show=row["system"], document=row.get("document"))

    if len(table):
        display.render_table(table, build_row_link, "Read")
    else:
        display.render_success("Raters gave the same answers on every item.")
