"""Reasons for caution about the leading system."""

from dataclasses import dataclass

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.qa import QA_CHECKS
from mtassay.measures.stats.resampling import ALPHA, apply_holm_correction
from mtassay.queries.core.context import IN_SLICE_SQL, UNLABELED_GROUP, QueryContext
from mtassay.queries.core.segment_statistics import get_segment_statistics
from mtassay.queries.recommendation.basis import MIN_BASIS_SEGMENT_COUNT
from mtassay.queries.scores.ranking import SignificanceOptions, rank_systems
from mtassay.queries.terms.term_selection import count_glossary_terms, has_pending_term_jobs

_MAX_TESTED_DOMAINS = 12
# Independent systems often agree on short segments, so only those of `_MIN_DUPLICATE_LENGTH` characters count.
_MIN_DUPLICATE_SHARE, _MIN_DUPLICATE_LENGTH, _MIN_DUPLICATE_COUNT, _DUPLICATE_SAMPLE_SIZE = 0.5, 30, 10, 2000


@dataclass(frozen=True)
class DomainLoss:
    domain: str
    winner_name: str
    difference: float


@dataclass(frozen=True)
class Risks:
    """`critical_issue_counts` is keyed by QA check, and `duplicate_shares` by the name of the other system."""

    critical_issue_counts: dict[str, int]
    glossary_violation_count: int
    domain_losses: tuple[DomainLoss, ...]
    duplicate_shares: dict[str, float]


def find_risks(
    context: QueryContext, leader: System, basis: ScoreDefinition, significance_options: SignificanceOptions
) -> Risks:
    return Risks(
        _count_critical_issues(context, leader),
        _count_glossary_violations(context, leader),
        _find_domain_losses(context, leader, basis, significance_options),
        _find_near_duplicates(context, leader),
    )


def _count_critical_issues(context: QueryContext, leader: System) -> dict[str, int]:
    """A migrated issue has no stored severity, and takes that of its check."""
    rows = context.fetch_rows(
        f"""SELECT kind, count(*) FROM flag WHERE system_id = $system AND (segment IS NULL OR {IN_SLICE_SQL})
        AND coalesce(severity = 'critical', list_contains($critical_kinds::TEXT[], kind))
        GROUP BY kind ORDER BY 2 DESC, 1""",
        system=leader.id,
        critical_kinds=[check.name for check in QA_CHECKS.values() if check.severity == "critical"],
    )
    return dict(rows)


def _count_glossary_violations(context: QueryContext, leader: System) -> int:
    if not count_glossary_terms(context.unfiltered) or has_pending_term_jobs(context):
        return 0
    from mtassay.queries.terms.glossary_adherence import build_glossary_table

    return sum(build_glossary_table(context).filter_rows(system=leader.name)["violations"])


def _find_domain_losses(
    context: QueryContext, leader: System, basis: ScoreDefinition, significance_options: SignificanceOptions
) -> tuple[DomainLoss, ...]:
    """Test `leader` against every other system in each of the largest domains, as one family of Holm's correction."""
    grouping = context.get_grouping("domain").select_segments(context.segments)
    if len(grouping.labels) < 2:
        return ()
    segment_counts = np.bincount(grouping.label_indices)
    comparisons, p_values, untested_count = [], [], 0
    for domain_index in np.argsort(-segment_counts, kind="stable")[:_MAX_TESTED_DOMAINS]:
        domain = grouping.labels[domain_index]
        if domain == UNLABELED_GROUP or segment_counts[domain_index] < MIN_BASIS_SEGMENT_COUNT:
            continue
        statistics = get_segment_statistics(context.with_selection(domains=(domain,)), basis)
        if not statistics or leader not in statistics.systems:
            continue
        leader_index, rival_count = statistics.systems.index(leader), len(statistics.systems) - 1
        if np.argmax(basis.direction * statistics.compute_corpus_scores()) == leader_index:
            untested_count += rival_count  # the leader cannot lose here, so resampling is skipped
            continue
        ranking = rank_systems(context, statistics, significance_options)
        assert ranking
        for index in ranking.rank_order[ranking.rank_order != leader_index]:
            difference = basis.direction * float(ranking.estimates.delta[index, leader_index])
            comparisons.append(DomainLoss(domain, ranking.systems[index].name, difference))
            p_values.append(ranking.estimates.p_value[index, leader_index])
    adjusted_p_values = apply_holm_correction(np.nan_to_num(np.array(p_values + [1] * untested_count, float), nan=1))
    losses_by_domain: dict[str, DomainLoss] = {}
    for comparison, p_value in zip(comparisons, adjusted_p_values[: len(comparisons)], strict=True):
        if comparison.difference > 0 and p_value < ALPHA:
            losses_by_domain.setdefault(comparison.domain, comparison)
    return tuple(losses_by_domain.values())


def _find_near_duplicates(context: QueryContext, leader: System) -> dict[str, float]:
    """Return the share of identical translations, on evenly spaced segments, for each near-duplicate of `leader`."""
    sample = context.segments[:: len(context.segments) // _DUPLICATE_SAMPLE_SIZE + 1] + 1
    rows = context.fetch_rows(
        """SELECT name, avg((other.text = leader.text)::INT) AS share
        FROM translation leader JOIN translation other USING (segment) JOIN system ON system.system_id = other.system_id
        WHERE leader.system_id = $system AND other.system_id <> $system AND other.system_id IN $outputs
            AND segment IN (SELECT unnest($sample::INT[])) AND length(leader.text) >= $min_length
        GROUP BY name HAVING share >= $min_share AND count(*) >= $min_count ORDER BY share DESC, name""",
        system=leader.id,
        sample=str(sample.tolist()),
        min_length=_MIN_DUPLICATE_LENGTH,
        min_share=_MIN_DUPLICATE_SHARE,
        min_count=_MIN_DUPLICATE_COUNT,
    )
    return dict(rows)
