"""Compute the registered tables that an export includes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from mtassay.core.errors import MTAssayError
from mtassay.db.repositories.catalog import make_not_found_error
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import Table
from mtassay.queries.registry import REPORTS
from mtassay.queries.reports.report import Report, list_option_fields
from mtassay.queries.scores.ranking import SignificanceOptions

# These tables are slow to compute or have one row per word, so an export includes them only on request.
OPT_IN_TABLES = ("alignments", "preprocessing")
_EMPTY_TABLE_REASON = "There is nothing to show for this selection."


@dataclass
class CollectedTables:
    """The non-empty tables, and the reason that each other table was omitted."""

    tables: dict[str, Table] = field(default_factory=dict)
    omission_reasons: dict[str, str] = field(default_factory=dict)


def collect_tables(
    context: QueryContext,
    excluded: Collection[str],
    requested: Collection[str],
    metric: str | None,
    significance_options: SignificanceOptions,
) -> CollectedTables:
    """Compute every registered table, skipping those in `excluded` unless they are in `requested`."""
    if unknown_names := set(requested) - set(REPORTS):
        raise make_not_found_error("table", min(unknown_names), list(REPORTS))
    collected = CollectedTables()
    for name in (name for name in REPORTS if name in requested or name not in excluded):
        try:
            table = REPORTS[name].build_table(context, _build_options(REPORTS[name], metric, significance_options))
        except MTAssayError as error:
            collected.omission_reasons[name] = str(error)
            continue
        if len(table):
            collected.tables[name] = table
        else:
            collected.omission_reasons[name] = " ".join(table.notes) or _EMPTY_TABLE_REASON
    return collected


def _build_options(report: Report, metric: str | None, significance_options: SignificanceOptions) -> object:
    """Return the options of `report`. The settings apply only if it ranks systems, and so has `--resample`."""
    fields_by_flag = {option_field.flag.name: option_field for option_field in list_option_fields(report)}
    if "--resample" not in fields_by_flag:
        return report.options_type()
    values_by_flag = {"--metric": metric, "--resample": significance_options.unit, "--test": significance_options.test}
    return report.options_type(
        **{
            option_field.name: (value,) if option_field.is_repeatable else value
            for flag, option_field in fields_by_flag.items()
            if (value := values_by_flag.get(flag))
        }
    )
