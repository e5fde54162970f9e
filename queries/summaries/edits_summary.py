"""The summary sentences about edits and post-edits."""

from textwrap import shorten

from mtassay.core.formatting import format_count
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.edits.edit_counts import EDIT_TYPE_COLUMNS
from mtassay.queries.edits.edit_extraction import EditPair
from mtassay.queries.edits.post_edit_distance import build_hter_table, rank_systems_by_hter
from mtassay.queries.summaries.scores_summary import summarize_ranking


def describe_bleu_wins(name_a: str, name_b: str, wins_a: int, wins_b: int, threshold: float | None) -> str:
    """Describe the numbers of segments won by each system or, given `threshold`, on which it alone exceeds it."""
    count_text = format_count(wins_a, "segment")
    if threshold is None:
        return f"{name_a} has the higher BLEU on {count_text}, and {name_b} on {wins_b:,}."
    return f"Only {name_a} is above BLEU {threshold:g} on {count_text}, and only {name_b} on {wins_b:,}."


def describe_edited_segments(system_name: str, edit_type: str | None, edited_count: int, total_count: int) -> str:
    return f"{system_name} has {edit_type or 'edit'}s in {edited_count:,} of {format_count(total_count, 'segment')}."


def summarize_edit_types(table: Table) -> str:
    """Return a sentence that gives the share of each edit type in `table`."""
    counts = {column.name: sum(table[column.name]) for column in EDIT_TYPE_COLUMNS.values()}
    if not any(table["n"]):
        return "No selected segment has both an output and a text to set it against."
    if not (total := sum(counts.values())):
        return "No edits are needed."
    shares = [f"{name} ({counts[name] / total:.0%})" for name in sorted(counts, key=lambda n: -counts[n])]
    return f"The {total:,} edits are {', '.join(shares[:-1])} and {shares[-1]}."


def describe_largest_rate_difference(table: Table) -> str:
    """Return a sentence that names the edit type whose rate differs most between systems, or "" if no rate differs."""
    rows, differences = [row for row in table.to_rows() if row["rate"] is not None], []
    if not rows:
        return ""
    for column in EDIT_TYPE_COLUMNS.values():
        rates = [(row[f"{column.name}_rate"], row["system"]) for row in rows]
        differences.append((max(rates)[0] - min(rates)[0], column.name, min(rates), max(rates)))
    if not max(differences)[0]:
        return ""
    _, edit_type, (min_rate, best_system), (max_rate, worst_system) = max(differences)
    return (
        f"The systems differ most in {edit_type}: "
        f"{best_system} has {min_rate:.1f} per 100 words, and {worst_system} {max_rate:.1f}."
    )


def describe_most_frequent_edit(table: Table, edit_pair: EditPair, edit_type: str) -> str:
    """Return a sentence that describes the most frequent edit of `edit_type` in `table`."""
    if not len(table):
        return f"{edit_pair.system.name} has no {edit_type}s in the selected segments."
    row = table.get_row(0)
    output, target = (f"“{shorten(row[name] or '', 60, placeholder=' …')}”" for name in ("output", "target"))
    edit_text = {"substitution": f"{output} in place of {target}", "deletion": target}.get(edit_type, output)
    return (
        f"The commonest {edit_type} of {edit_pair.system.name} is {edit_text} ({format_count(row['count'], 'time')})."
    )


def summarize_post_edit_effort(context: QueryContext) -> list[str]:
    """Return the HTER ranking's conclusion, if it can be tested, followed by the HTER of up to three systems."""
    sentences = [
        f"Post-editing {row['system']} took {row['hter']:.1f} edits per 100 words (post-edit distance, HTER), "
        f"and left {row['untouched']:.0%} of {format_count(row['n'], 'segment')} untouched."
        for row in build_hter_table(context).to_rows()
        if row["n"]
    ]
    return [*([summarize_ranking(ranking)] if (ranking := rank_systems_by_hter(context)) else ()), *sentences[:3]]
