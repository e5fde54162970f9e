"""The human ceiling for metrics: how well one held-out rating predicts the mean of the other ratings."""

from collections.abc import Iterator

import numpy as np

from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import FloatArray, IntArray
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.meta_evaluation.data_points import ScoreMatrix

MAX_FOLDS = 10


@cache_by_judgment_revision
def _load_held_out_ratings(unfiltered_context: QueryContext, criterion: ScoreDefinition) -> list[np.ndarray]:
    """Return five arrays over the ratings of translations rated more than once: system index, segment index, score,
    mean of the other ratings, and fold number.
    """
    result = unfiltered_context.fetch_arrow(
        """SELECT * FROM (
            SELECT list_position($ids, system_id) - 1 AS place, segment - 1 AS segment, score,
                (fsum(score) OVER cell - score) / (count(*) OVER cell - 1) AS others,
                row_number() OVER (cell ORDER BY rater) AS turn
            FROM rating SEMI JOIN (
                SELECT system_id, segment FROM rating WHERE testset_id = $testset AND criterion = $name
                GROUP BY ALL HAVING count(*) > 1) USING (system_id, segment)
            WHERE criterion = $name
            WINDOW cell AS (PARTITION BY system_id, segment))
        WHERE turn <= $most""",
        ids=[system.id for system in unfiltered_context.systems],
        name=criterion.name,
        most=MAX_FOLDS,
    )
    return list(map(to_numpy, result.columns))


def iter_held_out_folds(context: QueryContext, criterion: ScoreDefinition) -> Iterator[tuple[ScoreMatrix, ScoreMatrix]]:
    """Yield, for fold k, each translation's kth rating and the mean of its other ratings.

    Ratings are ordered by rater name, so a fold is one rater when all raters rate every translation.
    """
    systems, segments, held_out_scores, other_means, folds = _load_held_out_ratings(context.unfiltered, criterion)
    rows = [context.systems.index(system) for system in context.outputs]

    def build_score_matrix(values: FloatArray, rating_indices: IntArray) -> ScoreMatrix:
        scores = np.full((len(context.systems), context.testset.segment_count), np.nan)
        scores[systems[rating_indices], segments[rating_indices]] = values[rating_indices].round(10)
        return ScoreMatrix.from_means(criterion, scores[rows])

    for fold in range(1, folds.max(initial=0) + 1):
        rating_indices = np.flatnonzero(folds == fold)
        if (held_out_matrix := build_score_matrix(held_out_scores, rating_indices)).score_mask.any():
            yield held_out_matrix, build_score_matrix(other_means, rating_indices)
