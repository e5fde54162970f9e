"""The signatures of the computed metrics, in the format that papers cite."""

from mtassay.db.repositories.catalog import load_references
from mtassay.measures.metrics import LEXICAL_METRIC_NAMES
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_computed_metrics

_FORMAT_1_VERSION_FIELD = "version:mtassay-0.1.0"


@cache_by_text_revision
def get_metric_signatures(context: QueryContext) -> list[str]:
    metrics = get_computed_metrics(context)
    rows = context.fetch_rows(
        "SELECT DISTINCT metric, reference_set, signature FROM scoring WHERE testset_id = $testset"
    )
    signatures = {
        name: signature if name not in LEXICAL_METRIC_NAMES else _add_missing_version(signature)
        for name, reference_set, signature in rows
        if name in metrics and reference_set == context.find_reference_set(metrics[name])
    }
    if unstored_names := metrics.keys() - signatures.keys():
        references = load_references(context.db, context.testset, context.references)
        signatures |= {name: metrics[name].format_signature(references) for name in unstored_names}
    return [f"{metric.label}|{signatures[name]}" for name, metric in metrics.items()]


def _add_missing_version(signature: str) -> str:
    """Scores migrated from format 1 keep their stored `signature`, which has no version."""
    return signature if "|version:" in signature else f"{signature}|{_FORMAT_1_VERSION_FIELD}"
