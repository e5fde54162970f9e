"""The score definitions available for a test set: computed metrics, imported metrics and human criteria."""

import math
import re
from dataclasses import dataclass

from mtassay.core.errors import MissingDataError
from mtassay.core.formatting import format_model_suffix
from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.measures.criteria import CRITERION_LABELS
from mtassay.measures.metrics import METRICS, select_metrics
from mtassay.measures.metrics.imported import CORPUS_METRIC_NOTE, is_corpus_level
from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import MeanScore, ScoreDefinition
from mtassay.queries.core.cache import cache_by_judgment_revision, cache_by_text_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.evidence_kinds import CRITERION_PRECEDENCE, EVIDENCE_KINDS, EvidenceKind, classify_metric
from mtassay.queries.core.imported_metrics import describe_imported_metrics, get_valid_system_ids

IMPORTED_METRIC_NOTE = "An imported metric is shown as the mean of its segment scores, and not as a corpus score."


@dataclass(frozen=True)
class ImportedMetric(MeanScore):
    """A metric whose scores were imported."""


@dataclass(frozen=True)
class Criterion(MeanScore):
    """A human rating criterion. `low` and `high` are the bounds of its rating scale, or None if unknown."""

    low: float | None
    high: float | None
    has_model_raters: bool = False


def get_computed_metrics(context: QueryContext) -> dict[str, Metric]:
    """Return the registered metrics whose inputs the test set has."""
    return _select_metrics(context.unfiltered)


def get_metrics(context: QueryContext) -> dict[str, ScoreDefinition]:
    """Return the computed metrics, followed by the imported metrics that count."""
    imported_metrics, valid_system_ids = _load_imported_metrics(context.unfiltered), get_valid_system_ids(context)
    return {
        **get_computed_metrics(context),
        **{name: metric for name, metric in imported_metrics.items() if name in valid_system_ids},
    }


def get_criteria(context: QueryContext) -> dict[str, Criterion]:
    return _load_criteria(context.unfiltered)


def get_score_definitions(context: QueryContext) -> dict[str, ScoreDefinition]:
    return {**get_metrics(context), **get_criteria(context)}


def get_rankable_definitions(context: QueryContext) -> dict[str, ScoreDefinition]:
    """Return the score definitions that have a direction, strongest evidence first. `select_basis` takes the first
    that has enough scores as the default for ranking.
    """
    definitions = (definition for definition in get_score_definitions(context).values() if definition.direction)
    return {definition.name: definition for definition in sorted(definitions, key=_get_precedence)}


def get_evidence_kind(definition: ScoreDefinition) -> EvidenceKind:
    """Return the kind of `definition`. A criterion that has any model rater is not human evidence."""
    if isinstance(definition, Criterion):
        return "judge" if definition.has_model_raters else "human"
    return classify_metric(definition.name)[0]


def _get_precedence(definition: ScoreDefinition) -> tuple[int, ...]:
    kind_index = EVIDENCE_KINDS.index(get_evidence_kind(definition))
    if isinstance(definition, Criterion):
        family = re.split(r"[^a-z]", definition.name.lower())[0]  # `da` for `da-sqm`
        return kind_index, 0, (*CRITERION_PRECEDENCE, family).index(family)
    return kind_index, 1, *classify_metric(definition.name)[1], definition.name != "chrf"


def require_score_definition(context: QueryContext, name: str) -> ScoreDefinition:
    definitions = get_score_definitions(context)
    if name in METRICS and name not in definitions:
        missing_input = "reference" if "references" in METRICS[name].inputs and not context.references else "source"
        raise MissingDataError(
            f"The test set '{context.testset.name}' has no {missing_input}, so it has no {name} scores."
        )
    if name not in definitions and (reasons := describe_imported_metrics(context, name)):
        raise MissingDataError(" ".join(reasons), "scores")
    if name not in definitions:
        raise make_not_found_error("metric or criterion", name, list(definitions))
    return definitions[name]


def _choose_decimals(magnitude: float | None) -> int:
    """Return the number of decimals that shows three or four significant digits of `magnitude`."""
    return 3 if not magnitude else min(3, max(1, 3 - math.ceil(math.log10(magnitude + 1e-9) - 0.5)))


@cache_by_text_revision
def _select_metrics(unfiltered_context: QueryContext) -> dict[str, Metric]:
    return select_metrics(unfiltered_context.testset.source_digest is not None, bool(unfiltered_context.references))


@cache_by_judgment_revision
def _load_imported_metrics(unfiltered_context: QueryContext) -> dict[str, ScoreDefinition]:
    rows = unfiltered_context.fetch_rows(
        """SELECT metric, direction, avg(abs(score))
        FROM outside_metric JOIN outside_score USING (testset_id, metric)
        WHERE testset_id = $testset GROUP BY 1, 2 ORDER BY lower(metric), metric"""
    )
    return {
        name: ImportedMetric(
            name,
            name,
            CORPUS_METRIC_NOTE if is_corpus_level(name) else IMPORTED_METRIC_NOTE,
            direction,
            _choose_decimals(magnitude),
        )
        for name, direction, magnitude in rows
    }


@cache_by_judgment_revision
def _load_criteria(unfiltered_context: QueryContext) -> dict[str, Criterion]:
    rows = unfiltered_context.fetch_rows(
        """SELECT criterion, direction, low, high, description, avg(abs(score)), list(DISTINCT is_model)
        FROM criterion JOIN rating USING (testset_id, criterion) LEFT JOIN rater USING (testset_id, rater)
        WHERE testset_id = $testset GROUP BY 1, 2, 3, 4, 5 ORDER BY lower(criterion), criterion"""
    )
    criteria_by_name = {}
    for name, direction, low, high, description, magnitude, is_model_values in rows:
        label = CRITERION_LABELS.get(name, name) + format_model_suffix(is_model_values)
        decimals = min(_choose_decimals(magnitude), 2 if magnitude >= 0.5 else 3)
        help_text = description or "Raters' scores: the mean of the segments' means."
        criteria_by_name[name] = Criterion(name, label, help_text, direction, decimals, low, high, any(is_model_values))
    return criteria_by_name
