"""The tabs of the Edits page that compare two systems."""

from streamlit.delta_generator import DeltaGenerator

from mtassay.measures.metrics import METRICS
from mtassay.pages.components import access, display, selectors, url, widgets
from mtassay.pages.views.edits.edit_display import (
    FORM_LABELS,
    render_edit_bars,
    render_highlighted_segments,
    render_merge_toggle,
)
from mtassay.queries.core.context import QueryContext
from mtassay.queries.edits.edit_counts import (
    DEFAULT_DIVERGENCE_THRESHOLD,
    build_edits_by_winner_table,
    find_winning_segments,
    select_edit_columns,
)
from mtassay.queries.edits.edit_extraction import EditPair
from mtassay.queries.summaries.edits_summary import describe_bleu_wins


def render_tab(context: QueryContext, summary_container: DeltaGenerator, is_divergent: bool) -> None:
    if len(context.outputs) < 2 or not context.references:
        display.render_missing_data(
            "This takes two systems and a reference. Choose more in the sidebar, or import them."
        )
        return
    with (controls := widgets.create_row()):
        system_a, system_b = selectors.select_system_pair(context, METRICS["bleu"], controls, controls)
        help_text = "A segment is divergent if one system's BLEU is above this and the other's is below."
        threshold = (
            widgets.render_number_input(
                "BLEU", "bleu", DEFAULT_DIVERGENCE_THRESHOLD, 0.0, 100.0, step=5.0, help=help_text
            )
            if is_divergent
            else None
        )
    with widgets.create_row():
        form = widgets.select_segmented("Show", "form", {"count": FORM_LABELS["count"]} | FORM_LABELS)
        is_merged = render_merge_toggle(is_divergent)
    name_a, name_b = system_a.name, system_b.name
    context = context.with_selection(systems=(name_a, name_b))
    segments_won_by_a, segments_won_by_b = find_winning_segments(context, system_a, system_b, threshold)
    with summary_container:
        display.render_summary(
            describe_bleu_wins(name_a, name_b, len(segments_won_by_a), len(segments_won_by_b), threshold)
        )
    table = select_edit_columns(build_edits_by_winner_table(context, system_a, system_b, threshold, is_merged), form)
    if not is_divergent:
        row_labels = [
            f"{row['system']}, where it {'wins' if row['system'] == row['winner'] else 'loses'}"
            for row in table.to_rows()
        ]
        render_edit_bars(table, form, row_labels, None)
    display.render_table(table)
    with widgets.create_row():
        winner = widgets.select_segmented("Segments won by", "winner", {"a": name_a, "b": name_b})
        if is_divergent and len(segments_won_by_a) and len(segments_won_by_b) and access.can_edit():
            campaign_parameters = {
                "tab": "new",
                "kind": "edits",
                "system": [name_a, name_b],
                "divergent": True,
                "bleu": threshold,
            }
            display.render_link_button("Ask raters about these edits", url.build_link("rate", **campaign_parameters))
    comparisons = [EditPair(system, context.references, "reference") for system in (system_a, system_b)]
    render_highlighted_segments(
        context, comparisons, segments_won_by_a if winner == "a" else segments_won_by_b, is_merged
    )
