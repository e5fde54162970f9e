"""Accuracy of a metric at predicting raters' pairwise preferences."""

from dataclasses import dataclass

import numpy as np

from mtassay.core.formatting import format_model_suffix
from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray, safe_divide
from mtassay.measures.stats.correlation import Correlation
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.meta_evaluation.data_points import ScoreMatrix

# Sentinel that selects the pairwise preferences where a criterion name is expected.
PREFERENCES_CRITERION = "(preferences)"
PREFERENCE_ACCURACY_LABEL = "Share of raters' choices"


@dataclass(frozen=True)
class PreferencePairs:
    """The non-tied preference judgments: the output indices of the winner and the loser, and the 0-based segment."""

    winner_indices: IntArray
    loser_indices: IntArray
    segments: IntArray

    def __len__(self) -> int:
        return len(self.segments)

    def filter_by_cells(self, cell_mask: BoolArray) -> PreferencePairs:
        mask = cell_mask[self.winner_indices, self.segments] & cell_mask[self.loser_indices, self.segments]
        return PreferencePairs(self.winner_indices[mask], self.loser_indices[mask], self.segments[mask])

    def compute_signs(self, oriented_scores: FloatArray) -> FloatArray:
        """Return 1 where `oriented_scores` (output x segment) agree with the rater, -1 where they disagree, and 0 for
        a tie.
        """
        return np.sign(
            (
                oriented_scores[self.winner_indices, self.segments] - oriented_scores[self.loser_indices, self.segments]
            ).round(10)
        )

    def compute_accuracy(self, score_matrix: ScoreMatrix) -> Correlation:
        """Return the fraction of preferences that `score_matrix` reproduces. A metric tie counts as 0.5."""
        signs = self.filter_by_cells(score_matrix.score_mask & score_matrix.supports_level("segment")).compute_signs(
            score_matrix.definition.direction * score_matrix.scores
        )
        if not len(signs):
            return Correlation(0, reason=f"{score_matrix.definition.label} scores no judged pair")
        return Correlation(len(signs), float(1 + signs.mean()) / 2)


def get_model_rater_suffix(context: QueryContext, table_name: str) -> str:
    """Return the label suffix that discloses model raters among the judgments in the database table `table_name`."""
    sql = f"""SELECT DISTINCT is_model FROM rater SEMI JOIN {table_name} USING (testset_id, rater)
        WHERE testset_id = $testset"""
    return format_model_suffix(is_model for (is_model,) in context.fetch_rows(sql))


@cache_by_judgment_revision
def load_preference_pairs(context: QueryContext) -> PreferencePairs:
    result = context.fetch_arrow(
        """SELECT list_position($outputs::INT[], if(choice > 0, a_system_id, b_system_id)) - 1 AS better,
            list_position($outputs::INT[], if(choice > 0, b_system_id, a_system_id)) - 1 AS worse, segment - 1
        FROM preference WHERE testset_id = $testset AND choice != 0 AND better >= 0 AND worse >= 0
        ORDER BY ALL"""
    )
    all_pairs = PreferencePairs(*map(to_numpy, result.columns))
    return all_pairs.filter_by_cells(np.tile(context.filter_mask, (len(context.outputs), 1)))


@cache_by_judgment_revision
def compute_preference_ceiling(context: QueryContext) -> float:
    """Return the rate at which two raters who compared the same two translations chose the same one."""
    preference_pairs = load_preference_pairs(context)

    def count_matching_pairs(*keys: IntArray) -> int:
        counts = np.unique(np.stack([preference_pairs.segments, *keys]), axis=1, return_counts=True)[1]
        return int(counts @ (counts - 1))

    return float(
        safe_divide(
            count_matching_pairs(preference_pairs.winner_indices, preference_pairs.loser_indices),
            count_matching_pairs(*np.sort([preference_pairs.winner_indices, preference_pairs.loser_indices], axis=0)),
        )
    )
