"""The Ratings page: human scores, error annotations, preferences and verdicts on edits."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.pages.components import display, sidebar, url, widgets
from mtassay.pages.views.ratings import errors_tab, scores_tab, vote_tabs
from mtassay.queries.agreement.rater_panels import get_questions
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.human.error_analysis import list_annotated_criteria
from mtassay.queries.human.judgment_arrays import EDITS, PREFERENCE

TABS = {
    "scores": ("Scores", scores_tab.render_tab),
    "errors": ("Errors", errors_tab.render_tab),
    "preferences": ("Preferences", vote_tabs.render_preferences_tab),
    "verdicts": ("Edits to fix", vote_tabs.render_verdicts_tab),
}
METHODS = {
    "scores": """
A segment's score is the mean over its raters, and a system's is the mean over segments. Systems are
compared on the segments that were rated for all of them, by paired resampling with Holm's correction, as on
the Overview. **Standardised** scores take out how strict each rater is: a score minus that rater's mean,
over their standard deviation. That is fair only if each rater saw a like mix of systems. **MQM** is a
penalty: 25 for a non-translation or a critical error, 5 for a major error, 1 for a minor one and 0.1 for
minor punctuation.
""",
    "errors": """
Errors are averaged over the raters of a translation, and then over the segments that were read for all
systems. A translation in which a rater marked nothing counts with no errors. Marked faults of the source
text are not held against a system.
""",
    "preferences": """
Each segment counts once, for the side that more of its raters chose, since raters of one segment are not
independent. Where two systems wrote the same text, the segment is **identical** whatever raters said. The
**sign test** is two-sided and leaves out identical and equal segments. Holm's correction allows for the
number of pairs.
""",
    "verdicts": """
An edit is a place where an output differs from the reference. Raters saw it without the reference and said
whether they would change it. It counts as one to fix if more than half of its raters would. A line is
Wilson's 95% confidence interval.
""",
}

context = sidebar.select_context()
has_data_by_tab = {
    "scores": get_criteria(context),
    "errors": list_annotated_criteria(context),
    "preferences": PREFERENCE in get_questions(context),
    "verdicts": EDITS in get_questions(context),
}
if not any(has_data_by_tab.values()):
    raise MissingDataError(
        "Nobody has rated this test set yet. Import scores, or collect some on the Rate page.", "scores"
    )
summary_container = st.container()
tab = widgets.select_tab({name: label for name, (label, _) in TABS.items() if has_data_by_tab[name]})
_, render_tab = TABS[tab]
render_tab(context, summary_container)
method_notes = [] if tab == "scores" else [f"A link to Segments opens up to {url.MAX_LINKED_SEGMENTS} of them."]
display.render_method_note(METHODS[tab], method_notes)
