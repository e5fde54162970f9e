"""Paired significance tests between all systems, on every metric."""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from mtassay.measures.stats.resampling import ALPHA, SignificanceTest
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.metric_signatures import get_metric_signatures
from mtassay.queries.core.score_definitions import get_metrics, require_score_definition
from mtassay.queries.core.table import METRIC, SAMPLE_SIZE, Column, Table, build_interval_columns
from mtassay.queries.scores.ranking import P_ADJUSTED, P_VALUE, ResamplingUnit, SignificanceOptions, get_ranking

DELTA = Column("delta", "A − B", "System A's score less system B's.", 2)
MIN_DETECTABLE_DIFFERENCE = Column(
    "detectable",
    "Min. detectable difference",
    "The smallest true difference that is statistically significant with 80% power, after Holm's correction.",
    2,
)
SIGNIFICANCE_LEGEND = "* p < 0.05 after Holm's correction."


@cache_by_judgment_revision
def build_significance_table(
    context: QueryContext,
    metric_names: tuple[str, ...] = (),
    resampling_unit: ResamplingUnit = "auto",
    significance_test: SignificanceTest = "auto",
) -> Table:
    """Return one row per metric and system pair. Each metric is one family for Holm's correction."""
    definitions = [require_score_definition(context, name) for name in metric_names] or [
        m for m in get_metrics(context).values() if m.direction
    ]
    rows, notes = [], list(context.notes)
    for ranking in filter(
        None,
        (
            get_ranking(context, definition, SignificanceOptions(resampling_unit, significance_test))
            for definition in definitions
        ),
    ):
        estimates = ranking.estimates
        matrices = (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value, estimates.p_adjusted)
        for a, b in combinations(range(len(ranking.systems)), 2):
            names = (ranking.definition.name, ranking.systems[a].name, ranking.systems[b].name)
            marker = "*" if estimates.p_adjusted[a, b] < ALPHA else ""
            rows.append(
                (
                    *names,
                    *(m[a, b] for m in matrices),
                    estimates.min_detectable_difference[a, b],
                    ranking.segment_count,
                    marker,
                )
            )
        notes += [*ranking.notes, ranking.method_note]
        min_p_value, pair_count = 1 / (estimates.resample_count + 1), comb(len(ranking.systems), 2)
        if pair_count and np.nanmin(estimates.p_value) <= min_p_value:
            notes.append(
                f"These resamples give no p under {min_p_value:.4f}, "
                f"or {min_p_value * pair_count:.4f} with Holm's correction."
            )
    decimals = max((definition.decimals + 1 for definition in definitions), default=2)
    delta_column, detectable_column = (
        replace(column, decimals=decimals) for column in (DELTA, MIN_DETECTABLE_DIFFERENCE)
    )
    system_columns = (Column("system_a", "System A"), Column("system_b", "System B"))
    columns = (
        METRIC,
        *system_columns,
        delta_column,
        *build_interval_columns(decimals),
        P_VALUE,
        P_ADJUSTED,
        detectable_column,
        SAMPLE_SIZE,
        "delta_mark",
    )
    table = Table.from_rows("Significance", columns, rows, notes)
    labels = {definition.label for definition in definitions}
    return replace(
        table,
        legend=(
            SIGNIFICANCE_LEGEND,
            *(signature for signature in get_metric_signatures(context) if signature.partition("|")[0] in labels),
        ),
    )
