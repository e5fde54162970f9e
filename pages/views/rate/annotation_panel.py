"""The rater's view, which shows one item at a time. No system name is sent to the browser."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from mtassay.annotation.answers import load_answers, record_answers
from mtassay.annotation.assignments import get_rater_assignments
from mtassay.annotation.questions import Passage, Question
from mtassay.annotation.rubrics import load_rubrics
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError, MTAssayError
from mtassay.db.repositories.campaigns import Assignment, Campaign
from mtassay.exports import markup
from mtassay.pages.components import display
from mtassay.queries.core.context import QueryContext
from mtassay.queries.segments.word_diff import Span
from mtassay.server.settings import get_workspace

_SCRIPT, _STYLE = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".js", ".css"))
_COMPONENT_KEY = "annotation_panel"


@dataclass
class _RaterSession:
    """`current_code` is the code of the item that the rater navigated to, or None for the first unanswered item."""

    current_code: str | None = None
    request: Any = None
    render_count: int = 0
    control_script: str = ""


def render_panel(unfiltered_context: QueryContext, campaign: Campaign, rater: str) -> None:
    display.render_notes([f"{campaign.name} · {rater}"])
    assignments = get_rater_assignments(unfiltered_context, campaign, rater)
    if campaign.is_closed or not assignments:
        display.render_info("This campaign is closed. Thank you for your answers.")
        return
    display.render_info(*campaign.instructions.splitlines())
    session = st.session_state.setdefault(f"rater_session:{campaign.id}:{rater}", _RaterSession())
    task, rubrics_by_name = get_task(campaign.kind), load_rubrics(unfiltered_context.db, campaign.testset_id)
    answers = {item: answer for (_, item), answer in load_answers(unfiltered_context.db, campaign, rater).items()}
    request, session.request = session.request if isinstance(session.request, dict) else {}, None
    # A request identifies the displayed item, so a delayed key press cannot answer a different item.
    index, error_message = _find_index(assignments, request.get("code") if request else session.current_code), None
    if "response" in request:
        try:
            if index is None:
                raise InputError("That item's text has just been replaced, so it is no longer asked.")
            item, control = assignments[index].item, task.build_question(assignments[index], rubrics_by_name).control
            answer = control.parse_response(request["response"])
            record_answers(get_workspace(), unfiltered_context.testset, campaign, [(rater, item, answer)])
            answers[item.item], index = answer, None
        except MTAssayError as error:
            error_message = str(error)
    elif request:
        index = len(assignments) if index is None else index
        index = max(index - 1, 0) if request.get("move") == "back" else index + 1
    answered_flags = [assignment.item.item in answers for assignment in assignments]
    first_unanswered_index = [*answered_flags, False].index(False)
    index = first_unanswered_index if index is None else min(index, first_unanswered_index)
    session.current_code = assignments[index].code if index < first_unanswered_index else None

    heading = f"Item {index + 1:,} of {len(assignments):,}" if index < len(assignments) else "Finished"
    st.progress(sum(answered_flags) / len(assignments), f"{heading} · {sum(answered_flags):,} answered and saved")
    panel_data: dict[str, Any] = {"canGoBack": index > 0, "canGoForward": index < first_unanswered_index}
    with st.container():  # always one element, so that the component below stays mounted
        if error_message:
            display.render_error(error_message)
        if index == len(assignments):
            display.render_success("You have answered every item. Thank you! You can close this window.")
        else:
            assignment = assignments[index]
            question = task.build_question(assignment, rubrics_by_name)
            _render_question(question)
            control_data = question.control.build_component_data(answers.get(assignment.item.item))
            panel_data |= {"code": assignment.code, "control": control_data}
            session.control_script = question.control.script
    _mount_component(session, panel_data)


def _find_index(assignments: Sequence[Assignment], code: object) -> int | None:
    return next((index for index, assignment in enumerate(assignments) if assignment.code == code), None)


def _mount_component(session: _RaterSession, panel_data: dict[str, Any]) -> None:
    def store_request() -> None:
        session.request = st.session_state[_COMPONENT_KEY].get("request")

    # Streamlit shares components between sessions by name, so each script needs its own.
    name = f"annotation_panel_{zlib.crc32(session.control_script.encode()):x}"
    mount = st.components.v2.component(name, js=f"{_SCRIPT}\n{session.control_script}", css=_STYLE)
    session.render_count += 1  # changed data makes the panel accept input again, also after an error
    mount(key=_COMPONENT_KEY, data=panel_data | {"renderCount": session.render_count}, on_request_change=store_request)


def _render_question(question: Question) -> None:
    source = [Passage("Source", question.source)] if question.source else []
    rows = [(passage.label, _render_passage(passage)) for passage in (*source, *question.translations)]
    st.html(f'<style>{_STYLE}</style><div class="question">{markup.render_card(question.prompt, rows)}</div>')


def _render_passage(passage: Passage) -> str:
    if passage.highlight:
        return markup.render_highlighted_text(passage.text, [Span(*passage.highlight, "target")])
    return markup.render_highlighted_text(passage.text) if passage.text.strip() else markup.EMPTY_TEXT_NOTE
