"""Term statistics aggregated per system. Every term has equal weight."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from mtassay.db.repositories.catalog import System
from mtassay.measures.stats.inference import compute_error_margins, run_sign_test
from mtassay.measures.stats.resampling import apply_holm_correction
from mtassay.measures.terms.keyness import EXPRESSION, KEYWORD
from mtassay.queries.core.cache import cache_by_judgment_revision
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import DOMAIN, SYSTEM, Column, Row, Table
from mtassay.queries.terms.term_selection import TermOptions
from mtassay.queries.terms.term_statistics import (
    AGREEMENT,
    CONSISTENCY,
    EQUIVALENTS,
    OCCURRENCES,
    TERM,
    TERM_TYPE,
    build_domain_term_statistics_table,
    build_reference_comparison_table,
)

TERM_COUNT = Column("terms", "Terms", "Sample size: the number of terms.")
SPREAD = Column("spread", "SD", "The standard deviation of the number of equivalents, over all translations.", 2)
MEAN_EQUIVALENTS = replace(EQUIVALENTS, label="Equivalents per term", decimals=2)
TERM_TYPE_LABELS = {KEYWORD: "Keywords", EXPRESSION: "Expressions"}
_MAX_VARIABLE_TERMS_PER_SYSTEM = 3


def _group_rows(table: Table, *column_names: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in table.to_rows():
        groups[tuple(row[name] for name in column_names)].append(row)
    return groups


def _get_non_null_values(rows: list[Row], column_name: str) -> np.ndarray:
    return np.array([row[column_name] for row in rows if row[column_name] is not None], float)


def _compute_mean(rows: list[Row], column_name: str) -> float | None:
    return values.mean() if len(values := _get_non_null_values(rows, column_name)) else None


def build_term_mean_table(table: Table, column: Column) -> Table:
    """Return each system's mean of `column` over the terms, with its 95% confidence interval and quartiles, highest
    first.
    """
    rows = []
    for (system,), group_rows in _group_rows(table, "system").items():
        if len(values := _get_non_null_values(group_rows, column.name)):
            margin = compute_error_margins(values.std(ddof=1), np.array(len(values))) if len(values) > 1 else np.nan
            limits = (0, 1) if column.is_share else (1, np.inf)
            bounds = np.clip(values.mean() + np.array([-margin, margin]), *limits)
            rows.append((system, len(values), values.mean(), *bounds, *np.percentile(values, [0, 25, 50, 75, 100])))
    columns = (SYSTEM, TERM_COUNT, column, "low", "high", "least", "lower", "median", "upper", "most")
    return Table.from_rows(f"Mean {column.label.lower()}", columns, sorted(rows, key=lambda row: -row[2]))


@cache_by_judgment_revision
def build_term_summary_table(context: QueryContext, term_options: TermOptions, reference: System | None) -> Table:
    """Return each system's means, with a sign test over terms of its number of equivalents against that of
    `reference`.
    """
    table = build_reference_comparison_table(context, term_options, reference)
    groups = {system: group_rows for (system,), group_rows in _group_rows(table, "system").items()}
    system_differences = [_get_non_null_values(group_rows, "more") for group_rows in groups.values()]
    more_counts, fewer_counts = (
        np.array([np.sum(sign * differences > 0) for differences in system_differences], int) for sign in (1, -1)
    )
    is_tested = np.array(
        [
            bool(reference and len(differences) and name != reference.name)
            for name, differences in zip(groups, system_differences, strict=True)
        ],
        bool,
    )
    cells: dict[Column, Any] = {SYSTEM: groups, TERM_COUNT: map(len, groups.values())}
    for column in (MEAN_EQUIVALENTS, AGREEMENT, CONSISTENCY):
        cells[column] = [_compute_mean(group_rows, column.name) for group_rows in groups.values()]
    cells[Column("not_found", "None found", "The share of occurrences without an equivalent.", 1, is_share=True)] = [
        _get_non_null_values(group_rows, "not_found").sum() / _get_non_null_values(group_rows, "occurrences").sum()
        for group_rows in groups.values()
    ]
    if reference:
        for name, counts in (("more", more_counts), ("fewer", fewer_counts)):
            column = Column(name, name.title(), f"Terms with {name} equivalents than in the human translation.")
            cells[column] = [n if has_test else None for n, has_test in zip(counts, is_tested, strict=True)]
        help_text = "Of More against Fewer: a sign test with Holm's correction."
        cells[Column("p_adjusted", "p (Holm)", help_text, 3)] = apply_holm_correction(
            np.where(is_tested, run_sign_test(more_counts, fewer_counts), np.nan)
        )
    return Table.from_columns("Terms by system", cells, table.notes)


def build_equivalent_spread_table(table: Table) -> Table:
    """Return each term's standard deviation of the number of equivalents across translations, largest first."""
    rows = []
    for (term, term_type), group_rows in _group_rows(table, "term", "kind").items():
        counts = _get_non_null_values(group_rows, "equivalents")
        rows.append(
            (
                term,
                term_type,
                counts.std(ddof=1) if len(counts) > 1 else None,
                int(counts.min()),
                int(counts.max()),
            )
        )
    columns = (TERM, TERM_TYPE, SPREAD, Column("fewest", "Fewest equivalents"), Column("most", "Most equivalents"))
    has_undefined_spread = any(row[2] is None for row in rows)
    notes = ["The spread is undefined for a single translation."] if has_undefined_spread else []
    return Table.from_rows("Spread of equivalents", columns, sorted(rows, key=lambda row: -(row[2] or 0)), notes)


def build_variable_term_table(table: Table) -> Table:
    """Return each system's terms with the most equivalents relative to the reference. `table` comes from
    `build_reference_comparison_table`.
    """
    difference_column = Column("more", "More than the human", "Its equivalents, minus those of the human translation.")
    columns = (SYSTEM, TERM, OCCURRENCES, EQUIVALENTS, difference_column, CONSISTENCY, AGREEMENT)
    rows = []
    for group_rows in _group_rows(table, "system").values():
        variable_rows = [row for row in group_rows if row["equivalents"] > 1]
        variable_rows.sort(key=lambda row: (-(row["more"] or 0), -row["equivalents"], row["consistency"]))
        rows += [[row[column.name] for column in columns] for row in variable_rows[:_MAX_VARIABLE_TERMS_PER_SYSTEM]]
    return Table.from_rows("Most variable terms", columns, rows)


@cache_by_judgment_revision
def build_domain_agreement_table(context: QueryContext, term_options: TermOptions) -> Table:
    """Return each system's mean agreement on the keywords and on the expressions of each domain."""
    rows = [
        (system, domain, term_type, len(group_rows), mean, f"{domain}: {TERM_TYPE_LABELS[term_type].lower()}")
        for (domain, term_type, system), group_rows in _group_rows(
            build_domain_term_statistics_table(context, term_options), "domain", "kind", "system"
        ).items()
        if (mean := _compute_mean(group_rows, "agreement")) is not None
    ]
    return Table.from_rows(
        "Mean agreement by domain", (SYSTEM, DOMAIN, TERM_TYPE, TERM_COUNT, AGREEMENT, "heading"), rows
    )
