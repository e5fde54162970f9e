"""Each system's mean on each human criterion."""

import numpy as np

from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.core.segment_statistics import get_segment_statistics, load_coarse_scores
from mtassay.queries.core.table import CRITERION, SAMPLE_SIZE, SYSTEM, Column, Table

MEAN = Column("mean", "Mean", "The mean of the segments' means, on the segments that all systems share.", 2)
MEAN_ALL = Column("mean_all", "Mean of all", "The mean over all of this system's rated segments.", 2)
N_ALL = Column("n_all", "n of all", "How many of this system's segments are rated.")


@cache_by_judgment_revision
def build_human_scores_table(context: QueryContext) -> Table:
    """Build a table of mean scores. `mean` is over the segments that are rated for all systems, if there are any."""
    rows, notes = [], list(context.notes)
    for criterion in get_criteria(context).values():
        statistics, coarse_means = (
            get_segment_statistics(context, criterion, with_references=True),
            load_coarse_scores(context, criterion),
        )
        shared_means = (
            dict(zip(statistics.systems, statistics.compute_corpus_scores().tolist(), strict=True))
            if statistics
            else {}
        )
        notes += statistics.notes if statistics else []
        for system in context.selected_systems:
            system_scores = statistics.values[0, context.systems.index(system), context.segments].astype(float)
            system_scores = system_scores[~np.isnan(system_scores)]
            if len(system_scores) and system in shared_means:
                rows.append(
                    (
                        system.name,
                        criterion.name,
                        shared_means[system],
                        len(statistics.segments),
                        system_scores.mean(),
                        len(system_scores),
                    )
                )
            elif len(system_scores):
                rows.append(
                    (
                        system.name,
                        criterion.name,
                        system_scores.mean(),
                        len(system_scores),
                        system_scores.mean(),
                        len(system_scores),
                    )
                )
                notes.append(f"Not all systems share a segment on {criterion.label}: those are shown on their own.")
            elif system in coarse_means:
                rows.append((system.name, criterion.name, *coarse_means[system], *coarse_means[system]))
    if not get_criteria(context):
        notes.append("There are no human scores. Import some with import-scores.")
    if model_rated_labels := [c.label for c in get_criteria(context).values() if c.has_model_raters]:
        notes.append(f"Raters that are models, not people, gave {', '.join(model_rated_labels)}.")
    return Table.from_rows("Human scores", (SYSTEM, CRITERION, MEAN, SAMPLE_SIZE, MEAN_ALL, N_ALL), rows, notes)
