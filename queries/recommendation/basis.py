"""Selection of the basis: the score that the recommendation and every default ranking use."""

from mtassay.db.repositories.catalog import REFERENCE
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_rankable_definitions
from mtassay.queries.core.segment_statistics import get_segment_statistics

MIN_BASIS_SEGMENT_COUNT = 30


def exclude_references(context: QueryContext) -> QueryContext:
    """Return `context` without the references among its outputs, unless it has no other output."""
    engine_names = tuple(system.name for system in context.outputs if system.role != REFERENCE)
    return context.with_selection(systems=engine_names) if 0 < len(engine_names) < len(context.outputs) else context


@cache_by_judgment_revision
def select_basis(context: QueryContext) -> ScoreDefinition | None:
    """Return the first rankable definition that is a computed metric, or that scores two engines (or the only one) on
    `MIN_BASIS_SEGMENT_COUNT` shared segments. Without one, return the definition with the most shared segments.
    """
    engine_context, definitions = exclude_references(context), get_rankable_definitions(context)
    coverage_by_name = {}
    for name, definition in definitions.items():
        if isinstance(definition, Metric):
            return definition
        statistics = get_segment_statistics(engine_context, definition)
        has_enough_systems = len(statistics.systems) >= min(2, len(engine_context.outputs))
        segment_count = len(statistics.segments) if statistics else 0
        if has_enough_systems and segment_count >= MIN_BASIS_SEGMENT_COUNT:
            return definition
        coverage_by_name[name] = (has_enough_systems, segment_count)
    return max(definitions.values(), key=lambda definition: coverage_by_name[definition.name], default=None)
