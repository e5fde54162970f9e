"""Every source of evidence on the systems in one form, so that their results can be compared."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from mtassay.measures.metrics.metric import Metric
from mtassay.measures.metrics.score_definition import ScoreDefinition
from mtassay.measures.stats.resampling import ALPHA
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.evidence_kinds import EVIDENCE_KINDS, EvidenceKind, is_known_surface_metric
from mtassay.queries.core.score_definitions import get_evidence_kind, get_rankable_definitions
from mtassay.queries.core.table import Column
from mtassay.queries.human.judgment_arrays import PREFERENCE, get_selected_judgments
from mtassay.queries.scores.corpus_scores import compute_system_scores
from mtassay.queries.scores.ranking import Ranking, SignificanceOptions, get_ranking

_MAX_SCORES_PER_KIND = 3
_SURFACE_METRIC_NAMES = ("chrf", "bleu")


@dataclass(frozen=True)
class Evidence:
    """`scores` is keyed by system name, best first. `top_names` are the systems with no significant difference from
    the first; it is empty if there is no significance test.
    """

    column: Column
    kind: EvidenceKind
    scores: Mapping[str, float]
    top_names: tuple[str, ...] = ()

    @classmethod
    def from_ranking(cls, ranking: Ranking, kind: EvidenceKind) -> Evidence:
        order = ranking.rank_order.tolist()
        scores = {ranking.systems[index].name: float(ranking.estimates.scores[index]) for index in order}
        top_names = tuple(ranking.systems[i].name for i in order if not ranking.is_significant(order[0], i))
        return cls(Column.from_definition(ranking.definition), kind, scores, top_names)

    @classmethod
    def from_scores(
        cls, column: Column, kind: EvidenceKind, scores: Mapping[str, float], top_names: tuple[str, ...] = ()
    ) -> Evidence:
        return cls(column, kind, dict(sorted(scores.items(), key=lambda item: -column.direction * item[1])), top_names)

    def get_rank(self, system_name: str) -> int:
        """Return the 1-based rank of `system_name`. Equal scores share a rank."""
        return list(self.scores.values()).index(self.scores[system_name]) + 1


def collect_evidence(
    context: QueryContext, basis: ScoreDefinition | None, significance_options: SignificanceOptions
) -> tuple[Evidence, ...]:
    """Return the evidence on `context.outputs`: that of `basis` first, then the rest from strongest to weakest."""
    evidence = [*_collect_preferences(context), *_collect_post_edits(context)]
    counts_by_kind: Counter[EvidenceKind] = Counter()
    basis_evidence: list[Evidence] = []
    for definition in get_rankable_definitions(context).values():
        kind = get_evidence_kind(definition)
        if isinstance(definition, Metric):
            is_redundant = kind == "surface" and definition.name not in _SURFACE_METRIC_NAMES
        else:  # an imported BLEU or chrF repeats the computed one
            is_redundant = kind == "surface" and bool(context.references) and is_known_surface_metric(definition.name)
        if definition != basis and (is_redundant or counts_by_kind[kind] >= _MAX_SCORES_PER_KIND):
            continue
        score_evidence = _build_score_evidence(context, definition, significance_options)
        if score_evidence.scores:
            counts_by_kind[kind] += 1
            (basis_evidence if definition == basis else evidence).append(score_evidence)
    return (*basis_evidence, *sorted(evidence, key=lambda item: EVIDENCE_KINDS.index(item.kind)))


def _build_score_evidence(
    context: QueryContext, definition: ScoreDefinition, significance_options: SignificanceOptions
) -> Evidence:
    kind, ranking = get_evidence_kind(definition), get_ranking(context, definition, significance_options)
    if ranking and ranking.systems[0] in context.outputs:
        return Evidence.from_ranking(ranking, kind)
    scores = compute_system_scores(context, definition)[0]
    output_scores = {s.name: score for s, score in scores.items() if s in context.outputs and score == score}
    return Evidence.from_scores(Column.from_definition(definition), kind, output_scores)


# The next two functions import lazily, since most test sets have no preferences or post-edits.


def _collect_preferences(context: QueryContext) -> list[Evidence]:
    """Score each system by its win rate. The top systems are those to which no other is significantly preferred."""
    if not len(judgments := get_selected_judgments(context, PREFERENCE)):
        return []
    from mtassay.queries.human.pairwise_preferences import build_preference_table

    output_names = {system.name for system in context.outputs}
    rows = [r for r in build_preference_table(context).to_rows() if {r["system_a"], r["system_b"]} <= output_names]
    win_counts: Counter[str] = Counter()
    decided_counts: Counter[str] = Counter()
    for row in rows:
        for side in "ab":
            win_counts[row[f"system_{side}"]] += row[f"{side}_better"]
            decided_counts[row[f"system_{side}"]] += row["a_better"] + row["b_better"]
    win_rates = {name: win_counts[name] / count for name, count in decided_counts.items() if count}
    beaten_names = {row["system_b"] for row in rows if row["p_adjusted"] < ALPHA}
    top_names = tuple(sorted(win_rates.keys() - beaten_names, key=lambda name: (-win_rates[name], name)))
    model_suffix = judgments.format_model_suffix()
    column = Column(
        "preference", f"Preferences{model_suffix}", "Win rate in pairwise comparisons, without ties.", 0, 1, True
    )
    return (
        [Evidence.from_scores(column, "judge" if model_suffix else "human", win_rates, top_names)] if win_rates else []
    )


def _collect_post_edits(context: QueryContext) -> list[Evidence]:
    if not context.post_edits:
        return []
    from mtassay.queries.edits.post_edit_distance import build_hter_table, rank_systems_by_hter

    if ranking := rank_systems_by_hter(context):
        return [Evidence.from_ranking(ranking, "human")]
    table = build_hter_table(context)
    scores = {row["system"]: row["hter"] for row in table.to_rows() if row["hter"] is not None}
    return [Evidence.from_scores(table.get_column("hter"), "human", scores)] if scores else []
