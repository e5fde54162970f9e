"""The summary sentences about the effect of the documents' original language."""

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.context import QueryContext
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.translationese.direction_scores import (
    NONSIGNIFICANT_REVERSAL,
    SIGNIFICANT_REVERSAL,
    build_rank_reversal_table,
)
from mtassay.queries.translationese.original_languages import (
    has_original_languages,
    list_origin_subsets,
    split_by_direction,
)
from mtassay.queries.translationese.text_comparison import build_length_ratio_table


def summarize_directions(
    context: QueryContext, definition: ScoreDefinition | None, significance_options: SignificanceOptions
) -> list[str]:
    if not has_original_languages(context):
        return [
            "The documents' original language is not known, so the test set cannot be split by it.",
            "Set it under “Label and derive”, or import it with the documents.",
        ]
    if not split_by_direction(context):
        origin_type = list_origin_subsets(context)[0].origin_type
        return [f"All text of known origin is {origin_type} here, so there are no two directions to compare."]
    if not definition:
        return ["This test set mixes directions. With an output and a reference, each is scored apart."]
    return [describe_rank_reversals(context, definition, significance_options)]


def describe_mixed_directions(context: QueryContext) -> str | None:
    """Return the Overview's warning if the selection mixes original and translated sources, and None otherwise."""
    if not (direction_subsets := split_by_direction(context)):
        return None
    translated_subset = direction_subsets[1]
    translated_count, total_count = int(translated_subset.context.filter_mask.sum()), int(context.filter_mask.sum())
    languages = format_list(translated_subset.origlangs)
    return (
        "This test set mixes directions: "
        f"{translated_count:,} of {total_count:,} segments were first written in {languages}, "
        "so their source is itself a translation. The Translationese page scores each part."
    )


def describe_rank_reversals(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> str:
    table = build_rank_reversal_table(context, definition, significance_options)
    if not len(table):
        return f"Fewer than two systems have {definition.label} scores in both directions, so no ranking can flip."
    if reversal_rows := table.filter_rows(outcome=SIGNIFICANT_REVERSAL).to_rows():
        a, b = reversal_rows[0]["system_a"], reversal_rows[0]["system_b"]
        verb = "does" if len(reversal_rows) == 2 else "do"
        other_pairs_text = (
            f" So {verb} {format_count(len(reversal_rows) - 1, 'other pair')}." if len(reversal_rows) > 1 else ""
        )
        reversal_text = f"{a} beats {b} on source-original text and loses to it on translated text"
        return f"The ranking by {definition.label} flips significantly: {reversal_text}.{other_pairs_text}"
    if swap_count := len(table.filter_rows(outcome=NONSIGNIFICANT_REVERSAL)):
        pairs_text = (
            f"{swap_count} of {format_count(len(table), 'pair')} of systems {'swaps' if swap_count == 1 else 'swap'}"
        )
        return f"By {definition.label}, {pairs_text} order between the two directions, but none significantly."
    return f"The ranking by {definition.label} is the same on source-original and on translated text."


def describe_length_ratios(context: QueryContext) -> str:
    """Describe the length ratio in both translation directions for the first reference or, without one, the first
    output.
    """
    table, direction_subsets = build_length_ratio_table(context), split_by_direction(context) or ()
    system_name = table["system"][0]
    rows = [
        row
        for subset in direction_subsets
        for row in table.filter_rows(system=system_name, part=subset.label).to_rows()
        if row["ratio"]
    ]
    if len(rows) < 2:
        return ""
    original_ratio, translated_ratio = (f"{row['ratio']:.2f}" for row in rows)
    return (
        f"For each source word, {system_name} has {original_ratio} words where the source is the original, "
        f"and {translated_ratio} where the source is a translation."
    )
