"""The summary sentences about lexical diversity."""

from itertools import combinations

import numpy as np

from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.catalog import System
from mtassay.measures.stats.resampling import ALPHA
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.diversity.diversity_tables import (
    MEASURE_COLUMNS,
    build_diversity_table,
    build_mattr_differences_table,
)


def summarize_diversity(context: QueryContext, human_system: System | None, use_lemmas: bool) -> str:
    difference_rows = build_mattr_differences_table(context, human_system, use_lemmas).to_rows() if human_system else []
    if not human_system or not difference_rows:
        table = build_diversity_table(context, use_lemmas)
        ranked_rows = sorted((row for row in table.to_rows() if row["mattr"]), key=lambda row: -row["mattr"])
        if not ranked_rows:
            return "The selection has no words."
        extremes = [f"{row['mattr']:.3f} for {row['system']}" for row in (ranked_rows[-1], ranked_rows[0])]
        return (
            f"MATTR is {extremes[0]}." if len(ranked_rows) == 1 else f"MATTR runs from {extremes[0]} to {extremes[1]}."
        )
    significant_rows = [row for row in difference_rows if row["p_adjusted"] is not None and row["p_adjusted"] < ALPHA]
    if not significant_rows:
        return f"No system's vocabulary is significantly more or less varied than that of {human_system.name}."
    names_by_direction = {
        "less": [r["system"] for r in significant_rows[::-1] if r["gap"] < 0],
        "more": [r["system"] for r in significant_rows if r["gap"] > 0],
    }
    clauses = [
        f"{direction} varied in {format_list(names, 3)}" for direction, names in names_by_direction.items() if names
    ]
    nonsignificant_note = ""
    if len(significant_rows) < len(difference_rows):
        count_text = format_count(len(difference_rows) - len(significant_rows), "other system")
        nonsignificant_note = f" For {count_text} the difference is not statistically significant."
    return f"By MATTR, against {human_system.name}, the vocabulary is {', and '.join(clauses)}.{nonsignificant_note}"


def describe_measure_disagreement(table: Table) -> str:
    """Return text that states whether all measures rank the texts of a diversity `table` in the same order."""
    signed_values = {name: np.array(table[name], float) * (-1 if name == "maas" else 1) for name in MEASURE_COLUMNS}
    signed_values = {name: values for name, values in signed_values.items() if not np.isnan(values).any()}
    pairs = list(combinations(range(len(table)), 2))
    if not pairs or not signed_values:
        return ""
    discordant_count = sum({1, -1} <= {np.sign(v[a] - v[b]) for v in signed_values.values()} for a, b in pairs)
    if not discordant_count:
        return "All measures put the translations in the same order."
    measures_by_top_system: dict[str, list[str]] = {}
    for name, values in signed_values.items():
        measures_by_top_system.setdefault(table["system"][values.argmax()], []).append(MEASURE_COLUMNS[name].label)
    top_systems_text = "; ".join(
        f"{system} by {format_list(names, 7)}" for system, names in measures_by_top_system.items()
    )
    top_sentence = (
        f"Most varied is {top_systems_text}."
        if len(measures_by_top_system) > 1
        else f"All put {next(iter(measures_by_top_system))} first."
    )
    return (
        f"The measures disagree on the order of {discordant_count} of "
        f"{format_count(len(pairs), 'pair')} of texts. {top_sentence}"
    )
