"""The sidebar's widgets, which edit the selection."""

from typing import cast

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.db.repositories.catalog import POST_EDIT, REFERENCE, TestSet, list_testsets
from mtassay.db.storage.database import Database
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.pages.components import display, downloads, url, widgets
from mtassay.pages.components.job_progress import render_job_progress
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.score_definitions import get_rankable_definitions
from mtassay.queries.core.selection import Selection
from mtassay.queries.recommendation.basis import select_basis
from mtassay.queries.scores.ranking import ResamplingUnit, SignificanceOptions
from mtassay.queries.summaries.selection_summary import (
    describe_character_tokenization,
    describe_pair_and_size,
    format_selection_caption,
)
from mtassay.server.settings import get_workspace

_MAX_WORD_COUNT = 100_000
# A longer option list is sent only when its expander is open, because it would slow down every page.
_MAX_EAGER_OPTIONS = 2000
# Up to this many translations, a page computes the scores that a job has not stored yet.
_MAX_UNSTORED_TRANSLATIONS = 2000
_TEST_LABELS = {"bootstrap": "Paired bootstrap", "randomisation": "Approximate randomisation"}


def select_testset(db: Database) -> TestSet:
    """Render only the test set selector. If the workspace is empty, redirect to the Import page."""
    testsets_by_name = {testset.name: testset for testset in list_testsets(db)}
    if not testsets_by_name and "testset" not in st.query_params:
        st.switch_page(url.get_page_file("import"))
    with st.sidebar:
        url.get_valid_values("testset", list(testsets_by_name), "test set")
        if not testsets_by_name:
            raise MissingDataError("The workspace is empty.")
        return testsets_by_name[widgets.select_one("Test set", "testset", list(testsets_by_name))]


def select_context(with_caption: bool = True) -> QueryContext:
    """Render the sidebar and, if `with_caption` is true, the caption. Return the selected context."""
    db = get_workspace().open_snapshot()
    unfiltered_context = QueryContext.from_selection(db, Selection(select_testset(db).name))
    with st.sidebar:
        context = _select_filters(unfiltered_context)
    if with_caption:
        render_caption(context)
    if context.has_pending_scores and len(context.systems) * context.testset.segment_count > _MAX_UNSTORED_TRANSLATIONS:
        headline = "The latest texts are being scored."
        render_job_progress(context.testset, ("lexical_metrics",), headline, "This page fills in when that is done.")
        st.stop()
    if not context.filter_mask.any():
        raise url.InvalidQueryParameterError(
            "No segment passes all of the sidebar's filters.", *url.SELECTION_PARAMETERS[3:]
        )
    return context


def render_caption(context: QueryContext) -> None:
    """Render the caption that describes the selection, and use it for downloads."""
    caption_parts = [context.testset.name, *describe_pair_and_size(context), *describe_character_tokenization(context)]
    display.render_notes([" · ".join(caption_parts), context.testset.description or ""])
    downloads.set_caption(format_selection_caption(context))


def _select_filters(unfiltered_context: QueryContext) -> QueryContext:
    all_references = [system.name for system in unfiltered_context.systems if system.role == REFERENCE]
    systems_container = st.container()
    help_text = "Scores are against all of these together. A reference that is left out is scored like a system."
    references = _select_filter_values("References", "reference", all_references, help=help_text)
    active_references = references or all_references
    candidates = [s.name for s in unfiltered_context.systems if s.role != POST_EDIT and s.name not in active_references]
    with systems_container:
        systems = _select_filter_values("Systems", "system", candidates)
    labels = {"domain": "Domains", "origlang": "Original languages", "document": "Documents"}
    domains, origlangs, documents = (
        _select_filter_values(labels[key], key, unfiltered_context.get_grouping(key).labels) for key in labels
    )
    left, right = st.columns(2)
    with left:
        min_words = widgets.render_optional_number_input("Words from", "min_words", 0, _MAX_WORD_COUNT, placeholder="0")
    with right:
        max_words = widgets.render_optional_number_input("to", "max_words", 0, _MAX_WORD_COUNT, placeholder="any")
    selection = Selection(
        unfiltered_context.testset.name, systems, references, domains, documents, origlangs, min_words, max_words
    )
    if selection != unfiltered_context.selection:
        st.button(
            "Clear the filters", on_click=url.remove_parameters, args=url.SELECTION_PARAMETERS[1:], type="tertiary"
        )
    return QueryContext(unfiltered_context.db, selection, unfiltered_context.testset, unfiltered_context.systems)


def _select_filter_values(label: str, key: str, options: list[str], help: str | None = None) -> tuple[str, ...]:
    """Return the values selected for the URL parameter `key`. Render a widget only if there are several `options`."""
    if len(options) > _MAX_EAGER_OPTIONS:
        with st.expander(label, key in st.query_params, key=f"folded:{key}", on_change="rerun") as expander:
            if expander.open:
                return widgets.select_multiple(label, key, options, label_visibility="collapsed")
    elif len(options) > 1:
        return widgets.select_multiple(label, key, options, help=help)
    return tuple(url.get_valid_values(key, options, key))


def select_score_definition(context: QueryContext, label: str = "Metric") -> ScoreDefinition:
    """Render a selector for the metric or human criterion to rank by, on the page and not in the sidebar."""
    definitions, basis = get_rankable_definitions(context), select_basis(context)
    if not basis:
        raise MissingDataError("There is nothing to score by yet. Import a reference or human scores.")
    labels = {name: definition.label for name, definition in definitions.items()}
    return definitions[widgets.select_one(label, "metric", labels, basis.name)]


def select_significance_options(context: QueryContext) -> SignificanceOptions:
    """Render selectors for the resampling unit and the significance test."""
    unit_labels = {"auto": "Automatic", "segment": "Segments", "document": "Documents"}
    if context.get_grouping("document").labels == [UNLABELED_GROUP]:
        del unit_labels["document"]
    with st.sidebar.expander("Significance testing"):
        help_text = "Automatic resamples documents where there are enough, since their segments are correlated."
        unit = widgets.select_segmented("Resample", "resample", unit_labels, help=help_text)
        help_text = "Automatic is the bootstrap, or randomisation where there are fewer than 50 units."
        test = widgets.select_optional("Test", "test", _TEST_LABELS, help=help_text, placeholder="Automatic")
    return SignificanceOptions(cast(ResamplingUnit, unit), cast(SignificanceTest, test or "auto"))
