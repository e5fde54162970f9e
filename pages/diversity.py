"""The Diversity page: each translation's lexical diversity, compared with the reference's."""

import streamlit as st

from mtassay.core.errors import MissingDataError
from mtassay.measures.text.lemmatization import has_lemmatizer
from mtassay.pages.components import display, selectors, sidebar, widgets
from mtassay.pages.views.diversity import tabs
from mtassay.queries.diversity.diversity_tables import build_diversity_table
from mtassay.queries.summaries.diversity_summary import describe_measure_disagreement, summarize_diversity

METHOD = """
Words are counted in lower case and without punctuation, on the segments that all translations have. The
measures equal those of the `lexical-diversity` package on the same words. **More varied is not better**: a
system that renders one term in many ways scores high too, which the Terms page shows. The opening sentence
rests on MATTR, which does not depend on length, with a paired test over runs of segments and Holm's
correction. Frequencies in general language are from `wordfreq`.
"""
TABS = {
    "measures": ("Measures", tabs.render_measures_tab),
    "domains": ("By domain", tabs.render_domains_tab),
    "growth": ("Equal length", tabs.render_growth_tab),
    "frequency": ("Common and rare", tabs.render_frequency_tab),
    "words": ("Distinctive words", tabs.render_words_tab),
}

context = sidebar.select_context()
if not context.selected_systems:
    raise MissingDataError("There is no translation to measure. Import a system's output or a reference.")
summary_container = st.container()
tab = widgets.select_tab({name: label for name, (label, _) in TABS.items()})
controls = widgets.create_row()
with controls:
    unit_labels = {"forms": "Word forms", "lemmas": "Lemmas"}
    can_use_lemmas = tab != "frequency" and has_lemmatizer(context.testset.pair.target)
    help_text = "A lemma joins the forms of a word: go, goes and went."
    use_lemmas = can_use_lemmas and widgets.select_segmented("Count", "count", unit_labels, help=help_text) == "lemmas"
    reference = selectors.select_reference(context)
with summary_container:
    display.render_summary(
        summarize_diversity(context, reference, use_lemmas),
        describe_measure_disagreement(build_diversity_table(context, use_lemmas)),
    )
_, render_tab = TABS[tab]
render_tab(tabs.DiversityView(context, reference, use_lemmas, controls))
display.render_method_note(METHOD)
