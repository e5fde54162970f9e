"""Agreement between pairs of raters, rater leniency, and the items with the most disagreement."""

from itertools import product

import numpy as np

from mtassay.measures.arrays import safe_divide
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.stats.cohen_kappa import RaterPairSums
from mtassay.measures.stats.inference import compute_error_margins, compute_group_statistics
from mtassay.queries.agreement.rater_panels import COEFFICIENT_LABELS, AgreementQuestion, RaterPanel, get_rater_panel
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import DOCUMENT, SEGMENT, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.human.judgment_arrays import EDITS, PREFERENCE, JudgmentArrays

MAX_RATERS = 20
MAX_DISPUTED_ITEMS = 100
_MAX_DISPLAYED_ANSWERS = 12
RATER = Column("rater", "Rater")
LENIENCY = Column(
    "leniency", "Leniency", "How much kinder than the other raters of the same items. Below 0 is stricter.", 2
)


@cache_by_judgment_revision
def build_rater_pairs_table(
    context: QueryContext, question: AgreementQuestion, rater_names: tuple[str, ...] = ()
) -> Table:
    """Build a table of kappa for each pair among the `MAX_RATERS` raters with the most shared items."""
    rater_panel, notes = get_rater_panel(context, question.name, rater_names), []
    answer_counts = np.bincount(rater_panel.design.raters)
    if rater_panel.design.rater_count > MAX_RATERS:
        notes.append(f"These are the {MAX_RATERS} busiest of {rater_panel.design.rater_count:,} raters.")
        most_active_raters = np.argsort(-answer_counts, kind="stable")[:MAX_RATERS]
        rater_panel = RaterPanel(
            rater_panel.judgments.select_rows(np.isin(rater_panel.judgments.rater_indices, most_active_raters))
        )
    coefficient_label = COEFFICIENT_LABELS["cohen" if question.level == "nominal" else "cohen_quadratic"]
    columns = (
        RATER,
        Column("other", "With"),
        Column("kappa", "Kappa", coefficient_label, 2, 1),
        Column("items", "Items shared"),
    )
    rows = []
    if rater_panel.has_named_raters and rater_panel.pairs and len(rater_panel.pairs.shared_counts):
        pairs, answers = rater_panel.pairs, rater_panel.build_answers(question.level)
        kappas = RaterPairSums(answers, pairs).compute_kappas("none" if question.level == "nominal" else "quadratic")[0]
        index_pairs = zip(pairs.first_raters.tolist(), pairs.second_raters.tolist(), strict=True)
        results_by_pair = dict(zip(index_pairs, zip(kappas, pairs.shared_counts, strict=True), strict=True))
        raters_by_index = {
            index: rater_panel.judgments.raters[index]
            for index in sorted({rater_index for pair in results_by_pair for rater_index in pair})
        }
        for (a, first_rater), (b, second_rater) in product(raters_by_index.items(), repeat=2):
            values = results_by_pair.get((min(a, b), max(a, b)), (None, None))
            rows.append((first_rater.label, second_rater.label, *values, [first_rater.name, second_rater.name]))
    return Table.from_rows(f"{coefficient_label}, by pair of raters", (*columns, "names"), rows, notes)


@cache_by_judgment_revision
def build_leniency_table(
    context: QueryContext, question: AgreementQuestion, rater_names: tuple[str, ...] = ()
) -> Table:
    """Build a table of rater leniency. Each answer is compared with the other answers on the same item, which
    controls for item difficulty.
    """
    rater_panel = get_rater_panel(context, question.name, rater_names)
    judgments, design, answers = rater_panel.judgments, rater_panel.design, rater_panel.build_answers(question.level)
    rater_count, other_rater_counts = len(judgments.raters), design.ratings_per_item[design.items] - 1
    differences = (
        answers.values - (design.sum_by_item(answers.values)[design.items] - answers.values) / other_rater_counts
    )
    mean_differences, deviations, shared_counts = compute_group_statistics(
        design.raters, differences * question.direction, rater_count
    )
    _, answer_groups, group_sizes = np.unique(
        design.items * len(answers.distinct_values) + answers.codes, return_inverse=True, return_counts=True
    )
    agreement_rates = safe_divide(
        np.bincount(design.raters, (group_sizes[answer_groups] - 1) / other_rater_counts, rater_count), shared_counts
    )
    values = (judgments.values == 0).astype(float) if question.name == PREFERENCE else judgments.values
    means, _, answer_counts = compute_group_statistics(judgments.rater_indices, values, rater_count)
    order = np.flatnonzero(answer_counts)
    order = order[np.argsort(-np.nan_to_num(mean_differences[order], nan=-np.inf), kind="stable")]
    mean_column = {
        PREFERENCE: Column("mean", "Says equal", "", 1, is_share=True),
        EDITS: Column("mean", "Would fix", "", 1, is_share=True),
    }.get(question.name, Column("mean", "Mean score", "", 2))
    cells_by_column = {
        RATER: [judgments.raters[index].label for index in order],
        Column("answers", "Answers"): answer_counts[order],
        Column("shared", "Shared", "Answers on items that someone else judged too."): shared_counts[order],
        mean_column: means[order],
        Column("agreeing", "Same answer", "How often another rater said the same.", 1, is_share=True): agreement_rates[
            order
        ],
    }
    if question.direction:
        margins = compute_error_margins(deviations, shared_counts)[order]
        low, high = build_interval_columns(2)
        cells_by_column |= {
            LENIENCY: mean_differences[order],
            low: mean_differences[order] - margins,
            high: mean_differences[order] + margins,
        }
    return Table.from_columns("Raters", cells_by_column, judgments.format_model_notes())


@cache_by_judgment_revision
def build_disputed_items_table(
    context: QueryContext,
    question: AgreementQuestion,
    rater_names: tuple[str, ...] = (),
    system_name: str | None = None,
) -> Table:
    """Build a table of the `MAX_DISPUTED_ITEMS` items whose answers have the largest standard deviation."""
    rater_panel = get_rater_panel(context, question.name, rater_names)
    design, judgments = rater_panel.design, rater_panel.judgments.select_rows(rater_panel.design.rating_indices)
    deviations = compute_group_statistics(design.items, judgments.values, len(design.ratings_per_item))[1].round(9)
    starts, system_names = (
        np.cumsum(design.ratings_per_item) - design.ratings_per_item,
        [candidate.name for candidate in context.systems],
    )
    if system_name:
        deviations *= (judgments.system_indices[starts] == system_names.index(system_name)) | (
            judgments.other_system_indices[starts] == system_names.index(system_name)
        )
    disputed_indices = np.lexsort((-design.ratings_per_item, -deviations))[
        : min(MAX_DISPUTED_ITEMS, np.count_nonzero(deviations))
    ]
    starts, items = starts[disputed_indices], judgments.select_rows(starts[disputed_indices])
    first_system_names, second_system_names = (
        [system_names[index] for index in system_indices]
        for system_indices in (items.system_indices, items.other_system_indices)
    )
    cells: dict[Column | str, object] = {}
    if judgments.unit_name == "segment":
        cells[SEGMENT] = items.unit_indices + 1
    elif judgments.unit_name == "document":
        cells[DOCUMENT] = [context.get_grouping("document").labels[unit] for unit in items.unit_indices]
    cells[SYSTEM] = first_system_names
    cells[Column("other", "Against") if question.name == PREFERENCE else "other"] = second_system_names
    cells[Column("spread", "Spread", "The standard deviation of the answers.", 2)] = deviations[disputed_indices]
    cells[Column("answers", "Answers")] = [
        _format_answers(judgments.select_rows(np.arange(start, start + size)), question, system_names)
        for start, size in zip(starts, design.ratings_per_item[disputed_indices], strict=True)
    ]
    if judgments.unit_name == "segment" and question.name != PREFERENCE:
        texts = _load_translations(context, items)
        if question.name == EDITS:
            edits = zip(texts, items.edit_types, items.start_offsets, items.end_offsets, strict=True)
            texts = [f"{EDIT_KINDS[k]}: {t[max(a - 25, 0) : a]}[{t[a:b]}]{t[b : b + 25]}" for t, k, a, b in edits]
        cells[Column("text", "Edit" if question.name == EDITS else "Translation")] = texts
    return Table.from_columns("Most disputed items", cells, judgments.format_model_notes())


def _load_translations(context: QueryContext, items: JudgmentArrays) -> list[str]:
    rows = context.fetch_rows(
        """SELECT system_id, segment, text FROM translation
        WHERE system_id IN $everyone AND segment IN $numbers""",
        numbers=[0, *(items.unit_indices + 1).tolist()],
    )
    texts = {(system_id, segment): text for system_id, segment, text in rows}
    return [
        texts.get((context.systems[s].id, u + 1), "")
        for s, u in zip(items.system_indices, items.unit_indices.tolist(), strict=True)
    ]


def _format_answers(judgments: JudgmentArrays, question: AgreementQuestion, system_names: list[str]) -> str:
    value_labels = {
        PREFERENCE: {
            1.0: system_names[judgments.system_indices[0]],
            -1.0: system_names[judgments.other_system_indices[0]],
            0.0: "equal",
        },
        EDITS: {1.0: "fix", 0.0: "leave"},
    }.get(question.name, {})
    pairs = sorted(zip(judgments.values.tolist(), judgments.rater_indices.tolist(), strict=True))
    labels = [
        f"{judgments.raters[rater_index].label}: {value_labels.get(value, f'{value:.4g}')}"
        for value, rater_index in pairs
    ]
    # Alternate between the lowest and highest answers, because a narrow column shows only the first few.
    interleaved_labels = [labels[index // 2 if index % 2 == 0 else -1 - index // 2] for index in range(len(labels))]
    return " · ".join(
        interleaved_labels[:_MAX_DISPLAYED_ANSWERS] + (["…"] if len(labels) > _MAX_DISPLAYED_ANSWERS else [])
    )
