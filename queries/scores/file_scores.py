"""The `scores` table for texts that are not stored in a workspace."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtassay.measures.metrics.metric import Metric, References
from mtassay.measures.metrics.scoring import score_outputs
from mtassay.queries.core.table import SYSTEM, Column, Table


def build_file_scores_table(
    outputs: Mapping[str, Sequence[str | None]], references: References, metrics: Sequence[Metric]
) -> Table:
    """Build a table of corpus scores on the segments that all `outputs` have."""
    shared_mask = [None not in lines for lines in zip(*outputs.values(), strict=True)]
    texts = (
        [line if is_shared else None for line, is_shared in zip(lines, shared_mask, strict=True)]
        for lines in outputs.values()
    )
    totals = {metric.name: np.zeros((metric.statistic_count, len(outputs))) for metric in metrics}
    for chunk in score_outputs(texts, references, metrics):
        for name, statistics in chunk.statistics.items():
            totals[name][:, chunk.output_index] += statistics.sum(axis=1)
    has_reference = references.is_present.sum(axis=0) > 0
    notes = [f"{metric.label}|{metric.format_signature(references)}" for metric in metrics]
    if not all(shared_mask):
        notes.insert(
            0, f"Systems are compared on the {sum(shared_mask):,} of {len(shared_mask):,} segments that all have."
        )
    if not has_reference.all():
        notes.insert(0, f"Segments without a reference are left out of the metrics: {(~has_reference).sum():,}.")
    nan_multiplier = 1.0 if (has_reference & shared_mask).any() else np.nan
    cells = {
        Column.from_definition(metric): nan_multiplier * metric.compute_score(totals[metric.name]) for metric in metrics
    }
    return Table.from_columns("Scores", {SYSTEM: list(outputs), **cells}, notes)
