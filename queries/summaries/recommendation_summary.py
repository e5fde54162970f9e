"""The sentences of the recommendation, which the Overview, the report, the brief and the table share."""

from collections.abc import Sequence
from dataclasses import dataclass

from mtassay.core.formatting import format_count, format_list, isolate_bidi_text
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.evidence_kinds import is_known_surface_metric
from mtassay.queries.core.score_definitions import ImportedMetric
from mtassay.queries.recommendation.basis import MIN_BASIS_SEGMENT_COUNT, select_basis
from mtassay.queries.recommendation.metric_thresholds import estimate_human_agreement
from mtassay.queries.recommendation.recommendation import Recommendation, get_leader_risks, get_recommendation
from mtassay.queries.recommendation.risks import Risks
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.overview_summary import build_report_summary

NEXT_STEP = "Next step: collect human judgments in a campaign, or import human or COMET scores."
_KIND_DESCRIPTIONS = {
    "human": "human judgments",
    "judge": "an LLM judge",
    "trained": "a trained metric",
    "surface": "a surface metric",
}


@dataclass(frozen=True)
class RecommendationSummary:
    """`warnings` qualify the evidence, and `risks` concern the leader. `next_step` is empty if none is needed."""

    headline: str
    details: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    next_step: str = ""

    @property
    def sentences(self) -> list[str]:
        return [text for text in (self.headline, *self.details, *self.warnings, *self.risks, self.next_step) if text]


def summarize_recommendation(context: QueryContext, significance_options: SignificanceOptions) -> RecommendationSummary:
    recommendation = get_recommendation(context, significance_options)
    risks = get_leader_risks(context, significance_options)
    if not context.outputs or not select_basis(context):
        headline, *details = build_report_summary(context, None, significance_options)
        return RecommendationSummary(headline, tuple(details), next_step=NEXT_STEP if context.outputs else "")
    if not recommendation or not risks:
        headline = "No recommendation: no score ranks the systems on shared segments."
        return RecommendationSummary(headline, next_step=NEXT_STEP)
    is_weak = recommendation.basis.kind == "surface" or recommendation.ranking.segment_count < MIN_BASIS_SEGMENT_COUNT
    return RecommendationSummary(
        _format_headline(recommendation),
        tuple(_describe_basis(recommendation)),
        (*_describe_conflicts(recommendation), *_describe_surface_basis(recommendation)),
        tuple(_describe_risks(recommendation, risks)),
        NEXT_STEP if is_weak else "",
    )


def _format_names(names: Sequence[str], max_items: int = 5) -> str:
    return format_list(list(map(isolate_bidi_text, names)), max_items)


def _format_headline(recommendation: Recommendation) -> str:
    basis = recommendation.basis
    names, label, leader = basis.top_names, basis.column.label, isolate_bidi_text(recommendation.leader_name)
    if len(basis.scores) == 1:
        score_text = basis.column.format_value(basis.scores[recommendation.leader_name])
        return f"{leader} scores {score_text} on {label}, with no other system to compare."
    if len(names) == 1:
        rivals_text = "every other scored system" if recommendation.unrated_names else "every other system"
        return f"Use {leader}: it is significantly better on {label} than {rivals_text}."
    if len(names) == len(basis.scores):
        subject = _format_names(names) if len(names) <= 3 else f"the other {len(names) - 1} systems and {leader}"
        return f"No clear winner: no significant difference between {subject} on {label}."
    if len(names) == 2:
        return f"Use {leader} or {isolate_bidi_text(names[1])}: no significant difference between them on {label}."
    return f"Use {leader}, or one with no significant difference from it on {label}: {_format_names(names[1:], 6)}."


def _is_unrecognized_metric(recommendation: Recommendation) -> bool:
    definition = recommendation.ranking.definition
    is_imported_surface = isinstance(definition, ImportedMetric) and recommendation.basis.kind == "surface"
    return is_imported_surface and not is_known_surface_metric(definition.name)


def _describe_basis(recommendation: Recommendation) -> list[str]:
    basis, segment_count = recommendation.basis, recommendation.ranking.segment_count
    kind_text = (
        "an imported metric of unknown type"
        if _is_unrecognized_metric(recommendation)
        else _KIND_DESCRIPTIONS[basis.kind]
    )
    count_text = f"{'only ' if segment_count < MIN_BASIS_SEGMENT_COUNT else ''}{format_count(segment_count, 'segment')}"
    sentences = [f"This rests on {kind_text}: {basis.column.label}, on {count_text}."]
    if labels := [evidence.column.label for evidence in recommendation.consistent_evidence]:
        sentences[0] += f" It is consistent with {format_list(labels)}."
    if recommendation.unrated_names:
        names_text = _format_names(recommendation.unrated_names, 12)
        sentences.append(f"Not considered, for lack of {basis.column.label} scores: {names_text}.")
    return sentences


def _describe_conflicts(recommendation: Recommendation) -> list[str]:
    labels_by_winner: dict[str, list[str]] = {}
    for evidence in recommendation.conflicting_evidence:
        labels_by_winner.setdefault(evidence.top_names[0], []).append(evidence.column.label)
    clauses = [f"{isolate_bidi_text(name)} on {format_list(labels)}" for name, labels in labels_by_winner.items()]
    if not clauses:
        return []
    leader = isolate_bidi_text(recommendation.leader_name)
    return [f"Other evidence disagrees: {leader} is significantly worse than {', and than '.join(clauses)}."]


def _describe_surface_basis(recommendation: Recommendation) -> list[str]:
    basis = recommendation.basis
    if basis.kind != "surface" or len(basis.scores) < 2 or _is_unrecognized_metric(recommendation):
        return []
    sentence = "Surface metrics count overlap with the reference, and underrate LLMs."
    (leader, leader_score), (runner_up, runner_up_score), *_ = basis.scores.items()
    difference = abs(leader_score - runner_up_score)
    if probability := estimate_human_agreement(basis.column.name, difference):
        sentence += (
            f" The probability that human raters would agree with the {basis.column.format_value(difference)}-point "
            f"lead of {isolate_bidi_text(leader)} over {isolate_bidi_text(runner_up)} is about {probability:.0%} "
            "(Kocmi et al. 2024, from systems before LLMs; the random baseline is 50%)."
        )
    return [sentence]


def _describe_risks(recommendation: Recommendation, risks: Risks) -> list[str]:
    leader, column, sentences = isolate_bidi_text(recommendation.leader_name), recommendation.basis.column, []
    if counts := risks.critical_issue_counts:
        kinds_text = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items())
        sentences.append(f"{leader} has {format_count(sum(counts.values()), 'critical QA issue')} ({kinds_text}).")
    if risks.glossary_violation_count:
        sentences.append(f"{leader} has {format_count(risks.glossary_violation_count, 'glossary violation')}.")
    if risks.domain_losses:
        losses = [
            f"{isolate_bidi_text(loss.winner_name)} in {loss.domain} (by {column.format_value(loss.difference)})"
            for loss in risks.domain_losses
        ]
        sentences.append(f"On {column.label}, {leader} is significantly worse than {format_list(losses, 3)}.")
    if risks.duplicate_shares:
        duplicates = [
            f"{isolate_bidi_text(name)} ({share:.0%} identical)" for name, share in risks.duplicate_shares.items()
        ]
        sentences.append(f"{leader} is a near-duplicate of {format_list(duplicates, 3)}.")
    return sentences
