"""Text descriptions of the current selection."""

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.text.lexicon import UNSPACED_LANGUAGES
from mtassay.queries.core.context import QueryContext


def describe_pair_and_size(context: QueryContext) -> list[str]:
    total_count, selected_count = context.testset.segment_count, len(context.segments)
    segments_text = (
        format_count(total_count, "segment")
        if selected_count == total_count
        else f"{selected_count:,} of {format_count(total_count, 'segment')}"
    )
    return [str(context.testset.pair), format_count(len(context.outputs), "system"), segments_text]


def describe_selection(context: QueryContext) -> list[str]:
    """Return phrases that describe the selection, for output that is displayed without the sidebar."""
    selection = context.selection
    names_by_filter = {
        "reference": [system.name for system in context.references],
        "domain": selection.domains,
        "document": selection.documents,
        "original language": selection.origlangs,
    }
    descriptions = describe_pair_and_size(context)
    descriptions += [
        f"{filter_label}{'s' if len(names) > 1 else ''}: {format_list(names, 20)}"
        for filter_label, names in names_by_filter.items()
        if names
    ]
    descriptions += describe_character_tokenization(context)
    length_bounds = {"at least": selection.min_words, "at most": selection.max_words}
    return descriptions + [
        f"{bound_label} {format_count(word_count, 'source word')}"
        for bound_label, word_count in length_bounds.items()
        if word_count is not None
    ]


def format_selection_caption(context: QueryContext) -> str:
    """Return a one-line caption of the test set and selection, for exported files."""
    return " · ".join([context.testset.name, *describe_selection(context)])


def describe_character_tokenization(context: QueryContext) -> list[str]:
    """Return a phrase for each language of the pair whose word counts are character counts."""
    pair = context.testset.pair.strip_regions()
    return [
        f"a “word” of {language_code} is a character"
        for language_code in (pair.source, pair.target)
        if language_code in UNSPACED_LANGUAGES - {"ja"}
    ]
