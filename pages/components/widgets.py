"""Widgets whose values are stored in the URL's query parameters."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mtassay.pages.components import url
from mtassay.pages.components.markup import escape_markdown
from mtassay.pages.components.url import Number, Options


def create_row() -> DeltaGenerator:
    """Return a container that lays out widgets horizontally."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def _bind_to_url(key: str, value: Any, is_required: bool = False) -> dict[str, Any]:
    """Return the keyword arguments that make a widget show `value` and write changes to the query parameter `key`."""
    state_key = f"url:{key}"
    st.session_state[state_key] = value

    def handle_change() -> None:
        if st.session_state[state_key] is not None or not is_required:
            url.update_parameters(**{key: st.session_state[state_key]})

    return {"key": state_key, "on_change": handle_change}


def _get_label_formatter(options: Options) -> Callable[[str], str]:
    return options.__getitem__ if isinstance(options, Mapping) else str


def select_one(label: str, key: str, options: Options, default: str | None = None, **widget_options: Any) -> str:
    """Render a select box and return the selected value. If `options` is a mapping, it maps values to labels."""
    value = next(iter(url.get_valid_values(key, options, label.lower())), default or next(iter(options)))
    url.pin_parameter(key, value)
    st.selectbox(
        label, list(options), format_func=_get_label_formatter(options), **_bind_to_url(key, value), **widget_options
    )
    return value


def select_optional(label: str, key: str, options: Options, **widget_options: Any) -> str | None:
    """Render a clearable select box and return the selected value, or None."""
    value = next(iter(url.get_valid_values(key, options, label.lower())), None)
    st.selectbox(
        label, list(options), None, _get_label_formatter(options), **_bind_to_url(key, value), **widget_options
    )
    return value


def select_multiple(label: str, key: str, options: Options, **widget_options: Any) -> tuple[str, ...]:
    """Render a multiselect and return the selected values. An empty selection means all `options`."""
    values = url.get_valid_values(key, options, key if key in url.SELECTION_PARAMETERS else label.lower())
    widget_options = {"placeholder": "All", **_bind_to_url(key, values), **widget_options}
    st.multiselect(label, list(options), format_func=_get_label_formatter(options), **widget_options)
    return tuple(values)


def select_segmented(label: str, key: str, options: Options, **widget_options: Any) -> str:
    """Render a segmented control for a few fixed `options` and return the selected value. The first is the default."""
    value = next(iter(url.get_valid_values(key, options, label.lower())), next(iter(options)))
    widget_options = {"required": True, **_bind_to_url(key, value, is_required=True), **widget_options}
    st.segmented_control(
        label,
        list(options),
        format_func=lambda option: escape_markdown(_get_label_formatter(options)(option)),
        **widget_options,
    )
    return value


def select_tab(options: Options, key: str = "tab") -> str:
    """Render a tab bar and return the selected tab, so that the page computes only that one."""
    return select_segmented("Tab", key, options, label_visibility="collapsed")


def render_toggle(label: str, key: str, default: bool = False, **widget_options: Any) -> bool:
    value = next(iter(url.get_valid_values(key, ("True", "False"), label.lower())), str(default)) == "True"
    st.toggle(label, **_bind_to_url(key, value), **widget_options)
    return value


def render_text_input(
    label: str, key: str, default: str = "", widget: Callable[..., Any] = st.text_input, **widget_options: Any
) -> str:
    value = st.query_params.get(key, default)
    widget(label, **_bind_to_url(key, value), **widget_options)
    return value


def render_number_input(
    label: str, key: str, default: Number, min_value: Number, max_value: Number, **widget_options: Any
) -> Number:
    value = next(iter(url.get_numbers(key, type(min_value), min_value, max_value)), default)
    st.number_input(label, min_value, max_value, **_bind_to_url(key, value, is_required=True), **widget_options)
    return value


def render_optional_number_input(
    label: str, key: str, min_value: int, max_value: int, **widget_options: Any
) -> int | None:
    value = next(iter(url.get_numbers(key, int, min_value, max_value)), None)
    st.number_input(label, min_value, max_value, None, **_bind_to_url(key, value), **widget_options)
    return value


def render_pagination(item_count: int, page_size: int) -> slice:
    """Render pagination for `item_count` items and return the current page's slice. Any other URL change resets it to
    page 1.
    """
    page_count = max(1, -(-item_count // page_size))
    page_number = next(iter(url.get_numbers("page", int, 1, page_count)), 1)
    if page_count > 1:
        st.pagination(page_count, **_bind_to_url("page", page_number))
    return slice((page_number - 1) * page_size, page_number * page_size)
