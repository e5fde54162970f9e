"""Forms that label documents, assign engines to families, and derive a system."""

from collections.abc import Callable

import streamlit as st

from mtassay.api.completion import complete_import
from mtassay.core.errors import InputError
from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.catalog import ENGINE
from mtassay.ingest.derived_systems import derive_system
from mtassay.ingest.labeling import SegmentLabel, label_segments, parse_segment_range
from mtassay.ingest.management import set_families
from mtassay.pages.components import access, display, uploads, url, widgets
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.translationese.original_languages import build_document_table
from mtassay.server.settings import get_workspace

_SUCCESS_MESSAGES_KEY = "_labelled"


def render_tab(context: QueryContext) -> None:
    if success_messages := st.session_state.pop(_SUCCESS_MESSAGES_KEY, None):
        display.render_success(*success_messages)
    if access.can_edit():
        _render_document_form(context)
        engines = [system.name for system in context.systems if system.role == ENGINE]
        if engines:
            _render_family_form(context, engines)
        if len(engines) > 1 and len(context.get_grouping("origlang").labels) > 1:
            _render_derived_system_form(context, engines)
    else:
        display.render_info("Only editors can change labels or add a system.")
    display.render_section_heading("Documents")
    display.render_table(
        build_document_table(context), lambda row: url.build_link("segments", document=row["document"])
    )


def _render_submit_button(label: str, on_submit: Callable[[], list[str]]) -> None:
    if st.form_submit_button(label):
        with uploads.catch_input_errors():
            st.session_state[_SUCCESS_MESSAGES_KEY] = on_submit()
            # This counts as a user change, so a filter on a removed label is dropped without an error.
            url.remove_parameters()
            st.rerun()


def _render_document_form(context: QueryContext) -> None:
    display.render_section_heading("Label documents", "A field that is left empty stays as it is.")
    names = [name for name in context.get_grouping("document").labels if name != UNLABELED_GROUP]
    with st.form("documents"):
        with st.container(horizontal=True):
            selected_documents = st.multiselect("Documents to label", names, placeholder="Choose") if names else []
            range_text = st.text_input(
                "Or segments" if names else "Segments", placeholder=f"1-{context.testset.segment_count}", width=160
            )
        with widgets.create_row():
            pair = context.testset.pair
            origlang = st.text_input("Original language", placeholder=f"A code: {pair.source}, {pair.target}, …")
            domain = st.text_input("Domain", placeholder="Such as news")

            def save_labels() -> list[str]:
                label_targets: list[str | range] = [
                    *selected_documents,
                    *([parse_segment_range(range_text)] if range_text.strip() else ()),
                ]
                if not label_targets or not (origlang + domain).strip():
                    raise InputError("Choose documents or segments, and give a language, a domain or both.")
                labels = [
                    SegmentLabel(target, origlang.strip() or None, domain.strip() or None) for target in label_targets
                ]
                changed_count = label_segments(get_workspace(), context.testset.name, labels)
                return [f"The labels of {format_count(changed_count, 'segment')} changed."]

            _render_submit_button("Save the labels", save_labels)


def _render_family_form(context: QueryContext, engines: list[str]) -> None:
    families = sorted({system.family for system in context.systems if system.family})
    family_descriptions = (
        f"{name}: {format_list([s.name for s in context.systems if s.family == name], 8)}." for name in families
    )
    display.render_section_heading(
        "Put engines in a family",
        " ".join(family_descriptions) or "Such as SMT and NMT, or the two directions of tuning.",
    )
    with st.form("families"), widgets.create_row():
        selected_engines = st.multiselect("Engines", engines, placeholder="Choose")
        family = st.text_input("Family", placeholder="Empty for none", width=220)

        def save_family() -> list[str]:
            if not selected_engines:
                raise InputError("Choose at least one engine.")
            set_families(get_workspace(), context.testset.name, dict.fromkeys(selected_engines, family))
            return [
                f"{format_list(selected_engines)}: "
                + (f"in the family {family}." if family.strip() else "in no family.")
            ]

        _render_submit_button("Save the family", save_family)


def _render_derived_system_form(context: QueryContext, engines: list[str]) -> None:
    display.render_section_heading(
        "Derive a system", "It takes each document from the engine that you choose for its original language."
    )
    with st.form("derived"), widgets.create_row():
        engines_by_language = {
            code: st.selectbox(
                "Origin not known" if code == UNLABELED_GROUP else f"First written in {code}", engines, width=190
            )
            for code in sorted(context.get_grouping("origlang").labels)
        }
        name = st.text_input("New system's name", "custom", width=170)

        def add_system() -> list[str]:
            if any(system.name == name.strip() for system in context.systems):
                raise InputError(f"There is a system named '{name.strip()}' already. Choose another name.")
            fallback_engine = engines_by_language.pop(UNLABELED_GROUP, None)
            with uploads.render_progress_bar() as progress:
                summary = derive_system(
                    get_workspace(), context.testset.name, name, engines_by_language, fallback_engine, progress=progress
                )
                complete_import(get_workspace(), summary, progress)
            return [f"Added {name}.", *summary.notes]

        _render_submit_button("Add the system", add_system)
