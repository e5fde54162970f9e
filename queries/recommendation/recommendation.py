"""The systems to use according to the best evidence, and the `recommendation` table."""

from dataclasses import dataclass

from mtassay.db.repositories.catalog import REFERENCE
from mtassay.measures.stats.resampling import SignificanceTest
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.recommendation.basis import exclude_references, select_basis
from mtassay.queries.recommendation.evidence import Evidence, collect_evidence
from mtassay.queries.recommendation.risks import Risks, find_risks
from mtassay.queries.scores.ranking import Ranking, ResamplingUnit, SignificanceOptions, get_ranking


@dataclass(frozen=True)
class Recommendation:
    """`ranking` is on the basis. `unrated_names` are the engines that have no score on it."""

    ranking: Ranking
    basis: Evidence
    other_evidence: tuple[Evidence, ...]
    unrated_names: tuple[str, ...]

    @property
    def leader_name(self) -> str:
        return self.basis.top_names[0]

    @property
    def comparable_evidence(self) -> list[Evidence]:
        """The other evidence that has a significance test of the leader against another system."""
        return [e for e in self.other_evidence if e.top_names and len(e.scores) > 1 and self.leader_name in e.scores]

    @property
    def consistent_evidence(self) -> list[Evidence]:
        """The evidence that has the leader among its top systems, and at least one system significantly lower."""
        return [
            e for e in self.comparable_evidence if self.leader_name in e.top_names and len(e.top_names) < len(e.scores)
        ]

    @property
    def conflicting_evidence(self) -> list[Evidence]:
        """The evidence on which the leader is significantly worse than the best system."""
        return [evidence for evidence in self.comparable_evidence if self.leader_name not in evidence.top_names]


@cache_by_judgment_revision
def get_evidence(context: QueryContext, significance_options: SignificanceOptions) -> tuple[Evidence, ...]:
    """Return the evidence on the engines of `context`, starting with the basis if there is one."""
    if all(system.role == REFERENCE for system in context.outputs):
        return ()
    return collect_evidence(exclude_references(context), select_basis(context), significance_options)


def get_recommendation(context: QueryContext, significance_options: SignificanceOptions) -> Recommendation | None:
    """Return the recommendation, or None if no score ranks the engines on shared segments."""
    engine_context, definition = exclude_references(context), select_basis(context)
    ranking = get_ranking(engine_context, definition, significance_options) if definition else None
    if not ranking or ranking.systems[0].role == REFERENCE or ranking.systems[0] not in context.outputs:
        return None
    basis, *other_evidence = get_evidence(context, significance_options)
    unrated_names = tuple(system.name for system in engine_context.outputs if system not in ranking.systems)
    return Recommendation(ranking, basis, tuple(other_evidence), unrated_names)


@cache_by_judgment_revision
def get_leader_risks(context: QueryContext, significance_options: SignificanceOptions) -> Risks | None:
    if not (recommendation := get_recommendation(context, significance_options)):
        return None
    ranking = recommendation.ranking
    leader = ranking.systems[ranking.rank_order[0]]
    return find_risks(exclude_references(context), leader, ranking.definition, significance_options)


def build_recommendation_table(
    context: QueryContext,
    resampling_unit: ResamplingUnit = "auto",
    significance_test: SignificanceTest = "auto",
) -> Table:
    """Build a row for each engine, best first and unrated last. Without a recommendation there are no rows."""
    recommendation = get_recommendation(context, SignificanceOptions(resampling_unit, significance_test))
    decimals = recommendation.basis.column.decimals if recommendation else None
    columns = (
        SYSTEM,
        Column("recommended", "Recommended", "The leader, and the systems with no significant difference from it."),
        Column("basis", "Basis", "The score that the recommendation rests on."),
        Column("basis_kind", "Kind of evidence", "human, judge (an LLM), trained (a metric) or surface (a metric)."),
        Column(
            "score", "Score", "On the basis.", decimals, recommendation.basis.column.direction if recommendation else 0
        ),
        *build_interval_columns(decimals or 0),
    )
    if not recommendation:
        return Table.from_rows("Recommendation", columns, [])
    ranking, basis = recommendation.ranking, recommendation.basis
    intervals = {s.name: (ranking.estimates.low[i], ranking.estimates.high[i]) for i, s in enumerate(ranking.systems)}
    rows = [
        (
            name,
            name in basis.top_names,
            basis.column.name,
            basis.kind,
            basis.scores.get(name),
            *intervals.get(name, (None, None)),
        )
        for name in (*basis.scores, *recommendation.unrated_names)
    ]
    return Table.from_rows("Recommendation", columns, rows, [*ranking.notes, ranking.method_note])
