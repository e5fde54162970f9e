"""The summary sentences of the Overview page and the report: the best systems, and results from other evaluations."""

from collections.abc import Sequence

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.human.judgment_arrays import PREFERENCE, get_selected_judgments
from mtassay.queries.scores.leaderboard import SMALL_SAMPLE_THRESHOLD
from mtassay.queries.scores.ranking import Ranking, SignificanceOptions, get_ranking
from mtassay.queries.segments.qa_issues import get_output_warnings
from mtassay.queries.summaries.scores_summary import (
    format_system_names,
    get_top_system_indices,
    is_top_set_first_rank_group,
    summarize_ranking,
)
from mtassay.queries.terms.term_selection import count_glossary_terms, has_pending_term_jobs
from mtassay.queries.translationese.original_languages import split_by_direction

_TRANSLATIONESE_WARNING = "Some sources are themselves translations, which can change the ranking. See The source text."


def build_overview_summary(
    context: QueryContext, definition: ScoreDefinition | None, significance_options: SignificanceOptions
) -> list[str]:
    """Return the summary sentences, starting with the ranking by `definition`. The list is empty if there are no
    results.
    """
    sentences = []
    if definition:
        ranking = get_ranking(context, definition, significance_options)
        sentences.append(
            summarize_ranking(ranking)
            if ranking
            else f"No selected segment has a {definition.label} score for every system."
        )
    sentences += _summarize_preferences(context)
    sentences += _summarize_criteria(context, definition, significance_options) if definition else []
    return sentences + _summarize_post_edits(context) + _summarize_glossary(context)


def build_report_summary(
    context: QueryContext, definition: ScoreDefinition | None, significance_options: SignificanceOptions
) -> list[str]:
    """Return the sentences of `build_overview_summary` or, if there are none, one that names the missing data."""
    missing_data = "a reference or human scores" if context.outputs else "a system's output"
    sentences = build_overview_summary(context, definition, significance_options)
    return sentences or [f"There is nothing to rank without {missing_data}."]


def list_report_warnings(context: QueryContext) -> list[str]:
    return get_output_warnings(context) + ([_TRANSLATIONESE_WARNING] if split_by_direction(context) else [])


def _summarize_criteria(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> list[str]:
    """Return one sentence for each group of criteria that have the same top-ranked systems."""
    rankings = (
        get_ranking(context, criterion, significance_options)
        for criterion in get_criteria(context).values()
        if criterion.direction and criterion != definition
    )
    rankings_by_top_systems: dict[object, list[Ranking]] = {}
    for ranking in filter(None, rankings):
        top_system_ids = frozenset(ranking.systems[index].id for index in get_top_system_indices(ranking))
        is_all_tied = len(top_system_ids) == len(ranking.systems)
        can_merge = is_top_set_first_rank_group(ranking) and (
            not is_all_tied or (ranking.segment_count >= SMALL_SAMPLE_THRESHOLD and len(top_system_ids) > 1)
        )
        key = (top_system_ids, is_all_tied) if can_merge else ranking.definition.name
        rankings_by_top_systems.setdefault(key, []).append(ranking)
    return [
        _describe_single_criterion(ranking_group[0])
        if len(ranking_group) == 1
        else _describe_criterion_group(ranking_group)
        for ranking_group in rankings_by_top_systems.values()
    ]


def _describe_single_criterion(ranking: Ranking) -> str:
    """Describe `ranking`, adding the segment count if only one system was rated, since its score is still
    informative.
    """
    sample_size_text = (
        f", rated on {format_count(ranking.segment_count, 'segment')}" if len(ranking.systems) == 1 else ""
    )
    return f"{summarize_ranking(ranking).removesuffix('.')}{sample_size_text}."


def _describe_criterion_group(rankings: Sequence[Ranking]) -> str:
    names = [rankings[0].systems[index].name for index in get_top_system_indices(rankings[0])]
    is_all_tied = len(names) == len(rankings[0].systems)
    result_text = (
        "is best" if len(names) == 1 else "show no significant difference" if is_all_tied else "are tied at the top"
    )
    return (
        f"{format_system_names(names)} {result_text} on "
        f"{format_list([ranking.definition.label for ranking in rankings])}."
    )


# The next three functions import lazily, since most test sets have no preferences, post-edits or glossary.


def _summarize_preferences(context: QueryContext) -> list[str]:
    if not len(get_selected_judgments(context, PREFERENCE)):
        return []
    from mtassay.queries.summaries.human_summary import summarize_preferences

    return summarize_preferences(context)[:1]


def _summarize_post_edits(context: QueryContext) -> list[str]:
    if not context.post_edits:
        return []
    from mtassay.queries.summaries.edits_summary import summarize_post_edit_effort

    return summarize_post_edit_effort(context)[:1]


def _summarize_glossary(context: QueryContext) -> list[str]:
    if not count_glossary_terms(context.unfiltered) or has_pending_term_jobs(context):
        return []
    from mtassay.queries.summaries.terms_summary import summarize_glossary_adherence
    from mtassay.queries.terms.glossary_adherence import build_glossary_table

    return summarize_glossary_adherence(context)[:1] if len(build_glossary_table(context)) else []
