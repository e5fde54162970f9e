"""Scores by the documents' original language, and tests of whether the system ranking depends on it."""

import math
from dataclasses import replace
from itertools import combinations
from statistics import NormalDist

import numpy as np

from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import ALPHA, apply_holm_correction
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import get_criteria, get_metrics
from mtassay.queries.core.table import SAMPLE_SIZE, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.scores.corpus_scores import compute_system_scores
from mtassay.queries.scores.ranking import P_ADJUSTED, Ranking, SignificanceOptions, get_ranking
from mtassay.queries.translationese.original_languages import (
    ORIGLANG,
    PART,
    OriginSubset,
    has_original_languages,
    list_origin_subsets,
    split_by_direction,
)

SIGNIFICANT_REVERSAL, NONSIGNIFICANT_REVERSAL, DIFFERENCE_CHANGED, ORDER_UNCHANGED = (
    "flips",
    "swaps, not significant",
    "same order, other gap",
    "holds",
)
UNKNOWN_ORIGLANG_NOTE = "No document's original language is known. Set it under Translationese › Label and derive."


@cache_by_judgment_revision
def build_translationese_table(context: QueryContext) -> Table:
    """Return one row per system and original-language subset, with every metric and human criterion. A reference has
    rows only where it was rated.
    """
    available_definitions = [*get_metrics(context).values(), *get_criteria(context).values()]
    definitions = [*{**METRICS, **get_metrics(context)}.values(), *get_criteria(context).values()]
    rows, notes = [], [] if has_original_languages(context) else [UNKNOWN_ORIGLANG_NOTE]
    for subset in list_origin_subsets(context):
        results = [
            compute_system_scores(subset.context, definition) if definition in available_definitions else ({}, ())
            for definition in definitions
        ]
        values = [scores for scores, _ in results]
        notes += [f"{subset.label}: {note}" for _, score_notes in results for note in score_notes]
        systems = [
            system
            for system in context.selected_systems
            if system in context.outputs or any(system in scores for scores in values)
        ]
        segment_count = len(subset.context.segments)
        rows += [
            (
                system.name,
                subset.name,
                subset.origin_type,
                segment_count,
                *(score_by_system.get(system) for score_by_system in values),
                subset.origlangs,
            )
            for system in systems
        ]
    columns: tuple[Column | str, ...] = (
        SYSTEM,
        ORIGLANG,
        PART,
        replace(SAMPLE_SIZE, help="The part's segments."),
        *map(Column.from_definition, definitions),
        "origlangs",
    )
    table = Table.from_rows("Scores by original language", columns, rows, notes).with_legend(
        *get_metric_signatures(context)
    )
    return table.select_rows(
        sorted(range(len(table)), key=lambda row: (table["system"][row].lower(), table["system"][row]))
    )


@cache_by_judgment_revision
def build_subset_score_table(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> Table:
    """Return each system's score and confidence interval in each subset, best first within the subset."""
    rows = []
    for subset in list_origin_subsets(context):
        if ranking := get_ranking(subset.context, definition, significance_options):
            estimates = (ranking.estimates.scores, ranking.estimates.low, ranking.estimates.high)
            for rank, index in enumerate(ranking.rank_order.tolist(), 1):
                system_name = ranking.systems[index].name
                rows.append(
                    (system_name, subset.label, rank, *(values[index] for values in estimates), subset.origlangs)
                )
    low, high = build_interval_columns(definition.decimals)
    columns = (
        SYSTEM,
        PART,
        Column("rank", "Rank"),
        Column.from_definition(definition, "score"),
        low,
        high,
        "origlangs",
    )
    return Table.from_rows(f"{definition.label} by original language", columns, rows)


def _get_score_difference(ranking: Ranking, system_a: str, system_b: str) -> tuple[float, float, float]:
    """Return the advantage of `system_a` over `system_b`, its standard error and its p-value."""
    names = [system.name for system in ranking.systems]
    pair, estimates = (names.index(system_a), names.index(system_b)), ranking.estimates
    standard_error = (estimates.delta_high[pair] - estimates.delta_low[pair]) / (
        2 * NormalDist().inv_cdf(1 - ALPHA / 2)
    )
    return ranking.definition.direction * estimates.delta[pair], standard_error, estimates.p_value[pair]


@cache_by_judgment_revision
def build_rank_reversal_table(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> Table:
    """Return one row per system pair, significant reversals first.

    A reversal is significant if each system is significantly better in one subset, so its p-value is the larger of
    the two. The subsets share no segment, so their variances add.
    """
    direction_subsets: tuple[OriginSubset, ...] = split_by_direction(context) or ()
    rankings = [
        ranking
        for subset in direction_subsets
        if (ranking := get_ranking(subset.context, definition, significance_options))
    ]
    names = []
    if len(rankings) == 2:
        ranked_systems = (rankings[0].systems[index] for index in rankings[0].rank_order)
        names = [system.name for system in ranked_systems if system in rankings[1].systems]
    pairs, pair_results = list(combinations(names, 2)), []
    for a, b in pairs:
        (original_delta, original_error, original_p), (translated_delta, translated_error, translated_p) = (
            _get_score_difference(ranking, a, b) for ranking in rankings
        )
        combined_error = math.hypot(original_error, translated_error)
        p_change = (
            math.erfc(abs(original_delta - translated_delta) / combined_error / math.sqrt(2))
            if combined_error > 0
            else math.nan
        )
        pair_results.append(
            (
                original_delta,
                translated_delta,
                max(original_p, translated_p) if original_delta * translated_delta < 0 else 1.0,
                p_change,
            )
        )
    original_deltas, translated_deltas, p_reversals, p_changes = np.array(pair_results).reshape(-1, 4).T
    p_reversals, p_changes = apply_holm_correction(p_reversals), apply_holm_correction(p_changes)
    outcome_labels = (SIGNIFICANT_REVERSAL, NONSIGNIFICANT_REVERSAL, DIFFERENCE_CHANGED, ORDER_UNCHANGED)
    outcomes = np.select(
        [p_reversals < ALPHA, original_deltas * translated_deltas < 0, p_changes < ALPHA], [0, 1, 2], 3
    )
    help_text = f"How much better A is than B on {definition.label}."
    cells = {
        Column("system_a", "System A"): [a for a, _ in pairs],
        Column("system_b", "System B"): [b for _, b in pairs],
        Column(
            "original", "Lead: original", f"{help_text} On source-original text.", definition.decimals + 1
        ): original_deltas,
        Column(
            "translated", "Lead: translated", f"{help_text} On translated text.", definition.decimals + 1
        ): translated_deltas,
        Column("outcome", "The order"): [outcome_labels[outcome] for outcome in outcomes],
        replace(
            P_ADJUSTED, label="p: flip", help="Under 0.05, each system is significantly ahead in one part."
        ): p_reversals,
        Column("p_change", "p: other gap", "Under 0.05, the lead differs between the parts.", 4): p_changes,
    }
    table = Table.from_columns(
        f"Flips of the ranking by {definition.label}", cells, ["Both p-values have Holm's correction."]
    )
    return table.select_rows(np.argsort(outcomes, kind="stable").tolist())
