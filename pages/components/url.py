"""Page state in the URL's query parameters, so that the address bar always links to the current view.

The URL holds values, not labels, and includes defaults that depend on the data. A value that is not a valid option
raises `InvalidQueryParameterError`, unless the user's last interaction made it invalid.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from mtassay.core.errors import InputError

Number = TypeVar("Number", int, float)
Options = Sequence[str] | Mapping[str, str]

SELECTION_PARAMETERS = ("testset", "system", "reference", "domain", "document", "origlang", "min_words", "max_words")
MAX_LINKED_SEGMENTS = 200  # segment numbers in one link


class InvalidQueryParameterError(InputError):
    """The query parameters named in `keys` have values that are invalid for the current data."""

    def __init__(self, message: str, *keys: str) -> None:
        super().__init__(message)
        self.keys = keys


@dataclass(frozen=True)
class Link:
    """A link to `page`, with the current selection plus `parameters`. A value of None removes a parameter."""

    page: str
    parameters: Mapping[str, Any] = field(default_factory=dict)


def build_link(page: str, /, **parameters: Any) -> Link:
    return Link(page, parameters)


def get_page_file(page: str) -> str:
    return f"{page}.py"


def follow_link(link: Link) -> None:
    """Navigate to `link` on the next script run. Outside a callback, call `st.rerun()` afterward."""
    st.session_state["_following"] = link


def get_parameters() -> dict[str, list[str]]:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def _merge_parameters(parameters: Mapping[str, list[str]], changes: Mapping[str, Any]) -> dict[str, list[str]]:
    value_lists = {key: value if isinstance(value, list | tuple) else [value] for key, value in changes.items()}
    merged = {
        **parameters,
        **{key: [str(v) for v in values if v not in (None, "")] for key, values in value_lists.items()},
    }
    return {key: values for key, values in merged.items() if values}


def update_parameters(**changes: Any) -> None:
    """Apply `changes` to the query parameters as a user interaction. Call this from a callback."""
    is_new_testset = "testset" in changes and [changes["testset"]] != st.query_params.get_all("testset")
    retained_parameters = {
        key: values for key, values in get_parameters().items() if key == "tab" or not is_new_testset
    }
    st.query_params.from_dict(_merge_parameters(retained_parameters, {"page": None} | changes))
    st.session_state["_clicked"] = True


def remove_parameters(*keys: str) -> None:
    update_parameters(**dict.fromkeys(keys))


def begin_page_run(page: str) -> None:
    """Follow a pending link, or restore the previous page's selection, and reset the per-run state."""
    state = st.session_state
    if link := state.pop("_following", None):
        if link.page == page:
            update_parameters(**link.parameters)
        else:
            selection = {} if "testset" in link.parameters else _get_selection_parameters()
            st.switch_page(get_page_file(link.page), query_params=_merge_parameters(selection, link.parameters))
    if state.get("_page", page) != page and not st.query_params:
        st.query_params.from_dict(state.get("_selection", {}))
        state["_clicked"] = True
    state["_all"] = {}
    state["_page"], state["_pins"], state["_is_own_change"] = page, {}, state.pop("_clicked", False)


def finish_page_run() -> None:
    if (merged_parameters := _merge_parameters(get_parameters(), st.session_state["_pins"])) != get_parameters():
        st.query_params.from_dict(merged_parameters)
    if "testset" in merged_parameters:
        st.session_state["_selection"] = _get_selection_parameters()


def _get_selection_parameters() -> dict[str, list[str]]:
    return {key: values for key, values in get_parameters().items() if key in SELECTION_PARAMETERS}


def pin_parameter(key: str, value: Any) -> None:
    """Set the query parameter `key` to `value` at the end of this script run."""
    st.session_state["_pins"][key] = value


def get_valid_values(key: str, options: Options, value_description: str) -> list[str]:
    """Return the values of the query parameter `key`, validated against `options`."""
    values = list(dict.fromkeys(st.query_params.get_all(key)))
    if invalid_values := [value for value in values if value not in options]:
        if not st.session_state["_is_own_change"]:
            raise InvalidQueryParameterError(
                f"This link asks for the {value_description} '{invalid_values[0]}', which is not here.", key
            )
        values = [value for value in values if value in options]
        pin_parameter(key, values)
    if key in ("system", "reference") and not values:
        st.session_state["_all"][key] = list(options)
    return values


def get_explicit_system_parameters() -> dict[str, list[str]]:
    """Return parameters that list the current systems and references, so that a link excludes those imported later."""
    return {key: names for key, names in st.session_state["_all"].items() if key not in st.query_params}


def get_numbers[Number: (int, float)](
    key: str, number_type: type[Number], min_value: float, max_value: float
) -> list[Number]:
    """Return the values of the query parameter `key` as numbers from `min_value` to `max_value`, without a widget."""
    raw_values = st.query_params.get_all(key)
    try:
        values = [number_type(value) for value in raw_values]
    except ValueError:
        values = []
    if len(values) == len(raw_values) and all(min_value <= value <= max_value for value in values):
        return values
    if not st.session_state["_is_own_change"]:
        raise InvalidQueryParameterError(
            f"This link asks for {key} {', '.join(raw_values[:5])}; here it runs from {min_value} to {max_value}.", key
        )
    pin_parameter(key, None)
    return []
