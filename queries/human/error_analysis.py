"""Error annotations: their rate per segment, categories, severities and spans."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.db.storage.database import to_numpy
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.criteria import ERROR_CLASSES, SEVERITIES, get_mqm_penalty, is_source_error
from mtassay.measures.criteria import ERRORS as ERROR_COUNT_RUBRIC
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext, describe_missing_segments
from mtassay.queries.core.table import CRITERION, SAMPLE_SIZE, SYSTEM, Column, Table
from mtassay.queries.human.judgment_arrays import (
    UNNAMED_RATER_PREFIX,
    ComparisonBasis,
    JudgmentArrays,
    get_selection_mask,
    load_raters,
    register_rater_index_table,
)
from mtassay.queries.segments.word_diff import Span

ErrorGrouping = Literal["both", "category", "severity", "system"]

SOURCE_TEXT_ID = 0  # replaces the system id for spans that were annotated in the source text
ERROR_LEGEND = {"minor": "minor or ungraded error", "major": "major or critical error"}
CATEGORY = Column("category", "Category")
SEVERITY = Column("severity", "Severity")
ERRORS = Column("errors", "Errors", "How many were marked, by all raters together.")
RATE = Column("per_segment", "Errors per segment", "The mean over a segment's raters, then over segments.", 3, -1)
PENALTY = Column("penalty", "Penalty per segment", "The errors, weighted by severity as in MQM.", 3, -1)
SHARE = Column("share", "Share", "Of this system's errors.", 1, is_share=True)


@dataclass(frozen=True)
class ErrorCounts:
    """Error counts for one criterion. `reviews` has one entry for each translation and rater.

    The arrays have one entry for each review, category and severity, and index into `reviews`, `categories` and
    `severities`.
    """

    reviews: JudgmentArrays
    categories: list[str]
    severities: list[str]
    review_indices: IntArray
    category_indices: IntArray
    severity_indices: IntArray
    counts: IntArray
    source_error_count: int


@cache_by_judgment_revision
def _load_annotated_criteria(unfiltered_context: QueryContext) -> dict[str, bool]:
    """Map each criterion that has error annotations to whether any has a span, by descending annotation count."""
    rows = unfiltered_context.fetch_rows(
        """SELECT criterion, count(span_start) > 0 FROM error_mark WHERE testset_id = $testset
        GROUP BY criterion ORDER BY count(*) DESC, criterion"""
    )
    return dict(rows)


def list_annotated_criteria(context: QueryContext) -> list[str]:
    return list(_load_annotated_criteria(context.unfiltered))


def has_error_spans(context: QueryContext) -> bool:
    return any(_load_annotated_criteria(context.unfiltered).values())


@cache_by_judgment_revision
def load_error_counts(unfiltered_context: QueryContext, criterion: str) -> ErrorCounts:
    """Load all error counts for `criterion`. Source errors are not translation errors, so only their total is
    recorded.
    """
    criterion_filter = "testset_id = $testset AND criterion = $name"
    category_spellings = unfiltered_context.db.fetch_column(
        f"""SELECT DISTINCT coalesce(category, $none) FROM error_mark
        WHERE {criterion_filter} AND count > 0 ORDER BY 1""",
        testset=unfiltered_context.testset.id,
        name=criterion,
        none=UNLABELED_GROUP,
    )
    spellings_by_lowercase = {name.lower(): name for name in category_spellings}
    sorted_names = sorted(spellings_by_lowercase, key=lambda name: ([*ERROR_CLASSES, name].index(name), name))
    categories = [name for name in sorted_names if not is_source_error(name)]
    annotation_rows = unfiltered_context.fetch_arrow(
        f"""SELECT segment - 1 AS unit, list_position($ids, system_id) - 1 AS system, place,
            coalesce(list_position($categories, lower(coalesce(category, $none))), 0) - 1 AS category,
            coalesce(list_position($severities, severity), len($severities) + 1) - 1 AS severity, count
        FROM error_mark JOIN {register_rater_index_table(unfiltered_context)} USING (rater) WHERE {criterion_filter}""",
        name=criterion,
        ids=[system_indices.id for system_indices in unfiltered_context.systems],
        categories=[*categories, ""],
        severities=list(SEVERITIES),
        none=UNLABELED_GROUP,
    )
    segment_indices, system_indices, rater_indices, category_indices, severity_indices, counts = map(
        to_numpy, annotation_rows.columns
    )
    raters = load_raters(unfiltered_context)
    keys = (segment_indices.astype(np.int64) * len(unfiltered_context.systems) + system_indices) * len(
        raters
    ) + rater_indices
    keys, review_indices = np.unique(keys, return_inverse=True)
    item_indices, rater_indices = np.divmod(keys, len(raters))
    segment_indices, system_indices = np.divmod(item_indices, len(unfiltered_context.systems))
    error_mask, zeros = (category_indices >= 0) & (counts > 0), np.zeros(len(keys), np.int8)
    totals = np.bincount(review_indices[error_mask], counts[error_mask], len(keys)).astype(float)
    reviews = JudgmentArrays(
        "segment",
        raters,
        item_indices,
        system_indices,
        system_indices,
        segment_indices,
        rater_indices,
        totals,
        zeros,
        zeros,
        zeros,
    )
    labels = [spellings_by_lowercase[name] for name in categories], [*SEVERITIES, UNLABELED_GROUP]
    columns = (column[error_mask] for column in (review_indices, category_indices, severity_indices, counts))
    return ErrorCounts(reviews, *labels, *columns, int(counts[category_indices < 0].sum()))  # type: ignore[call-arg, arg-type]


def _select_compared_reviews(
    context: QueryContext, reviews: JudgmentArrays, basis: ComparisonBasis
) -> tuple[BoolArray, list[str]]:
    """Return a mask over `reviews`, and notes. It selects the segments reviewed for all outputs or, if there are none
    or `basis` is "all", every selected review.
    """
    selected_mask = get_selection_mask(context, reviews)
    is_reviewed = np.zeros((len(context.systems), context.testset.segment_count), bool)
    is_reviewed[reviews.system_indices[selected_mask], reviews.unit_indices[selected_mask]] = True
    rows = [row for row, system in enumerate(context.systems) if system in context.outputs and is_reviewed[row].any()]
    shared_mask, any_mask = is_reviewed[rows].sum(axis=0) == len(rows), is_reviewed[rows].sum(axis=0) > 0
    if not rows or (shared_mask == any_mask).all():
        return selected_mask & (shared_mask[reviews.unit_indices] | (basis == "all")), []
    if basis == "all" or not shared_mask.any():
        return selected_mask, ["Each system is on all of its own read segments, which may differ in difficulty."]
    missing_counts = [(context.systems[row].name, int((any_mask & ~is_reviewed[row]).sum())) for row in rows]
    return selected_mask & shared_mask[reviews.unit_indices], [
        *describe_missing_segments(int(shared_mask.sum()), int(any_mask.sum()), missing_counts, "read")
    ]


def _compute_review_weights(reviews: JudgmentArrays) -> FloatArray:
    """Return weights that sum to 1 over the `reviews` of each translation."""
    review_counts = np.diff(reviews.get_item_starts(), append=len(reviews))
    return 1 / np.repeat(review_counts, review_counts)


@cache_by_judgment_revision
def build_errors_table(
    context: QueryContext,
    criterion_name: str = "",
    grouping: ErrorGrouping = "both",
    comparison_basis: ComparisonBasis = "shared",
) -> Table:
    """Build a table of error counts, by ascending MQM penalty and then error rate of the system. Error types that no
    system has are omitted.
    """
    annotated_criteria = list_annotated_criteria(context)
    if criterion_name and criterion_name not in annotated_criteria:
        raise make_not_found_error("criterion with marked errors", criterion_name, annotated_criteria)
    rows, notes, suffix = [], [] if annotated_criteria else ["No errors are marked. Import an MQM file or a table."], ""
    for name in [criterion_name] if criterion_name else annotated_criteria:
        error_counts = load_error_counts(context.unfiltered, name)
        selected_mask, criterion_notes = _select_compared_reviews(context, error_counts.reviews, comparison_basis)
        rows += [
            (system, name, *values)
            for system, *values in _build_error_rows(
                context, error_counts, selected_mask, grouping, _compute_penalties(name, error_counts)
            )
        ]
        notes += criterion_notes + error_counts.reviews.select_rows(selected_mask).format_model_notes()
        suffix = suffix or error_counts.reviews.select_rows(selected_mask).format_model_suffix()
        if error_counts.source_error_count:
            notes.append(
                f"Faults of the source text are not counted: {name} marks {error_counts.source_error_count:,}."
            )
    columns = (SYSTEM, CRITERION, CATEGORY, SEVERITY, ERRORS, RATE, SHARE, SAMPLE_SIZE, PENALTY)
    hidden_columns = {"category": ["severity"], "severity": ["category"], "system": ["category", "severity", "share"]}
    title = f"Errors{'' if grouping == 'both' else f' by {grouping}'}{suffix}"
    return Table.from_rows(title, columns, rows, notes).drop_columns(*hidden_columns.get(grouping, ()))


def _compute_penalties(criterion: str, error_counts: ErrorCounts) -> FloatArray | None:
    """Return the MQM penalty of each entry of `error_counts`, or None if `criterion` is unweighted."""
    if criterion == ERROR_COUNT_RUBRIC.name or (error_counts.severity_indices == len(SEVERITIES)).all():
        return None
    weights = np.array(
        [
            [get_mqm_penalty(category, severity) for severity in (*SEVERITIES, "neutral")]
            for category in error_counts.categories
        ]
    )
    return error_counts.counts * weights[error_counts.category_indices, error_counts.severity_indices]


def _build_error_rows(
    context: QueryContext,
    error_counts: ErrorCounts,
    selected_mask: BoolArray,
    by: ErrorGrouping,
    penalties: FloatArray | None,
) -> list[tuple[object, ...]]:
    reviews, entry_mask = error_counts.reviews, selected_mask[error_counts.review_indices]
    weights, review_indices = _compute_review_weights(reviews), error_counts.review_indices[entry_mask]
    categories: Sequence[str | None] = error_counts.categories if by in ("both", "category") else [None]
    severities: Sequence[str | None] = error_counts.severities if by in ("both", "severity") else [None]
    shape = (len(context.systems), len(categories), len(severities))
    # If `by` does not group by category or severity, that axis has length 1, so the modulo gives index 0.
    category_indices = error_counts.category_indices[entry_mask] % max(shape[1], 1)
    flat_indices = reviews.system_indices[review_indices] * shape[1] + category_indices
    flat_indices = (flat_indices * shape[2] + error_counts.severity_indices[entry_mask] % shape[2]).astype(np.int64)
    segment_counts = np.rint(
        np.bincount(reviews.system_indices[selected_mask], weights[selected_mask], shape[0])
    ).astype(int)

    def sum_by_cell(values: FloatArray | IntArray) -> FloatArray:
        return np.bincount(flat_indices, values, int(np.prod(shape))).reshape(shape).astype(float)

    def compute_rates(values: FloatArray | IntArray) -> FloatArray:
        return sum_by_cell(values[entry_mask] * weights[review_indices]) / segment_counts.clip(1)[:, None, None]

    counts, rates = sum_by_cell(error_counts.counts[entry_mask]), compute_rates(error_counts.counts)
    penalty_rates = rates if penalties is None else compute_rates(penalties)
    total_rates = rates.sum(axis=(1, 2))
    system_order = np.lexsort((total_rates.round(9), penalty_rates.sum(axis=(1, 2)).round(9)))
    nonempty_cells = np.argwhere(counts.any(axis=0) | (by == "system")).tolist()
    return [
        (
            context.systems[system].name,
            categories[category],
            severities[severity],
            int(counts[system, category, severity]),
            rates[system, category, severity],
            rates[system, category, severity] / total_rates[system] if total_rates[system] else None,
            segment_counts[system],
            None if penalties is None else penalty_rates[system, category, severity],
        )
        for system in system_order
        if segment_counts[system]
        for category, severity in nonempty_cells
    ]


def has_unshared_reviews(context: QueryContext, criterion: str) -> bool:
    return (
        build_errors_table(context, criterion, "system", "shared")["n"]
        != build_errors_table(context, criterion, "system", "all")["n"]
    )


def find_segments_with_errors(
    context: QueryContext, criterion: str, system_name: str, category: str | None = None, severity: str | None = None
) -> list[int]:
    """Return the one-based numbers of the segments with matching errors, by descending error count."""
    error_counts = load_error_counts(context.unfiltered, criterion)
    system_index = [candidate.name for candidate in context.systems].index(system_name)
    selected_mask = (
        get_selection_mask(context, error_counts.reviews) & (error_counts.reviews.system_indices == system_index)
    )[error_counts.review_indices]
    if category:
        selected_mask &= error_counts.category_indices == error_counts.categories.index(category)
    if severity:
        selected_mask &= error_counts.severity_indices == error_counts.severities.index(severity)
    counts = np.bincount(
        error_counts.reviews.unit_indices[error_counts.review_indices[selected_mask]],
        error_counts.counts[selected_mask],
    )
    return (np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)] + 1).tolist()


def load_error_spans(context: QueryContext, segments: IntArray) -> dict[tuple[int, int], list[Span]]:
    """Return the error spans of a few zero-based `segments`, keyed by segment number and system id.

    Spans in the source text use `SOURCE_TEXT_ID` as the system id. A span's type is a key of `ERROR_LEGEND`.
    """
    rows = context.fetch_rows(
        """SELECT segment, system_id, name, in_source, span_start, span_end, category, severity, rater
        FROM error_mark JOIN system USING (testset_id, system_id)
        WHERE system_id IN $everyone AND segment IN $numbers AND span_start IS NOT NULL ORDER BY ALL""",
        numbers=[int(segment) + 1 for segment in segments] or [0],
    )
    rater_labels = {
        r.name: r.label for r in load_raters(context.unfiltered) if not r.name.startswith(UNNAMED_RATER_PREFIX)
    }
    spans = defaultdict(list)
    for segment, system_id, system_name, in_source, start, end, category, severity, rater in rows:
        detail = " · ".join(
            filter(None, [system_name if in_source else None, category, severity, rater_labels.get(rater)])
        )
        span_type = "major" if severity in ("major", "critical") else "minor"
        spans[segment, SOURCE_TEXT_ID if in_source else system_id].append(Span(start, end, span_type, detail))
    return dict(spans)


def sort_by_category_frequency(table: Table) -> Table:
    """Sort `table`, an errors table by category, by descending total error count of the category."""
    totals = sum_errors_by_category(table)
    return table.select_rows(sorted(range(len(table)), key=lambda row: -totals[table["category"][row]]))


def sum_errors_by_category(table: Table) -> Counter[str]:
    totals = Counter[str]()
    for category, count in zip(table["category"], table["errors"], strict=True):
        totals[category] += count
    return totals
