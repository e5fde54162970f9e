"""The summaries that precede registered tables in the HTML report: sentences, and optionally a short table.

Query modules are imported lazily, because most reports include few of these tables.
"""

from collections.abc import Callable, Sequence

from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table

TableSummary = Sequence[str | Table]


def _summarize_edits(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.edits.edit_counts import select_edit_columns
    from mtassay.queries.summaries.edits_summary import summarize_edit_types

    return [summarize_edit_types(table), select_edit_columns(table, "count")]


def _summarize_diversity(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.diversity_summary import summarize_diversity

    return [
        summarize_diversity(context, next(iter(context.references), None), False),
        "More varied need not be better.",
    ]


def _summarize_glossary(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.terms_summary import summarize_glossary_adherence

    return summarize_glossary_adherence(context)


def _summarize_terms(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.terms_summary import summarize_terms
    from mtassay.queries.terms.term_aggregates import build_term_summary_table
    from mtassay.queries.terms.term_selection import TermOptions

    reference = next(iter(context.references), None)
    return [
        *summarize_terms(context, TermOptions(), reference),
        build_term_summary_table(context, TermOptions(), reference),
    ]


def _summarize_errors(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.human.error_analysis import list_annotated_criteria
    from mtassay.queries.summaries.human_summary import summarize_errors

    return [" ".join(summarize_errors(context, criterion, "shared")) for criterion in list_annotated_criteria(context)]


def _summarize_preferences(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.human_summary import summarize_preferences

    return summarize_preferences(context)


def _summarize_verdicts(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.human_summary import summarize_edit_verdicts

    return summarize_edit_verdicts(context)


def _summarize_agreement(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.agreement.rater_panels import get_multi_rater_questions
    from mtassay.queries.summaries.agreement_summary import summarize_agreement

    sentences = [
        " ".join(summarize_agreement(context, question)[:2]) for question in get_multi_rater_questions(context).values()
    ]
    return sentences or ["No item was judged twice, so inter-annotator agreement is undefined."]


def _summarize_correlation(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.meta_evaluation.metric_correlation import get_gold_criteria
    from mtassay.queries.meta_evaluation.metric_ranking import get_default_criterion
    from mtassay.queries.summaries.meta_evaluation_summary import summarize_metric_rankings

    criterion_name = get_default_criterion(context)
    return (
        summarize_metric_rankings(context, criterion_name, get_gold_criteria(context)[criterion_name])
        if criterion_name
        else []
    )


def _summarize_translatability(context: QueryContext, table: Table) -> TableSummary:
    from mtassay.queries.summaries.ti_validity_summary import describe_ti_validity
    from mtassay.queries.summaries.translatability_summary import summarize_translatability

    return [*summarize_translatability(table), describe_ti_validity(context)]


SUMMARIZERS: dict[str, Callable[[QueryContext, Table], TableSummary]] = {
    "edits": _summarize_edits,
    "diversity": _summarize_diversity,
    "glossary": _summarize_glossary,
    "terms": _summarize_terms,
    "errors": _summarize_errors,
    "preferences": _summarize_preferences,
    "verdicts": _summarize_verdicts,
    "agreement": _summarize_agreement,
    "correlation": _summarize_correlation,
    "translatability": _summarize_translatability,
}
