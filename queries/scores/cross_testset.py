"""Comparisons of systems, matched by name, across all test sets.

Scores of different texts are never compared: each test set is ranked separately, and two test sets are compared only
on their shared segments.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.catalog import ENGINE, System, TestSet, list_systems, list_testsets
from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import IntArray
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import ALPHA, apply_holm_correction
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import Criterion, get_rankable_definitions
from mtassay.queries.core.segment_statistics import SegmentStatistics, get_segment_statistics
from mtassay.queries.core.selection import Selection
from mtassay.queries.core.table import SAMPLE_SIZE, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.scores.ranking import (
    P_ADJUSTED,
    P_VALUE,
    RANK_GROUP,
    Ranking,
    SignificanceOptions,
    get_ranking,
    rank_systems,
)

TESTSET = Column("testset", "Test set")
PAIR = Column("pair", "Language pair")
CHANGE = Column(
    "change", "Verdict", "Better or worse only if that is statistically significant after Holm's correction."
)
BETTER, WORSE, NO_SIGNIFICANT_CHANGE = "better", "worse", "no significant change"


def _create_unfiltered_context(context: QueryContext, testset: TestSet) -> QueryContext:
    return QueryContext(context.db, Selection(testset.name), testset, tuple(list_systems(context.db, testset.id)))


def _get_engines(context: QueryContext) -> list[System]:
    return [system for system in context.outputs if system.role == ENGINE]


def _iter_testset_rankings(
    context: QueryContext, definition: ScoreDefinition, engine_names_filter: Sequence[str]
) -> Iterator[tuple[TestSet, Ranking]]:
    """Yield each test set that has `definition`, with the ranking of its engines, sorted by language pair. An empty
    `engine_names_filter` selects all engines.
    """
    for testset in sorted(list_testsets(context.db), key=lambda testset: str(testset.pair)):
        unfiltered_context = _create_unfiltered_context(context, testset)
        present_names = tuple(
            s.name for s in _get_engines(unfiltered_context) if not engine_names_filter or s.name in engine_names_filter
        )
        testset_definition = get_rankable_definitions(unfiltered_context).get(definition.name)
        if present_names and testset_definition and testset_definition.direction == definition.direction:
            filtered_context = (
                unfiltered_context
                if len(present_names) == len(unfiltered_context.outputs)
                else unfiltered_context.with_selection(systems=present_names)
            )
            if ranking := get_ranking(filtered_context, testset_definition, SignificanceOptions()):
                yield testset, ranking


def list_engine_names(context: QueryContext) -> list[str]:
    """Return the engine names of all test sets. The current test set's come first, in reverse import order."""
    return context.db.fetch_column(
        """SELECT name FROM system WHERE role = $engine GROUP BY name
        ORDER BY max(system_id) FILTER (testset_id = $testset) DESC NULLS LAST, name""",
        engine=ENGINE,
        testset=context.testset.id,
    )


def build_testset_scores_table(context: QueryContext, definition: ScoreDefinition) -> Table:
    """Build a table with one row for each engine and test set, the most frequently top-ranked engines first.

    `shade` is 1 for a top-ranked engine, and decreases to -1 for the test set's last engine if that is significantly
    worse.
    """
    rows, notes = [], []
    for testset, ranking in _iter_testset_rankings(context, definition, context.selection.systems):
        scores, best_index = ranking.estimates.scores, int(ranking.rank_order[0])
        gaps = np.abs(scores - scores[best_index])
        for index, system in enumerate(ranking.systems):
            is_top = None if len(scores) == 1 else not ranking.is_significant(best_index, index)
            shade = 0 if is_top is None else 1 if is_top else -gaps[index] / gaps.max()
            values = (scores[index], gaps[index], ranking.groups[index], is_top, len(scores), ranking.segment_count)
            rows.append((system.name, str(testset.pair), testset.name, *values, shade))
        notes += [f"{testset.name}: {note}" for note in ranking.notes]
    if unscored_testsets := [t.name for t in list_testsets(context.db) if t.name not in {row[2] for row in rows}]:
        notes.append(f"These engines have no {definition.label} scores in {format_list(unscored_testsets)}.")
    shades_by_system = {row[0]: [other_row[-1] for other_row in rows if other_row[0] == row[0]] for row in rows}
    sort_keys = {
        name: (-system_shades.count(1), -len(system_shades), -sum(system_shades), name)
        for name, system_shades in shades_by_system.items()
    }
    columns = (
        *(SYSTEM, PAIR, TESTSET, Column.from_definition(definition, "score")),
        Column("behind", "Behind the best", "The gap to the test set's best engine.", definition.decimals),
        RANK_GROUP,
        Column("is_top", "At the top", "Whether it is the best, or not significantly worse than the best."),
        Column("engines", "Engines", "How many engines are compared on the test set."),
        *(SAMPLE_SIZE, "shade"),
    )
    rows.sort(key=lambda row: sort_keys[row[0]])
    return Table.from_rows(f"{definition.label} in each test set", columns, rows, notes)


def build_language_pair_table(testset_table: Table) -> Table:
    """Build a table of the engines that are top-ranked in every test set of a language pair that contains them.
    `testset_table` comes from `build_testset_scores_table`.
    """
    rows = []
    for pair in sorted(set(testset_table["pair"])):
        pair_table = testset_table.filter_rows(pair=pair)
        top_names = pair_table.filter_rows(is_top=True)["system"]
        always_top_names = [
            name for name in dict.fromkeys(top_names) if not len(pair_table.filter_rows(system=name, is_top=False))
        ]
        testset_count = len(set(pair_table["testset"]))
        labels = [
            name + (f" ({top_names.count(name)} of {testset_count})" if top_names.count(name) < testset_count else "")
            for name in always_top_names
        ]
        rows.append((pair, testset_count, len(set(pair_table["system"])), ", ".join(labels) or None))
    help_text = "Best or tied for best on every test set of the pair on which it has a rival."
    count_columns = (Column("testsets", "Test sets"), Column("engines", "Engines"))
    return Table.from_rows("By language pair", (PAIR, *count_columns, Column("top", "At the top", help_text)), rows)


def _build_changes_table(
    title: str,
    label_columns: Sequence[Column],
    definition: ScoreDefinition,
    comparisons: Sequence[tuple[Sequence[str], Ranking, int]],
    notes: Sequence[str],
) -> Table:
    """Build a table of score changes. Each item of `comparisons` holds a row's labels, the ranking of two systems,
    and the index of the newer system in it.
    """
    adjusted_p_values = apply_holm_correction(
        np.array([ranking.estimates.p_value[0, 1] for _, ranking, _ in comparisons])
    )
    rows = []
    for (row_labels, ranking, new_index), adjusted_p_value in zip(comparisons, adjusted_p_values, strict=True):
        estimates, old_index = ranking.estimates, 1 - new_index
        delta_values = [
            matrix[new_index, old_index]
            for matrix in (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value)
        ]
        change = (
            NO_SIGNIFICANT_CHANGE
            if not adjusted_p_value < ALPHA
            else BETTER
            if delta_values[0] * definition.direction > 0
            else WORSE
        )
        significance_marker = "" if change == NO_SIGNIFICANT_CHANGE else "*"
        rows.append(
            (
                *row_labels,
                change,
                *estimates.scores[[old_index, new_index]],
                *delta_values,
                adjusted_p_value,
                ranking.segment_count,
                significance_marker,
            )
        )
    score_columns = (
        Column("old", "Before"),
        Column("new", "After"),
        Column("delta", "Change"),
        *build_interval_columns(None),
    )
    adjusted_p_column = replace(P_ADJUSTED, help="p, corrected for the number of rows. Under 0.05 is significant.")
    columns = (
        *label_columns,
        CHANGE,
        *(replace(c, decimals=definition.decimals) for c in score_columns),
        P_VALUE,
        adjusted_p_column,
    )
    table = Table.from_rows(title, (*columns, SAMPLE_SIZE, "delta_mark"), rows, notes)
    return replace(table, legend=("* p < 0.05 after Holm's correction.",))


def build_system_changes_table(
    context: QueryContext, definition: ScoreDefinition, new_name: str, old_name: str
) -> Table:
    """Build a table with a paired test of system `new_name` against `old_name` in each test set that has both."""
    comparisons = [
        ((testset.name, str(testset.pair)), ranking, [system.name for system in ranking.systems].index(new_name))
        for testset, ranking in _iter_testset_rankings(context, definition, (new_name, old_name))
        if len(ranking.systems) == 2
    ]
    notes = [f"{row_labels[0]}: {note}" for row_labels, ranking, _ in comparisons for note in ranking.notes]
    return _build_changes_table(
        f"{new_name} against {old_name} on {definition.label}", (TESTSET, PAIR), definition, comparisons, notes
    )


def find_comparable_testsets(context: QueryContext) -> list[TestSet]:
    """Return the other test sets of this language pair that share an engine name. The preceding import comes first."""
    current_engine_names, current_testset = {system.name for system in _get_engines(context)}, context.testset
    candidates = [t for t in list_testsets(context.db) if t.id != current_testset.id and t.pair == current_testset.pair]
    candidates = [
        t for t in candidates if current_engine_names & {system.name for system in list_systems(context.db, t.id)}
    ]
    return sorted(candidates, key=lambda t: (t.id > current_testset.id, abs(t.id - current_testset.id)))


def _match_shared_segments(
    context: QueryContext, baseline_context: QueryContext, match_references: bool
) -> tuple[IntArray, IntArray]:
    """Return the zero-based indices, in each context, of the segments with identical text. Duplicates are matched in
    order.
    """
    matches = context.fetch_arrow(
        """WITH reference_texts AS (
            SELECT testset_id, segment, list(text ORDER BY text) AS texts FROM translation
            WHERE system_id IN (SELECT unnest($references::INT[])) AND trim(text) != '' GROUP BY ALL),
        keyed AS (
            SELECT testset_id, segment, source, CASE WHEN $by_references OR source = '' THEN texts END AS key,
                row_number() OVER (PARTITION BY testset_id, source, key ORDER BY segment) AS repeat
            FROM segment LEFT JOIN reference_texts USING (testset_id, segment)
            WHERE testset_id IN ($testset, $earlier) AND (source != '' OR texts IS NOT NULL))
        SELECT a.segment - 1 AS here, b.segment - 1 AS there FROM keyed a JOIN keyed b
            ON a.source = b.source AND a.key IS NOT DISTINCT FROM b.key AND a.repeat = b.repeat
        WHERE a.testset_id = $testset AND b.testset_id = $earlier ORDER BY here""",
        references=[system.id for system in context.references + baseline_context.references],
        earlier=baseline_context.testset.id,
        by_references=match_references,
    )
    return to_numpy(matches["here"]), to_numpy(matches["there"])


def _find_incompatibility(
    context: QueryContext, baseline_context: QueryContext, definition: ScoreDefinition, shared_count: int
) -> str | None:
    """Return the reason why the scores of the two test sets cannot be compared, or None if they can."""
    baseline_definition, baseline_name = (
        get_rankable_definitions(baseline_context).get(definition.name),
        baseline_context.testset.name,
    )
    if baseline_definition is None:
        return f"{baseline_name} has no {definition.label} scores."
    if not shared_count:
        return f"{baseline_name} has other texts than this test set, so their scores cannot be compared."
    if (
        definition.name == "nist"
        and not shared_count == context.testset.segment_count == baseline_context.testset.segment_count
    ):
        return "NIST weighs words by the whole test set, and these two differ. Choose another metric."
    if isinstance(definition, Metric):
        has_same_settings = {s for s in get_metric_signatures(context) if s.startswith(f"{definition.label}|")} <= set(
            get_metric_signatures(baseline_context)
        )
    else:
        has_same_settings = all(
            getattr(definition, field_name, None) == getattr(baseline_definition, field_name, None)
            for field_name in ("direction", "low", "high")
        )
    return (
        None
        if has_same_settings
        else f"{baseline_name} has other settings for {definition.label}, so the scores cannot be compared."
    )


@cache_by_judgment_revision
def build_testset_changes_table(context: QueryContext, definition: ScoreDefinition, baseline_testset: TestSet) -> Table:
    """Build a table with a paired test for each engine that is in both this test set and `baseline_testset`.

    The test uses the selected segments whose source and references are identical. If there are none, the table has no
    rows, and a note gives the reason.
    """
    baseline_context, is_human = (
        _create_unfiltered_context(context, baseline_testset),
        isinstance(definition, Criterion),
    )
    if {s.name for s in baseline_context.references} >= set(context.selection.references):
        baseline_context = baseline_context.with_selection(references=context.selection.references)
    current_indices, baseline_indices = _match_shared_segments(context, baseline_context, match_references=not is_human)
    title = f"{context.testset.name} against {baseline_testset.name} on {definition.label}"
    if incompatibility := _find_incompatibility(context, baseline_context, definition, len(current_indices)):
        return _build_changes_table(title, [SYSTEM], definition, [], [incompatibility])
    current_statistics, baseline_statistics = (
        get_segment_statistics(context, definition),
        get_segment_statistics(baseline_context, get_rankable_definitions(baseline_context)[definition.name]),
    )
    baseline_rows, comparisons = (
        {s.name: row for s, row in zip(baseline_statistics.systems, baseline_statistics.system_indices, strict=True)},
        [],
    )
    for system, row in zip(current_statistics.systems, current_statistics.system_indices, strict=True):
        if system.name in baseline_rows:
            paired_values = np.full((len(current_statistics.values), 2, context.testset.segment_count), np.nan)
            paired_values[:, 0, current_indices] = current_statistics.values[:, row, current_indices]
            paired_values[:, 1, current_indices] = baseline_statistics.values[
                :, baseline_rows[system.name], baseline_indices
            ]
            scored_segments = np.flatnonzero(context.filter_mask & ~np.isnan(paired_values[0]).any(axis=0))
            if ranking := rank_systems(
                context,
                SegmentStatistics(definition, (system, system), scored_segments, paired_values, np.arange(2)),
                SignificanceOptions(),
            ):
                comparisons.append(((system.name,), ranking, 0))
    matched_fields = "source" if is_human else "source and references"
    notes = [
        f"{len(current_indices):,} of {format_count(context.testset.segment_count, 'segment')} "
        f"have the same {matched_fields} in {baseline_testset.name}."
    ]
    if is_human:
        notes.append("Other raters may have scored the two, which the test does not allow for.")
    return _build_changes_table(title, [SYSTEM], definition, comparisons, notes)
