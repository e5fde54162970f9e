"""The summary sentences about scores: rankings, pairwise comparisons and changes across test sets."""

from collections.abc import Sequence

import numpy as np

from mtassay.core.formatting import format_count, format_list, isolate_bidi_text
from mtassay.measures.arrays import FloatArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.intervals import ALPHA
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import Criterion
from mtassay.queries.core.table import Table
from mtassay.queries.scores.cross_testset import BETTER, NO_SIGNIFICANT_CHANGE, WORSE
from mtassay.queries.scores.leaderboard import SMALL_SAMPLE_THRESHOLD
from mtassay.queries.scores.ranking import Ranking
from mtassay.queries.scores.system_comparison import PairwiseComparison, build_differences_table, build_outcomes_table

_MAX_NAME_LIST_LENGTH = 100  # characters


def describe_power(ranking: Ranking, min_detectable_difference: float) -> str:
    return (
        f"With {ranking.segment_count:,} segments, the minimum detectable difference (80% power) "
        f"at the top is about {min_detectable_difference:.2g}."
    )


def summarize_system_changes(changes: Table, definition: ScoreDefinition, new_name: str, old_name: str) -> str:
    if not len(changes):
        return f"No test set has {definition.label} scores for both {new_name} and {old_name}."
    return f"{new_name} against {old_name} on {definition.label}: {summarize_changes(changes, 'testset')}."


def summarize_testset_changes(changes: Table, definition: ScoreDefinition, earlier_name: str) -> list[str]:
    if not len(changes):
        return ["There is nothing to compare.", *changes.notes]
    return [f"Since {earlier_name}, on {definition.label}: {summarize_changes(changes, 'system')}."]


def summarize_unpaired_ranking(
    names: list[str], p_adjusted: FloatArray, means: FloatArray, definition: Criterion
) -> str:
    """Describe `names`, best first. The first is called best only if it beats every other system in `p_adjusted`."""
    if not names:
        return f"Nothing in this selection has a score on {definition.label}."
    if len(names) == 1:
        return f"{names[0]} scores {means[0]:.{definition.decimals}f} on {definition.label}."
    if not (p_adjusted < ALPHA).any():
        return f"{format_list(names)} show no significant difference on {definition.label}."
    if tied_names := [name for name, p_value in zip(names[1:], p_adjusted[0, 1:], strict=True) if not p_value < ALPHA]:
        return _describe_inconclusive_lead(names[0], tied_names, definition)
    return f"{names[0]} is best on {definition.label}."


def _describe_inconclusive_lead(leader_name: str, tied_names: Sequence[str], definition: ScoreDefinition) -> str:
    return (
        f"{leader_name} leads on {definition.label}, "
        f"with no significant difference from {format_system_names(tied_names)}."
    )


def describe_top_engines(testset_table: Table, definition: ScoreDefinition) -> str:
    """Return a sentence that names the most frequently top-ranked engines in `testset_table`."""
    top_table = testset_table.filter_rows(is_top=True)
    if not len(top_table):
        return f"No test set has two engines with {definition.label} scores."
    max_top_count = max(map(top_table["system"].count, top_table["system"]))
    names = [name for name in dict.fromkeys(top_table["system"]) if top_table["system"].count(name) == max_top_count]
    ranked_testsets = {
        row["testset"] for row in testset_table.to_rows() if row["system"] in names and row["is_top"] is not None
    }
    frequency_text = f"{max_top_count} of {format_count(len(ranked_testsets), 'test set')}"
    verb = "is" if len(names) == 1 else "are each"
    return f"{format_list(names)} {verb} best or tied for best on {definition.label} in {frequency_text}."


def summarize_changes(changes_table: Table, label_column: str) -> str:
    """Return text such as `better for A and B; worse for C`, with names from `label_column` of `changes_table`."""
    preposition = "for" if label_column == "system" else "in"
    groups = (
        (change, changes_table.filter_rows(change=change)[label_column])
        for change in (BETTER, WORSE, NO_SIGNIFICANT_CHANGE)
    )
    return "; ".join(f"{change} {preposition} {format_list(names, 4)}" for change, names in groups if names)


def summarize_ranking(ranking: Ranking) -> str:
    """Return one or two sentences that name the best systems. Only a significant difference is reported as a win."""
    definition, scores, order = ranking.definition, ranking.estimates.scores, ranking.rank_order.tolist()
    best_index = order[0]
    if len(order) == 1:
        return (
            f"{ranking.systems[best_index].name} scores "
            f"{scores[best_index]:.{definition.decimals}f} on {definition.label}."
        )
    top_indices = get_top_system_indices(ranking)
    top_names = [ranking.systems[index].name for index in top_indices]
    if len(top_indices) == len(order):
        subject = format_list(top_names) if len(top_indices) <= 3 else f"All {len(top_indices)} systems"
        has_significant_pair = any(ranking.is_significant(a, b) for a in top_indices for b in top_indices)
        sample_size_note = (
            f", with only {format_count(ranking.segment_count, 'segment')}"
            if ranking.segment_count < SMALL_SAMPLE_THRESHOLD
            else ""
        )
        return (
            f"{subject} show no significant difference {'from the leader ' if has_significant_pair else ''}on "
            f"{definition.label}{sample_size_note}."
        )
    runner_up_index = next(index for index in order if index not in top_indices)
    runner_up_name = ranking.systems[runner_up_index].name
    if len(top_indices) == 1:
        difference_text = _format_score_difference(ranking, best_index, runner_up_index)
        return (
            f"{top_names[0]} is best on {definition.label}: it beats {runner_up_name}, the next, by {difference_text}."
        )
    if not is_top_set_first_rank_group(ranking):
        return _describe_inconclusive_lead(top_names[0], top_names[1:], definition)
    tie_clause = f"{format_system_names(top_names)} are tied at the top on {definition.label}"
    if all(ranking.is_significant(index, runner_up_index) for index in top_indices):
        closest_index = min(top_indices, key=lambda index: abs(scores[index] - scores[runner_up_index]))
        subject = "both" if len(top_indices) == 2 else "all"
        return (
            f"{tie_clause}; {subject} beat {runner_up_name} by "
            f"{_format_score_difference(ranking, closest_index, runner_up_index)} or more."
        )
    return (
        f"{tie_clause}; {top_names[0]} beats {runner_up_name} by "
        f"{_format_score_difference(ranking, best_index, runner_up_index)}."
    )


def get_top_system_indices(ranking: Ranking) -> list[int]:
    """Return the indices of the best system and of all systems that do not differ significantly from it, best first."""
    order = ranking.rank_order.tolist()
    return [index for index in order if not ranking.is_significant(order[0], index)]


def is_top_set_first_rank_group(ranking: Ranking) -> bool:
    """Return whether the systems that do not differ significantly from the best one are exactly rank group 1."""
    return set(get_top_system_indices(ranking)) == set(np.flatnonzero(ranking.groups == 1).tolist())


def format_system_names(names: Sequence[str]) -> str:
    """Join `names`, truncating the list if it is longer than `_MAX_NAME_LIST_LENGTH` characters."""
    return format_list(names) if len(format_list(names)) <= _MAX_NAME_LIST_LENGTH else format_list(names, 2)


def _format_score_difference(ranking: Ranking, first_index: int, second_index: int) -> str:
    difference, decimals = abs(ranking.estimates.delta[first_index, second_index]), ranking.definition.decimals
    return f"{difference:.{decimals}f}" if round(difference, decimals) else f"{difference:.1g}"


def summarize_comparison(
    context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition
) -> str | None:
    """Return a sentence about the difference on `definition`, or None if the systems share no scored segment."""
    if rows := build_differences_table(context, comparison).filter_rows(metric=definition.name).to_rows():
        row = rows[0]
        decimals, difference = definition.decimals, abs(row["delta"])
        sign = -1 if row["delta"] < 0 else 1
        interval_text = ""
        if row["low"] is not None:
            low, high = sorted((sign * row["low"], sign * row["high"]))
            interval_text = f" (95% CI {low:z.{decimals}f} to {high:z.{decimals}f})"
        if row["better"]:
            loser_name = (
                comparison.system_b.name if row["better"] == comparison.system_a.name else comparison.system_a.name
            )
            return (
                f"{row['better']} beats {loser_name} by {difference:.{decimals}f} on {definition.label}{interval_text}."
            )
        return (
            f"{comparison.system_a.name} and {comparison.system_b.name} show no significant difference "
            f"on {definition.label}: the gap is {difference:.{decimals}f}{interval_text}."
        )
    return None


def summarize_outcomes(context: QueryContext, comparison: PairwiseComparison, definition: ScoreDefinition) -> str:
    wins, ties, losses = build_outcomes_table(context, comparison, definition)["segments"]
    name_a, name_b = isolate_bidi_text(comparison.system_a.name), isolate_bidi_text(comparison.system_b.name)
    ties_text = "1 is a tie" if ties == 1 else f"{ties:,} are ties"
    return f"By segment, {name_a} wins {wins:,}, {name_b} wins {losses:,}, and {ties_text}."
