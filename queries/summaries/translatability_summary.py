"""The summary sentences about the translatability of a source text."""

from collections import Counter

import numpy as np

from mtassay.core.formatting import format_count, format_list
from mtassay.measures.translatability.scoring import VERDICTS, classify_suitability
from mtassay.queries.core.table import Table
from mtassay.queries.translatability.table_columns import MAIN_REASONS
from mtassay.queries.translatability.text_scoring import ScoredDocuments


def summarize_reasons(reason_table: Table, document: str | None) -> list[str]:
    if not len(reason_table):
        return ["No rule finds anything to change."]
    top_reasons = format_list([label.lower() for label in reason_table["reason"][:3]])
    return [
        f"{document or 'The source'} loses {sum(reason_table['cost']):.2f} of 7 points, above all to {top_reasons}.",
        reason_table["advice"][0],
    ]


def summarize_unknown_words(word_table: Table, document: str | None) -> list[str]:
    headline = f"{document or 'The source'} has {format_count(len(word_table), 'unknown word')}."
    explanation = "They are in no word list of the language and not in the glossary. Correct them, or add them to it."
    return [headline, explanation] if len(word_table) else [headline]


def summarize_system_disagreement(disagreement_table: Table) -> list[str]:
    disagreement_rates = np.array(disagreement_table["disagreement"])
    return [
        f"On the typical segment, two engines differ in {np.median(disagreement_rates):.0%} of their words, and on the "
        f"worst tenth in {np.quantile(disagreement_rates, 0.9):.0%} or more.",
        "Where engines disagree, some are likely to be wrong. This needs no reference and no ratings.",
    ]


def summarize_translatability(table: Table) -> tuple[str, str]:
    """Return one sentence on the causes of difficulty, and one on the TI values and Gdaniec's bands."""
    rows = [row for row in table.to_rows() if row["ti"] is not None]
    if not rows:
        return "No document has a TI.", ""
    best_row, worst_row = rows[0], rows[-1]
    reason_counts = Counter(
        reason for row in rows for reason in (row.get(MAIN_REASONS.name) or "").split("; ") if reason
    )
    reason_text = format_list([f"“{reason}”" for reason, _ in reason_counts.most_common(3)]) if reason_counts else ""
    if len(rows) == 1:
        headline = f"What makes this text hard to translate: {reason_text}."
        ti_text = f"The text has a TI of {best_row['ti']:.2f} out of 7."
        band_text = f"That is in {format_band(best_row['verdict'])}."
    else:
        headline = f"What most often makes these {len(rows):,} documents hard to translate: {reason_text}."
        ti_text = (
            f"The hardest document is {worst_row['document']} (TI {worst_row['ti']:.2f} out of 7), "
            f"and the easiest {best_row['document']} ({best_row['ti']:.2f})."
        )
        band_counts = Counter(table["verdict"])
        count_phrases = [f"{band_counts[band]:,} “{band}”" for band in VERDICTS if band_counts[band]]
        band_text = f"The 1994 study's bands, set for a rule-based system, give {format_list(count_phrases)}."
    return (headline, f"{ti_text} {band_text}") if reason_counts else (ti_text, band_text)


def format_band(band: str | None) -> str:
    return f"the 1994 study's band “{band}”"


def describe_ti_change(before: ScoredDocuments, after: ScoredDocuments) -> str:
    """Return a sentence on how the TI changed from `before` to `after`."""
    old_ti, new_ti = float(before.document_index.ti[0]), float(after.document_index.ti[0])
    if new_ti != new_ti:
        return "The edited text has no words."
    if f"{old_ti:.2f}" == f"{new_ti:.2f}":
        return f"The TI is {new_ti:.2f}, in {format_band(classify_suitability(new_ti))}."
    return (
        f"The edit {'raises' if new_ti > old_ti else 'lowers'} the TI "
        f"from {old_ti:.2f} to {new_ti:.2f}, in {format_band(classify_suitability(new_ti))}."
    )
