"""Scores of groups of systems: the training runs of one system, or the engines of a family."""

import re
from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Literal

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import FloatArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.intervals import invert_bootstrap_test
from mtassay.measures.stats.resampling import (
    MIN_BOOTSTRAP_UNITS,
    RESAMPLE_COUNT,
    RESAMPLES_PER_PAIR,
    apply_holm_correction,
    assign_blocks,
    compute_bootstrap_null,
    compute_p_values,
    compute_replicates,
)
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_rankable_definitions, require_score_definition
from mtassay.queries.core.segment_statistics import SegmentStatistics, get_segment_statistics
from mtassay.queries.core.table import METRIC, Column, Table, build_interval_columns
from mtassay.queries.scores.ranking import P_ADJUSTED
from mtassay.queries.scores.resampling_units import assign_units
from mtassay.queries.translationese.original_languages import ORIGLANG, PART, list_origin_subsets

GroupingMode = Literal["auto", "run", "family"]
_RUN_NAME_PATTERN = re.compile(r"(.+?)(?:[-_. ]+(?:run|seed)[-_. ]?|\s*#)\d+", re.IGNORECASE)


def group_systems(context: QueryContext, by: GroupingMode = "auto") -> dict[str, list[System]]:
    """Group the outputs by run or by family. A system without a group forms its own.

    Runs have names that differ only in a suffix such as `-run2`, `.seed7` or `#3`. `by="auto"` uses runs if there are
    any, and families otherwise.
    """
    group_names = {
        s: run_match[1] if (run_match := _RUN_NAME_PATTERN.fullmatch(s.name)) else s.name for s in context.outputs
    }
    if by == "family" or (by == "auto" and len(set(group_names.values())) == len(group_names)):
        group_names = {system: system.family or system.name for system in context.outputs}
    return {name: [s for s in group_names if group_names[s] == name] for name in sorted(set(group_names.values()))}


def list_grouping_modes(context: QueryContext) -> dict[str, str]:
    """Return the labels of the grouping modes that apply to the selected outputs, keyed by mode."""
    mode_labels = {"family": "Family"} if any(system.family for system in context.outputs) else {}
    if len(group_systems(context, "run")) < len(context.outputs):
        mode_labels["run"] = "Runs of one system"
    return mode_labels


def _get_member_indices(context: QueryContext, statistics: SegmentStatistics, by: GroupingMode) -> dict[str, list[int]]:
    indices_by_group = {
        name: [statistics.systems.index(system) for system in systems if system in statistics.systems]
        for name, systems in group_systems(context, by).items()
    }
    return {name: members for name, members in indices_by_group.items() if members and statistics}


@cache_by_judgment_revision
def build_system_group_table(
    context: QueryContext, metric_names: tuple[str, ...] = (), grouping: GroupingMode = "auto"
) -> Table:
    """Return one row per group, original-language subset and metric. For an even number of runs, the median is the
    worse of the middle two.
    """
    definitions = [require_score_definition(context, name) for name in metric_names] or list(
        get_rankable_definitions(context).values()
    )
    rows = []
    notes: list[str] = []
    for definition in definitions:
        for subset in list_origin_subsets(context):
            statistics = get_segment_statistics(subset.context, definition)
            scores, notes = statistics.compute_corpus_scores(), [*notes, *statistics.notes]
            indices_by_group = _get_member_indices(context, statistics, grouping)
            oriented_scores = {
                name: definition.direction * scores[members].mean() for name, members in indices_by_group.items()
            }
            for name, members in sorted(indices_by_group.items(), key=lambda group: -oriented_scores[group[0]]):
                member_scores = scores[members]
                median_index = members[
                    np.argsort((definition.direction or 1) * member_scores, kind="stable")[
                        (len(member_scores) - 1) // 2
                    ]
                ]
                summary_values = (
                    member_scores.mean(),
                    member_scores.std(ddof=1) if len(member_scores) > 1 else None,
                    member_scores.min(),
                    member_scores.max(),
                )
                subset_cells = (subset.name, subset.origin_type, subset.label, subset.origlangs)
                rows.append(
                    (
                        name,
                        definition.name,
                        *subset_cells,
                        len(member_scores),
                        *summary_values,
                        statistics.systems[median_index].name,
                    )
                )
    decimals = max((definition.decimals + 1 for definition in definitions), default=2)
    summary_labels = {"mean": "Mean", "sd": "SD", "min": "Lowest", "max": "Highest"}
    columns: tuple[Column | str, ...] = (
        *(Column("system", "Group"), METRIC, ORIGLANG, PART, "part label", "origlangs"),
        Column("runs", "Members", "How many runs or engines the figures are of."),
        *(Column(name, label, decimals=decimals) for name, label in summary_labels.items()),
        Column("median_run", "Median run", "The member in the middle: the one to read or to rate."),
    )
    return Table.from_rows(
        "Runs and families" + (f" on {definitions[0].label}" if len(definitions) == 1 else ""), columns, rows, notes
    )


def _compute_score_replicates(
    context: QueryContext, statistics: SegmentStatistics, group_count: int
) -> tuple[FloatArray, FloatArray]:
    """Return the bootstrap and the leave-one-out scores, indexed by system and replicate."""
    units = assign_units(context, statistics.segments, "auto", group_count)
    return compute_replicates(
        statistics.sum_by_unit(assign_blocks(units.count)[units.indices]),
        statistics.definition.compute_score,
        max(RESAMPLE_COUNT, RESAMPLES_PER_PAIR * comb(group_count, 2)),
    )


@cache_by_judgment_revision
def build_group_comparison_table(context: QueryContext, definition: ScoreDefinition, by: GroupingMode) -> Table:
    """Test the difference of means for each pair of groups in each subset, by a paired bootstrap.

    All rows are one family for Holm's correction.

    The bootstrap holds the members fixed, so column `apart` reports whether every member of one group beats every
    member of the other.
    """
    rows = []
    for subset in list_origin_subsets(context):
        statistics = get_segment_statistics(subset.context, definition)
        members = _get_member_indices(context, statistics, by)
        if len(members) < 2:
            continue
        oriented_scores = definition.direction * statistics.compute_corpus_scores()
        replicates = _compute_score_replicates(subset.context, statistics, len(members))
        ranked_groups = sorted(members, key=lambda name: -oriented_scores[members[name]].mean())
        for better_group, worse_group in combinations(ranked_groups, 2):
            a, b = members[better_group], members[worse_group]
            delta = np.array([oriented_scores[a].mean() - oriented_scores[b].mean()])
            null_deltas = compute_bootstrap_null(
                delta, *(definition.direction * (r[a].mean(axis=0) - r[b].mean(axis=0))[None] for r in replicates)
            )
            test_cells = np.concatenate(
                [*invert_bootstrap_test(delta, null_deltas), compute_p_values(delta, null_deltas)]
            )
            if len(statistics.segments) < MIN_BOOTSTRAP_UNITS:
                test_cells[:] = np.nan
            is_separated = bool(oriented_scores[a].min() > oriented_scores[b].max())
            rows.append([subset.label, better_group, worse_group, delta[0], *test_cells, is_separated])
    for row, adjusted_p_value in zip(
        rows, apply_holm_correction(np.array([row[-2] for row in rows], float)), strict=True
    ):
        row[-2] = adjusted_p_value
    difference_column = Column("lead", f"Lead in {definition.label}", "Between the means of the two groups.")
    columns = (
        *(PART, Column("ahead", "Ahead"), Column("behind", "Behind")),
        replace(difference_column, decimals=definition.decimals + 1),
        *build_interval_columns(definition.decimals + 1),
        P_ADJUSTED,
        Column("apart", "Every member ahead", "Whether the worst of one group beats the best of the other."),
    )
    has_untested_pair = any(row[-2] != row[-2] for row in rows)
    notes = [f"A test needs {MIN_BOOTSTRAP_UNITS} segments."] if has_untested_pair else []
    return Table.from_rows("Group against group", columns, rows, notes)
