"""The summary sentences about terms and glossary adherence."""

from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.catalog import System
from mtassay.measures.stats.resampling import ALPHA
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import Column, Row, Table
from mtassay.queries.terms.glossary_adherence import ADHERENCE, build_glossary_table
from mtassay.queries.terms.term_aggregates import MEAN_EQUIVALENTS, build_term_summary_table
from mtassay.queries.terms.term_selection import TermOptions, count_glossary_terms
from mtassay.queries.terms.term_statistics import AGREEMENT, CONSISTENCY, build_term_statistics_table


def summarize_term(context: QueryContext, term: str, system: System | None) -> list[str]:
    rows = {
        row["system"]: row
        for row in build_term_statistics_table(context, TermOptions(0, 0, custom_terms=(term,))).to_rows()
    }
    if not rows:
        return [f"“{term}” is in no segment that is translated."]
    output_rows = [rows[s.name] for s in context.outputs if s.name in rows] or list(rows.values())
    system_row = rows.get(system.name if system else "") or max(output_rows, key=lambda row: row["equivalents"])
    sentence = f"“{term}” has {format_count(system_row['equivalents'], 'equivalent')} in {system_row['system']}"
    reference_row = next(
        (rows[s.name] for s in context.references if s.name in rows and s.name != system_row["system"]), None
    )
    sentence += f", and {reference_row['equivalents']} in {reference_row['system']}." if reference_row else "."
    consistency_text = (
        f"Over its {format_count(system_row['occurrences'], 'occurrence')}, "
        f"consistency is {system_row['consistency']:.0%}"
    )
    agreement_text = (
        f" and agreement with the human translation {system_row['agreement']:.0%}"
        if system_row["agreement"] is not None
        else ""
    )
    return [sentence, f"{consistency_text}{agreement_text} in {system_row['system']}."]


def summarize_term_agreement(means: Table) -> list[str]:
    return [
        f"Agreement with the human translation is {describe_value_range(means.to_rows(), AGREEMENT)}.",
        AGREEMENT.help,
    ]


def summarize_term_consistency(means: Table) -> list[str]:
    return [
        f"Consistency is {describe_value_range(means.to_rows(), CONSISTENCY)}.",
        f"{CONSISTENCY.help} A system can be consistently wrong, so look at its agreement too.",
    ]


def summarize_term_list(table: Table) -> str:
    domains = set(table["domain"]) - {UNLABELED_GROUP}
    location_text = format_count(len(domains), "domain") if domains else "the source text"
    return f"{format_count(len(set(table['term'])), 'term')} stand out in {location_text}."


def summarize_glossary_adherence(context: QueryContext) -> list[str]:
    table = build_glossary_table(context)
    rows = table.to_rows()
    engine_rows = [
        row for row in rows if row["system"] in {system_name.name for system_name in context.outputs}
    ] or rows
    term_count_text, occurrence_count_text = (
        format_count(count_glossary_terms(context.unfiltered), "term"),
        format_count(max(table["occurrences"]), "occurrence"),
    )
    return [
        f"Adherence to the glossary is {describe_value_range(engine_rows, ADHERENCE)}.",
        f"The glossary has {term_count_text}, with {occurrence_count_text} in this source text.",
    ]


def summarize_terms(context: QueryContext, term_options: TermOptions, reference: System | None) -> list[str]:
    rows = build_term_summary_table(context, term_options, reference).to_rows()
    term_count_text = format_count(max(row["terms"] for row in rows), "term")
    reference_row = next((row for row in rows if reference and row["system"] == reference.name), None)
    system_rows = [row for row in rows if row is not reference_row]
    if not reference_row or not system_rows:
        return [
            f"Over {term_count_text}, the mean number of equivalents is {describe_value_range(rows, MEAN_EQUIVALENTS)}."
        ]
    significant_rows = [row for row in system_rows if row["p_adjusted"] is not None and row["p_adjusted"] < ALPHA]
    systems_by_direction = {
        "more": [row["system"] for row in significant_rows if row["more"] > row["fewer"]],
        "fewer": [row["system"] for row in significant_rows if row["more"] < row["fewer"]],
    }
    findings = [
        f"{format_list(names)} {'renders' if len(names) == 1 else 'render'} "
        f"terms in {direction} ways than {reference_row['system']}."
        for direction, names in systems_by_direction.items()
        if names
    ]
    sentences = [
        " ".join(findings)
        or f"No system renders terms in significantly more or fewer ways than {reference_row['system']}.",
        f"Over {term_count_text}, "
        f"a term has on average {reference_row['equivalents']:.2f} equivalents in {reference_row['system']}, "
        f"and {describe_value_range(system_rows, MEAN_EQUIVALENTS)}.",
    ]
    if agreement_rows := [row for row in system_rows if row["agreement"] is not None]:
        sentences[1] += f" Agreement with the human translation is {describe_value_range(agreement_rows, AGREEMENT)}."
    return sentences


def describe_value_range(rows: list[Row], column: Column) -> str:
    """Describe the values of `column` with their systems: all values for up to three `rows`, and otherwise the
    minimum and maximum.
    """
    sorted_rows = sorted(rows, key=lambda row: row[column.name])
    phrases = [f"{column.format_value(row[column.name])} in {row['system']}" for row in sorted_rows]
    if len(rows) > 1 and sorted_rows[0][column.name] == sorted_rows[-1][column.name]:
        return f"{column.format_value(sorted_rows[0][column.name])} in each system"
    return f"between {phrases[0]} and {phrases[-1]}" if len(rows) > 3 else format_list(phrases[::-1])
