"""The summary sentences about human judgments: errors, preferences and verdicts on edits."""

from mtassay.core.formatting import format_count
from mtassay.measures.stats.resampling import ALPHA
from mtassay.queries.core.context import UNLABELED_GROUP, QueryContext
from mtassay.queries.human.edit_verdicts import ALL_EDIT_TYPES, build_edit_verdict_table
from mtassay.queries.human.error_analysis import build_errors_table, load_error_counts, sum_errors_by_category
from mtassay.queries.human.judgment_arrays import EDITS, PREFERENCE, ComparisonBasis, get_selected_judgments
from mtassay.queries.human.pairwise_preferences import build_preference_table


def summarize_edit_verdicts(context: QueryContext, raters: tuple[str, ...] = ()) -> list[str]:
    rows = sorted(
        build_edit_verdict_table(context, raters).filter_rows(kind=ALL_EDIT_TYPES).to_rows(),
        key=lambda row: row["share_fixed"],
    )
    if not rows:
        return ["No selected segment has a verdict on an edit."]
    judgments, (lowest_row, highest_row) = get_selected_judgments(context, EDITS, raters), (rows[0], rows[-1])
    share_phrases = [f"{row['share_fixed']:.0%} of {row['system']}'s edits" for row in (lowest_row, highest_row)]
    range_text = {1: "{0}", 2: "{0} and {1}"}.get(len(rows), "between {0} and {1}").format(*share_phrases)
    sentences = [
        f"A majority would fix {range_text}{judgments.format_model_suffix()}.",
        f"{format_count(len(judgments.get_item_starts()), 'edit')} judged "
        f"by {format_count(len(judgments.get_active_raters()), 'rater')}.",
    ]
    if len(rows) == 2:
        from scipy.stats import fisher_exact

        p_value = fisher_exact([[row["fixed"], row["edits"] - row["fixed"]] for row in rows]).pvalue
        significance_text = "statistically significant" if p_value < ALPHA else "not statistically significant"
        sentences[1] += f" The difference is {significance_text} (Fisher's exact test, p = {p_value:.2g})."
    return sentences


def summarize_errors(context: QueryContext, criterion: str, basis: ComparisonBasis) -> list[str]:
    """Return one or two sentences on the range of error rates and the most frequent category."""
    system_table, category_table = (
        build_errors_table(context, criterion, "system", basis),
        build_errors_table(context, criterion, "category", basis),
    )
    if not sum(system_table["errors"]):
        return ["No error is marked in the selected segments."]
    best_row, worst_row = system_table.to_rows()[0], system_table.to_rows()[-1]
    column, unit = ("per_segment", "marked errors") if best_row["penalty"] is None else ("penalty", "penalty points")
    rate_sentence = f"{best_row['system']} has {best_row[column]:.2f} {unit} per segment"
    if len(system_table) > 1:
        rate_sentence = f"{unit.capitalize()} run from {best_row[column]:.2f} per segment for {best_row['system']} "
        rate_sentence += f"to {worst_row[column]:.2f} for {worst_row['system']}"
    totals = sum_errors_by_category(category_table)
    category, count = totals.most_common(1)[0]
    category_sentence = f"The commonest category is “{category}”, with {count / totals.total():.0%} of all errors."
    suffix = load_error_counts(context.unfiltered, criterion).reviews.format_model_suffix()
    return [f"{rate_sentence}{suffix}.", *([category_sentence] if category != UNLABELED_GROUP else [])]


def summarize_preferences(context: QueryContext, raters: tuple[str, ...] = ()) -> list[str]:
    """Return the conclusion and the sample size as sentences. Only a significant difference is reported as a
    preference.
    """
    rows, judgments = (
        build_preference_table(context, "segments", raters).to_rows(),
        get_selected_judgments(context, PREFERENCE, raters),
    )
    if not rows:
        return ["No selected segment has a preference."]
    significant_rows, first_row = [row for row in rows if row["p_adjusted"] < ALPHA], rows[0]
    a, b, score_text = (
        first_row["system_a"],
        first_row["system_b"],
        f"{first_row['a_better']:,} segments to {first_row['b_better']:,}",
    )
    system_names = {name for row in rows for name in (row["system_a"], row["system_b"])}
    overall_winners = [
        name
        for name in sorted(system_names)
        if sum(significant_row["system_a"] == name for significant_row in significant_rows) == len(system_names) - 1
    ]
    if len(rows) == 1:
        conclusion = (
            f"Raters prefer {a} to {b}, by {score_text}"
            if significant_rows
            else f"No significant difference between {a} and {b}: {score_text}"
        )
    elif overall_winners:
        conclusion = f"Raters prefer {overall_winners[0]} to each of the {len(system_names) - 1} other systems"
    elif significant_rows:
        conclusion = (
            f"Raters have a significant preference in {len(significant_rows)} of {len(rows)} pairs, "
            f"most clearly {a} over {b}, by {score_text}"
        )
    else:
        conclusion = f"Raters have no significant preference in any of the {len(rows)} pairs of systems"
    sample_size_text = (
        f"{format_count(len(judgments), 'judgment')} by {format_count(len(judgments.get_active_raters()), 'rater')}."
    )
    return [f"{conclusion}{judgments.format_model_suffix()}.", sample_size_text]
