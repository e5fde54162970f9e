"""The system ranking on one score, with columns for the other scores, and its text summary."""

from dataclasses import replace
from typing import Any

from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import get_criteria, get_metrics, require_score_definition
from mtassay.queries.core.table import SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.recommendation.basis import select_basis
from mtassay.queries.scores.corpus_scores import compute_system_scores
from mtassay.queries.scores.ranking import RANK_GROUP, ResamplingUnit, SignificanceOptions, get_ranking

SMALL_SAMPLE_THRESHOLD = 30


@cache_by_judgment_revision
def build_leaderboard_table(
    context: QueryContext,
    metric_name: str = "",
    resampling_unit: ResamplingUnit = "auto",
    significance_test: SignificanceTest = "auto",
) -> Table:
    """Build the leaderboard, best system first. An active reference has a row only if it has human ratings, and has
    no rank group.
    """
    basis = None if metric_name else select_basis(context)
    definition = basis or require_score_definition(context, metric_name or "chrf")
    ranking = get_ranking(
        context, definition, SignificanceOptions(resampling_unit, significance_test), with_references=True
    )
    definitions = [
        definition,
        *(
            other_definition
            for other_definition in (*get_criteria(context).values(), *get_metrics(context).values())
            if other_definition != definition
        ),
    ]
    scores_by_definition, notes = zip(
        *(compute_system_scores(context, other_definition) for other_definition in definitions), strict=True
    )
    ranked_systems = [ranking.systems[index] for index in ranking.rank_order] if ranking else []
    unranked_systems = [s for s in context.outputs + context.references + context.post_edits if s not in ranked_systems]
    unranked_systems = [
        s for s in unranked_systems if s in context.outputs or any(s in scores for scores in scores_by_definition)
    ]
    unranked_systems.sort(
        key=lambda s: (
            s not in scores_by_definition[0],
            -(definition.direction or 1) * scores_by_definition[0].get(s, 0),
        )
    )

    def build_ranked_cells(get_values: Any) -> list[Any]:
        return [*(get_values(ranking)[ranking.rank_order] if ranking else ()), *[None] * len(unranked_systems)]

    output_ranking = get_ranking(context, definition, SignificanceOptions(resampling_unit, significance_test))
    groups = dict(zip(output_ranking.systems, output_ranking.groups, strict=True)) if output_ranking else {}
    systems = ranked_systems + unranked_systems
    score_cells = {
        Column.from_definition(s): [scores.get(system) for system in systems]
        for s, scores in zip(definitions, scores_by_definition, strict=True)
    }
    low, high = build_interval_columns(definition.decimals)
    cells = {
        RANK_GROUP: list(map(groups.get, systems)),
        SYSTEM: [system.name for system in systems],
        Column.from_definition(definition): score_cells[Column.from_definition(definition)],
        low: build_ranked_cells(lambda ranking: ranking.estimates.low),
        high: build_ranked_cells(lambda ranking: ranking.estimates.high),
    }
    all_notes = [note for definition_notes in notes for note in definition_notes] + (
        [*output_ranking.notes, output_ranking.method_note] if output_ranking else []
    )
    return replace(
        Table.from_columns("Leaderboard", cells | score_cells, all_notes),
        legend=(RANK_GROUP.help, *get_metric_signatures(context)),
    )


def list_output_names_by_score(context: QueryContext, definition: ScoreDefinition) -> list[str]:
    """Return the outputs' names from best to worst on `definition`. Outputs without a score come last."""
    scores = compute_system_scores(context, definition)[0]
    signed_scores = {system: definition.direction * score for system, score in scores.items() if score == score}
    return [s.name for s in sorted(context.outputs, key=lambda s: (s not in signed_scores, -signed_scores.get(s, 0)))]
