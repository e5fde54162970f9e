"""Inter-annotator agreement: overall, by system, and by edit type or error category."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.stats.agreement import RatingValues, describe_agreement_strength
from mtassay.queries.agreement.rater_panels import (
    COEFFICIENT_LABELS,
    AgreementQuestion,
    RaterPanel,
    get_questions,
    get_rater_panel,
    has_type_breakdown,
    require_question,
)
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import CRITERION, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.human.error_analysis import ErrorCounts, load_error_counts
from mtassay.queries.human.judgment_arrays import EDITS, JudgmentArrays, get_selection_mask

AgreementGrouping = Literal["overall", "system", "type", "system-and-type"]

ANY_ERROR = "any error"
_MIN_ITEMS_FOR_STRENGTH = 5
VALUE = Column("value", "Value", "1 is full agreement. For all but raw agreement, 0 is what chance gives.", 3, 1)
_COLUMNS = (
    CRITERION,
    SYSTEM,
    Column("type", "Type", "The kind of edit, or the category or severity of error."),
    Column("coefficient", "Coefficient"),
    VALUE,
    *build_interval_columns(3),
    Column("p_value", "p", "Tests the coefficient against 0. Under 0.05, its confidence interval excludes 0.", 4),
    Column("strength", "Strength", f"In the words of Landis and Koch, from {_MIN_ITEMS_FOR_STRENGTH} items."),
    Column("raw", "Raw agreement", "How often two raters of an item give the same answer.", 3),
    Column("level", "Level", "Whether answers are labels (nominal), ranks (ordinal) or amounts (interval)."),
    Column("items", "Items", "How many were judged by two raters or more."),
    Column("raters", "Raters"),
    "name",
)

_Subset = tuple[str | None, str | None, RaterPanel, RatingValues]


@cache_by_judgment_revision
def build_agreement_table(
    context: QueryContext,
    criterion_name: str = "",
    grouping: AgreementGrouping = "overall",
    coefficient_names: tuple[str, ...] = (),
    rater_names: tuple[str, ...] = (),
) -> Table:
    """Build the agreement table for `criterion_name`, or by default for every criterion, `preference` and `edits`."""
    if unknown_names := set(coefficient_names) - set(COEFFICIENT_LABELS):
        raise make_not_found_error("coefficient", min(unknown_names), list(COEFFICIENT_LABELS))
    rows, notes = [], [] if get_questions(context) else ["There are no judgments. Import some with import-scores."]
    for question in [require_question(context, criterion_name)] if criterion_name else get_questions(context).values():
        notes += get_rater_panel(context, question.name, rater_names).judgments.format_model_notes()
        for system, type_name, rater_panel, answers in _iter_subsets(context, question, grouping, rater_names):
            row_coefficients, design = (
                coefficient_names or rater_panel.list_applicable_coefficients(question, answers.level),
                rater_panel.design,
            )
            estimates = rater_panel.estimate_coefficients({"raw", *row_coefficients}, answers)
            for name in row_coefficients:
                estimate, raw_agreement = estimates[name], estimates["raw"].value
                strength_label = (
                    None
                    if name == "raw"
                    or math.isnan(estimate.value)
                    or len(design.ratings_per_item) < _MIN_ITEMS_FOR_STRENGTH
                    else describe_agreement_strength(estimate.value)
                )
                values = (
                    estimate.value,
                    estimate.low,
                    estimate.high,
                    estimate.p_value,
                    strength_label,
                    raw_agreement,
                    answers.level,
                )
                sizes = (len(design.ratings_per_item), design.rater_count)
                rows.append((question.name, system, type_name, name, *values, *sizes, COEFFICIENT_LABELS[name]))
                if math.isnan(estimate.low) and not estimate.reason:
                    notes.append(
                        "There is no confidence interval or p-value with too few items, or too few that differ."
                    )
                if estimate.reason:
                    subject = COEFFICIENT_LABELS[name] if len(design.ratings_per_item) else "Agreement"
                    location = f"on {question.name}" if grouping == "overall" else "in some rows"
                    notes.append(f"{subject} is undefined {location}: {estimate.reason}.")
    title = "Agreement" if grouping == "overall" else f"Agreement by {grouping.replace('-', ' ')}"
    table = Table.from_rows(title, _COLUMNS, rows, notes)
    hidden_columns = [name for name in ("system", "type") if name not in grouping]
    if not coefficient_names:
        hidden_columns.append("raw")
    return table.drop_columns(*hidden_columns)


def _iter_subsets(
    context: QueryContext, question: AgreementQuestion, by: AgreementGrouping, rater_names: tuple[str, ...]
) -> Iterator[_Subset]:
    """Yield the system name, type name, rater panel and answers of each subset that `by` defines."""
    full_panel = get_rater_panel(context, question.name, rater_names)
    if by == "overall":
        yield None, None, full_panel, full_panel.build_answers(question.level)
    elif by == "system":
        for system, system_mask in _iter_system_masks(context, full_panel.judgments):
            if len((rater_panel := RaterPanel(full_panel.judgments.select_rows(system_mask))).design.ratings_per_item):
                yield system, None, rater_panel, rater_panel.build_answers(question.level)
    elif question.name == EDITS:
        all_systems = [(None, np.ones(len(full_panel.judgments), bool))]
        for system, system_mask in all_systems if by == "type" else _iter_system_masks(context, full_panel.judgments):
            for type_index, type_name in enumerate(EDIT_KINDS):
                if len(
                    (
                        rater_panel := RaterPanel(
                            full_panel.judgments.select_rows(
                                system_mask & (full_panel.judgments.edit_types == type_index)
                            )
                        )
                    ).design.ratings_per_item
                ):
                    yield system, type_name, rater_panel, rater_panel.build_answers("nominal")
    elif has_type_breakdown(context, question):
        error_counts = load_error_counts(context.unfiltered, question.name)
        selected_mask = get_selection_mask(context, error_counts.reviews, rater_names)
        for system, system_mask in (
            [(None, selected_mask)] if by == "type" else _iter_system_masks(context, error_counts.reviews)
        ):
            if len(
                (
                    rater_panel := RaterPanel(error_counts.reviews.select_rows(selected_mask & system_mask))
                ).design.ratings_per_item
            ):
                for type_name, has_error in _iter_error_type_masks(error_counts):
                    if has_error[selected_mask].any():
                        yield (
                            system,
                            type_name,
                            rater_panel,
                            rater_panel.build_answers("nominal", has_error[selected_mask & system_mask]),
                        )


def _iter_system_masks(context: QueryContext, judgments: JudgmentArrays) -> Iterator[tuple[str | None, np.ndarray]]:
    """Yield each system's name and its mask over `judgments`. A preference belongs to both of its systems."""
    for system in context.selected_systems:
        system_index = context.systems.index(system)
        yield system.name, (judgments.system_indices == system_index) | (judgments.other_system_indices == system_index)


def _iter_error_type_masks(error_counts: ErrorCounts) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each error type and a mask of the reviews that contain it, the most frequent categories first."""
    category_order = np.argsort(-np.bincount(error_counts.category_indices), kind="stable").tolist()
    type_masks = [
        (ANY_ERROR, error_counts.counts > 0),
        *(
            (f"any {name} error", error_counts.severity_indices == n)
            for n, name in enumerate(error_counts.severities[:-1])
        ),
        *((error_counts.categories[n], error_counts.category_indices == n) for n in category_order),
    ]
    for name, type_mask in type_masks:
        if name != UNLABELED_GROUP:
            yield name, np.bincount(error_counts.review_indices[type_mask], minlength=len(error_counts.reviews)) > 0
