"""The form that creates a campaign."""

import re

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.annotation.campaigns import CampaignConfig, create_campaign
from mtassay.annotation.protocol import CriterionField
from mtassay.annotation.sampling import MAX_CAMPAIGN_ITEMS, SamplingPlan, sample_campaign_items
from mtassay.annotation.tasks import TASKS
from mtassay.core.errors import MissingDataError
from mtassay.measures.criteria import Rubric
from mtassay.pages.components import display, url, widgets
from mtassay.pages.components.uploads import catch_input_errors
from mtassay.queries.core.context import QueryContext
from mtassay.queries.edits.edit_counts import DEFAULT_DIVERGENCE_THRESHOLD
from mtassay.server.settings import get_workspace

_CUSTOM_CRITERION_OPTION = "(a new one)"


def parse_names(text: str) -> list[str]:
    return [name for name in re.split(r"[,;\n]", text) if name.strip()]


def _select_criteria(context: QueryContext, field: CriterionField) -> tuple[tuple[str, ...], Rubric | None]:
    criterion_labels = {
        name: f"{name} ({rubric.low:g}–{rubric.high:g})"
        for name, rubric in field.load_options(context.db, context.testset.id).items()
    }
    default_criteria = [name for name in field.defaults if name in criterion_labels]
    options = criterion_labels | ({_CUSTOM_CRITERION_OPTION: _CUSTOM_CRITERION_OPTION} if field.accepts_new else {})
    selected_criteria = widgets.select_multiple(
        "Criteria", "criterion", options, placeholder=" and ".join(default_criteria)
    ) or tuple(default_criteria)
    if _CUSTOM_CRITERION_OPTION not in selected_criteria:
        return selected_criteria, None
    with st.container(horizontal=True):
        name = widgets.render_text_input("Criterion's name", "own", width=200).strip()
        question = widgets.render_text_input("Question", "question")
        low = widgets.render_number_input("Worst score", "low", 1, -1000, 1000, width=130)
        high = widgets.render_number_input("Best score", "high", 5, -1000, 1000, width=130)
    criteria = tuple(name if criterion == _CUSTOM_CRITERION_OPTION else criterion for criterion in selected_criteria)
    return criteria, Rubric(name, question, low, high)


def _select_sampling_plan(context: QueryContext) -> tuple[SamplingPlan, Rubric | None]:
    kind = widgets.select_segmented("Ask for", "kind", {name: task.label for name, task in TASKS.items()})
    display.render_notes([f"{TASKS[kind].description} The sidebar limits the systems, domains and lengths."])
    fields = TASKS[kind].setup_fields
    criteria, rubric = _select_criteria(context, fields.criteria) if fields.criteria else ((), None)
    with widgets.create_row():
        sample_size = widgets.render_number_input(
            fields.size_label, "size", 50, 1, MAX_CAMPAIGN_ITEMS, step=10, width=160
        )
        seed = widgets.render_number_input(
            "Seed", "seed", 1, 0, 2**31, help="The same seed draws the same items.", width=120
        )
        help_text = "Segments where one system's BLEU is above a threshold and another's is below."
        is_divergent = widgets.render_toggle("Only divergent segments", "divergent", help=help_text)
        bleu_threshold = (
            widgets.render_number_input("BLEU", "bleu", DEFAULT_DIVERGENCE_THRESHOLD, 0.0, 100.0, step=5.0, width=130)
            if is_divergent
            else None
        )
        help_text = "Raters judge the reference blind, as one more system."
        can_add_references = fields.accepts_references and bool(context.references)
        with_references = can_add_references and widgets.render_toggle(
            "Judge the reference too", "with_references", help=help_text
        )
    return SamplingPlan(kind, sample_size, criteria, bleu_threshold, with_references, seed), rubric


def render_setup_form(context: QueryContext, summary_container: DeltaGenerator) -> None:
    if not context.outputs:
        raise MissingDataError("A campaign asks raters about systems' translations. Import a system.")
    with summary_container:
        display.render_summary("Ask raters to judge a sample of the translations, blind to the system.")
    plan, rubric = _select_sampling_plan(context)
    sample = None
    with catch_input_errors():
        sample = sample_campaign_items(context, plan)
        display.render_info(*sample.format_summary())
    with st.form("campaign", border=False, enter_to_submit=False):
        left, right = st.columns(2)
        name = left.text_input("Campaign's name")
        help_text = "Inter-annotator agreement needs at least two. You can add more later."
        raters = right.text_input("Raters", placeholder="Names, with commas between", help=help_text)
        instructions = st.text_area("Instructions for the raters (optional)", height=70)
        is_submitted = st.form_submit_button("Create the campaign", type="primary", disabled=not sample)
    if is_submitted and sample:
        config = CampaignConfig(
            name, plan.kind, sample.items, sample.description, parse_names(raters), instructions, False, rubric
        )
        with catch_input_errors(), st.spinner("Saving"):
            campaign = create_campaign(get_workspace(), context.testset.name, config)
            cleared_parameters = {key: None for key in url.get_parameters() if key != "testset"}  # includes the filters
            url.follow_link(url.build_link("rate", **cleared_parameters | {"campaign": campaign.id}))
            st.rerun()
