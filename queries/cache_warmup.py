"""Slow resources and query results that the server preloads before a page needs them."""

import numpy as np

from mtassay.core.languages import get_base_language
from mtassay.measures.stats.pairwise import compute_soft_accuracy, compute_tie_accuracy
from mtassay.measures.stats.resampling import MIN_BOOTSTRAP_UNITS
from mtassay.measures.text.lemmatization import lemmatize_forms
from mtassay.queries.agreement.rater_panels import get_questions
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.diversity.diversity_tables import build_diversity_table
from mtassay.queries.edits.edit_counts import build_edits_table
from mtassay.queries.human.rating_means import compute_rating_means
from mtassay.queries.meta_evaluation.metric_correlation import get_evaluable_metrics
from mtassay.queries.meta_evaluation.metric_ranking import get_default_criterion
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.meta_evaluation_summary import summarize_metric_rankings
from mtassay.queries.translatability.rule_highlights import find_violation_spans

# In German, this form also triggers a lookup in the tagger's lexicon.
_WARMUP_WORD = "haus"


def preload_language_resources(context: QueryContext) -> None:
    """Load the target language's lemmatizer, and the source language's tagger and word lists."""
    lemmatize_forms([_WARMUP_WORD], get_base_language(context.testset.pair.target))
    find_violation_spans(f"The {_WARMUP_WORD} xqzzy.", get_base_language(context.testset.pair.source), frozenset())


def preload_query_results(unfiltered_context: QueryContext) -> None:
    """Cache the test-set-level results that the Diversity, Edits, Ratings and Metrics pages need before filtering."""
    build_diversity_table(unfiltered_context)
    get_questions(unfiltered_context)
    for criterion in get_criteria(unfiltered_context).values():
        compute_rating_means(unfiltered_context, criterion, False, "shared", SignificanceOptions())
    if unfiltered_context.outputs and unfiltered_context.references:
        build_edits_table(unfiltered_context)
    if (
        unfiltered_context.outputs
        and get_evaluable_metrics(unfiltered_context)
        and (criterion_name := get_default_criterion(unfiltered_context))
    ):
        summarize_metric_rankings(unfiltered_context, criterion_name, criterion_name)


def preload_kernels() -> None:
    """Load the compiled kernels that the Metrics summary uses. The first call after an installation compiles them."""
    scores = np.eye(2, MIN_BOOTSTRAP_UNITS)
    compute_tie_accuracy(scores, scores)
    compute_soft_accuracy(scores, scores)
