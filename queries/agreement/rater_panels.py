"""The questions on which agreement is measured, the raters who answered them, and the coefficients."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import cast

import numpy as np

from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.measures.arrays import FloatArray
from mtassay.measures.criteria import MAX_ORDINAL_POINTS, is_ordinal
from mtassay.measures.stats import agreement as formulas
from mtassay.measures.stats.agreement import Estimate, KappaWeights, MeasurementLevel, RatingDesign, RatingValues
from mtassay.measures.stats.cohen_kappa import MAX_COMPARISONS, RaterPairs, RaterPairSums, compute_light_kappa
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.human.error_analysis import list_annotated_criteria, load_error_counts
from mtassay.queries.human.judgment_arrays import (
    EDITS,
    PREFERENCE,
    UNNAMED_RATER_PREFIX,
    JudgmentArrays,
    get_selected_judgments,
    load_all_judgments,
)

COEFFICIENT_LABELS = {
    "raw": "Raw agreement",
    "cohen": "Cohen's kappa",
    "cohen_linear": "Cohen's kappa, linear weights",
    "cohen_quadratic": "Cohen's kappa, quadratic weights",
    "light": "Light's kappa",
    "light_linear": "Light's kappa, linear weights",
    "light_quadratic": "Light's kappa, quadratic weights",
    "fleiss": "Fleiss's kappa",
    "wmt": "WMT's kappa",
    "alpha": "Krippendorff's alpha",
}


@dataclass(frozen=True)
class AgreementQuestion:
    """A criterion, preference or edit verdict. `direction` is 1 if a higher answer is more favorable to the
    translation, -1 if it is less favorable, and otherwise 0.
    """

    name: str
    label: str
    level: MeasurementLevel
    direction: int


@cache_by_judgment_revision
def _load_questions(unfiltered_context: QueryContext) -> dict[str, AgreementQuestion]:
    questions_by_name = {}
    for name, criterion in get_criteria(unfiltered_context).items():
        has_ordinal_scale = is_ordinal(criterion.low, criterion.high)
        if criterion.low is None:
            values = load_all_judgments(unfiltered_context, name).values
            has_ordinal_scale = bool(len(values) and (values % 1 == 0).all() and np.ptp(values) < MAX_ORDINAL_POINTS)
        has_ordinal_scale &= criterion.high != 1 or bool(
            (load_all_judgments(unfiltered_context, name).values % 1 == 0).all()
        )
        questions_by_name[name] = AgreementQuestion(
            name, criterion.label, "ordinal" if has_ordinal_scale else "interval", criterion.direction
        )
    for name, label, direction in ((PREFERENCE, "preferences", 0), (EDITS, "which edits to fix", -1)):
        if len(judgments := load_all_judgments(unfiltered_context, name)):
            questions_by_name[name] = AgreementQuestion(
                name, label + judgments.format_model_suffix(), "nominal", direction
            )
    return questions_by_name


def get_questions(context: QueryContext) -> dict[str, AgreementQuestion]:
    return _load_questions(context.unfiltered)


def require_question(context: QueryContext, name: str) -> AgreementQuestion:
    if name not in get_questions(context):
        raise make_not_found_error("criterion", name, list(get_questions(context)))
    return get_questions(context)[name]


@cache_by_judgment_revision
def _find_multi_rater_question_names(unfiltered_context: QueryContext) -> list[str]:
    judgments_by_question = {
        name: load_all_judgments(unfiltered_context, name) for name in get_questions(unfiltered_context)
    }
    repeat_counts = {
        name: len(judgments) - len(judgments.get_item_starts()) for name, judgments in judgments_by_question.items()
    }
    return sorted((name for name in repeat_counts if repeat_counts[name]), key=lambda name: -repeat_counts[name])


def get_multi_rater_questions(context: QueryContext) -> dict[str, AgreementQuestion]:
    """Return the questions for which some item has at least two raters, by descending count of repeated answers."""
    return {name: get_questions(context)[name] for name in _find_multi_rater_question_names(context.unfiltered)}


def has_type_breakdown(context: QueryContext, question: AgreementQuestion) -> bool:
    return question.name == EDITS or (
        question.name in list_annotated_criteria(context)
        and bool(load_error_counts(context.unfiltered, question.name).categories)
    )


class RaterPanel:
    """A set of items and their raters, reusable for any answer values of those raters."""

    def __init__(self, judgments: JudgmentArrays) -> None:
        self.judgments, self.design = (
            judgments,
            RatingDesign.from_ratings(judgments.item_indices, judgments.rater_indices, judgments.unit_indices),
        )

    @property
    def nbytes(self) -> int:
        return 100 * len(self.judgments) + 24 * min(int((self.design.ratings_per_item**2).sum()) // 2, MAX_COMPARISONS)

    @cached_property
    def pairs(self) -> RaterPairs | None:
        return RaterPairs.from_design(self.design)

    @cached_property
    def has_named_raters(self) -> bool:
        """Whether each rater name identifies the same rater on all items."""
        rater_indices = np.flatnonzero(np.bincount(self.design.raters)).tolist()
        return not any(self.judgments.raters[index].name.startswith(UNNAMED_RATER_PREFIX) for index in rater_indices)

    def build_answers(self, level: MeasurementLevel, values: FloatArray | None = None) -> RatingValues:
        return RatingValues(self.design, self.judgments.values if values is None else values, level)

    def list_applicable_coefficients(self, question: AgreementQuestion, level: MeasurementLevel) -> list[str]:
        """Return the names of the coefficients to display for `question` at `level`."""
        family = "cohen" if self.design.rater_count == 2 else "light"
        weighted_names = [] if level == "nominal" else [f"{family}_linear", f"{family}_quadratic"]
        names = {"raw", "cohen", "light", "fleiss", "alpha", *weighted_names}
        return [n for n in COEFFICIENT_LABELS if n in names or (n == "wmt" and question.name == PREFERENCE)]

    def choose_primary_coefficient(self, question: AgreementQuestion, level: MeasurementLevel) -> tuple[str, str]:
        """Return the name of the coefficient to report first, and the reason for the choice."""
        if question.name == PREFERENCE:
            return "wmt", "it is the usual one for preferences with ties"
        if level != "nominal":
            return "alpha", "it counts a near miss on the scale as less than a far one"
        if not self.design.is_complete or not self.has_named_raters:
            return "alpha", "not everyone has judged everything"
        if self.design.rater_count == 2:
            return "cohen", "two raters judged the same items"
        return "light", "the same raters judged all items"

    def estimate_coefficients(self, names: Iterable[str], answers: RatingValues) -> dict[str, Estimate]:
        get_pair_sums = cache(lambda: RaterPairSums(answers, self.pairs) if self.pairs else None)

        def estimate_coefficient(name: str) -> Estimate:
            family, _, weights = name.partition("_")
            if family not in ("cohen", "light"):
                return formulas.estimate_agreement(_ESTIMATORS[name], answers, uses_exact_matches=name == "fleiss")
            if family == "cohen" and self.design.rater_count > 2:
                return Estimate(reason="it is for two raters. Light's kappa is its mean over all pairs")
            if not self.has_named_raters:
                return Estimate(reason="it needs to know who gave each answer")
            weighting = cast(KappaWeights, weights or "none")
            return formulas.estimate_agreement(
                lambda _: compute_light_kappa(get_pair_sums(), weighting), answers, weighting != "quadratic"
            )

        return {name: estimate_coefficient(name) for name in names}


_ESTIMATORS: dict[str, Callable[[RatingValues], Estimate]] = {
    "raw": formulas.compute_raw_agreement,
    "fleiss": formulas.compute_fleiss_kappa,
    "wmt": formulas.compute_wmt_kappa,
    "alpha": formulas.compute_krippendorff_alpha,
}


@cache_by_judgment_revision
def get_rater_panel(context: QueryContext, question_name: str, rater_names: tuple[str, ...]) -> RaterPanel:
    return RaterPanel(get_selected_judgments(context, question_name, rater_names))
