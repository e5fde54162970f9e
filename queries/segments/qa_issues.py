"""The QA issues that were detected at import."""

from mtassay.db.repositories.qa_warnings import list_output_warnings
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import IN_SLICE_SQL, QueryContext
from mtassay.queries.core.table import SEGMENT, SYSTEM, Column, Table

QA_ISSUE_COLUMNS = {
    "empty": Column("empty", "Empty", "The output is empty."),
    "copied": Column("copied", "Copied", "The output is the source, untranslated."),
    "number": Column("number", "Numbers", "A number of the source is lost or changed."),
    "url": Column("url", "URLs", "A web address of the source is lost or changed."),
    "placeholder": Column("placeholder", "Placeholders", "A placeholder such as {name} or %s is lost or changed."),
}
_SELECTED_ISSUES_SQL = f"""FROM flag JOIN system USING (system_id)
    WHERE system_id IN $everyone AND (segment IS NULL OR {IN_SLICE_SQL})"""


def build_qa_issues_table(context: QueryContext) -> Table:
    """Build a table with one row for each QA issue. An issue without a segment applies to an entire output."""
    rows = context.fetch_rows(
        f"SELECT name, segment, kind, detail {_SELECTED_ISSUES_SQL} ORDER BY lower(name), 1, 2, 3"
    )
    return Table.from_rows("QA issues", (SYSTEM, SEGMENT, Column("kind", "Kind"), Column("detail", "Detail")), rows)


@cache_by_text_revision
def build_qa_issue_counts_table(context: QueryContext) -> Table:
    """Build a table of affected segment counts by issue type, for each system that has any."""
    count_expressions = ", ".join(f"count(*) FILTER (kind = '{issue_type}')" for issue_type in QA_ISSUE_COLUMNS)
    rows = context.fetch_rows(
        f"SELECT name, {count_expressions} {_SELECTED_ISSUES_SQL} "
        "AND segment > 0 GROUP BY name ORDER BY lower(name), name"
    )
    return Table.from_rows("Segments with QA issues", (SYSTEM, *QA_ISSUE_COLUMNS.values()), rows)


@cache_by_text_revision
def get_output_warnings(context: QueryContext) -> list[str]:
    """Return a warning for each QA issue that affects the validity of an entire output."""
    system_names = {system.name for system in context.selected_systems}
    return [sentence for name, sentence in list_output_warnings(context.db, context.testset) if name in system_names]
