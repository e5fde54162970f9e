"""The Metrics page: which metric correlates best with human judgments, and whether its lead is significant."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, sidebar, widgets
from mtassay.pages.views.metrics import preprocessing_tab, tabs
from mtassay.pages.views.metrics.view_state import MetricsView
from mtassay.queries.core.imported_metrics import describe_imported_metrics
from mtassay.queries.meta_evaluation.metric_correlation import get_evaluable_metrics, get_gold_criteria
from mtassay.queries.meta_evaluation.metric_ranking import get_default_criterion
from mtassay.queries.summaries.meta_evaluation_summary import summarize_metric_rankings

METHOD = """
A metric and the raters are always compared on the same translations, and a reference in use is left out.
Every figure is signed so that **higher is better agreement**, also for TER and MQM. Over a system, a document
or a block, a metric is a corpus score, and a criterion is the mean of the segments' means.

**Pairwise accuracy** is the share of pairs of systems that the metric orders as raters do. **Soft pairwise
accuracy** also asks that it be as sure as they are. **Tie-calibrated accuracy** is the share of pairs of
translations of one segment that it orders, or ties, as they do, with the best threshold for a tie. Past
a million pairs, that threshold is chosen on evenly spaced segments.

The ranking resamples source segments, each with all of its translations. A correlation's own interval and p
take the points to be independent, which several translations of one segment are not, so they are on the
narrow side: ask the ranking whether one metric beats another.
"""
TABS = {
    "ranking": ("Ranking", tabs.render_ranking_tab),
    "correlations": ("Correlations", tabs.render_correlations_tab),
    "scatter": ("Scatter", tabs.render_scatter_tab),
    "disagreements": ("Disagreements", tabs.render_disagreements_tab),
    "grids": ("Heat maps", tabs.render_heat_maps_tab),
    "length": ("Length bias", tabs.render_length_bias_tab),
    "preprocessing": ("Preprocessing", preprocessing_tab.render_tab),
}

context = sidebar.select_context()
if not context.outputs or not get_evaluable_metrics(context):
    raise MissingDataError("There is no metric to judge. Import an output, and a reference or a metric's scores.")
summary_container = st.container()
tab = widgets.select_tab({name: label for name, (label, _) in TABS.items()})
controls = widgets.create_row()
criterion_labels = get_gold_criteria(context)
with controls:
    criterion_name = (
        widgets.select_one("Against", "criterion", criterion_labels, get_default_criterion(context), width=235)
        if criterion_labels
        else None
    )
with summary_container:
    if criterion_name:
        display.render_summary(*summarize_metric_rankings(context, criterion_name, criterion_labels[criterion_name]))
    else:
        display.render_summary(
            "Nobody has rated these outputs, so no metric can be correlated with human judgments yet.",
            "Heat maps, Length bias and Preprocessing work without ratings.",
        )
    display.render_notes(describe_imported_metrics(context))
_, render_tab = TABS[tab]
render_tab(MetricsView(context, criterion_name, controls))
display.render_method_note(METHOD)
