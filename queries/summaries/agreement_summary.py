"""The summary sentences about inter-annotator agreement."""

from mtassay.core.formatting import format_count
from mtassay.queries.agreement.agreement_table import build_agreement_table
from mtassay.queries.agreement.rater_panels import AgreementQuestion, get_rater_panel
from mtassay.queries.core.context import QueryContext

_STRENGTH_BAND_WIDTH = 0.2
_MAX_INTERVAL_WIDTH_FOR_STRENGTH = 4 * _STRENGTH_BAND_WIDTH  # a wider interval spans nearly all strength bands


def summarize_agreement(
    context: QueryContext, question: AgreementQuestion, rater_names: tuple[str, ...] = ()
) -> list[str]:
    """Return sentences about agreement on `question`, starting with the coefficient that suits the data."""
    rater_panel = get_rater_panel(context, question.name, rater_names)
    if not len(rater_panel.design.ratings_per_item):
        return [f"No selected item has two answers on {question.label}."]
    name, reason = rater_panel.choose_primary_coefficient(question, question.level)
    table = build_agreement_table(context, question.name, "overall", (name, "raw", "cohen", "fleiss"), rater_names)
    rows = {row["coefficient"]: row for row in table.to_rows()}
    primary_row, raw_row = rows[name], rows["raw"]
    details = (
        f"{format_count(raw_row['raters'], 'rater')}, {format_count(raw_row['items'], 'item')} judged twice or more."
    )
    details += f" Two raters give the very same answer {raw_row['value']:.0%} of the time"
    if primary_row["value"] is None:
        return [
            f"Raters gave one answer throughout, so {primary_row['name']} is undefined.",
            f"{details}.",
        ]
    if name != "cohen" and rows["cohen"]["value"] is not None and question.level != "interval":
        details += f", and Cohen's kappa is {rows['cohen']['value']:z.2f}"
    value_text = f"{primary_row['name']} is {primary_row['value']:z.2f}"
    interval = "" if primary_row["low"] is None else f" ({primary_row['low']:z.2f} to {primary_row['high']:z.2f})"
    is_interval_wide = (
        primary_row["low"] is not None and primary_row["high"] - primary_row["low"] > _MAX_INTERVAL_WIDTH_FOR_STRENGTH
    )
    strength_label = "uncertain" if is_interval_wide or not primary_row["strength"] else primary_row["strength"]
    sentences = [
        f"Agreement on {question.label} is {strength_label}: {value_text}{interval}.",
        f"{details}.",
        f"{primary_row['name']} comes first because {reason}.",
    ]
    if name == "wmt" and (rows["fleiss"]["value"] or 0) < primary_row["value"] - _STRENGTH_BAND_WIDTH:
        sentences.append("The others are lower: they put it down to chance that one side mostly wins.")
    return sentences
