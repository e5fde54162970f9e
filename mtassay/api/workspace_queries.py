"""A workspace's methods that return tables. Each `_table` variant returns a `Table`, and does not import pandas."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.api.arguments import Names, make_argument_error, parse_integer, parse_value, parse_values
from mtassay.api.data_frames import to_data_frame
from mtassay.api.files import score_source_files
from mtassay.api.report_arguments import parse_report_options, require_report, select_report_columns
from mtassay.api.selection import build_selection
from mtassay.api.workspace_base import WorkspaceBase

if TYPE_CHECKING:
    from pandas import DataFrame

    from mtassay.queries.core.selection import Selection
    from mtassay.queries.core.table import Table
    from mtassay.queries.translatability.text_scoring import ScoredDocuments

DEFAULT_SQL_SECONDS, MAX_SQL_SECONDS = 60, 86_400
DEFAULT_SQL_MEGABYTES, MIN_SQL_MEGABYTES = 4000, 100
DEFAULT_VERIFICATION_SAMPLE = 20


class QueryMethods(WorkspaceBase):
    def get_report(
        self,
        testset: str,
        table: str,
        *,
        system: Names = None,
        reference: Names = None,
        domain: Names = None,
        document: Names = None,
        origlang: Names = None,
        min_words: int | None = None,
        max_words: int | None = None,
        columns: Names = None,
        **options: object,
    ) -> DataFrame:
        """Return a table of `mtassay report`. Each filter takes one name or a list.

        `options` are the table's own flags, with underscores: `metric="chrf"`, `by_domain=True`.
        """
        selection = build_selection(testset, system, reference, domain, document, origlang, min_words, max_words)
        return to_data_frame(self.get_report_table(selection, table, options, columns))

    def get_report_table(
        self, selection: Selection, table: str, options: Mapping[str, object], columns: Names = None
    ) -> Table:
        """As `get_report`, for a `Selection`."""
        from mtassay.queries.summaries.selection_summary import format_selection_caption

        report = require_report(table)
        report_options, column_names = parse_report_options(report, options), parse_values("columns", columns)
        context = self._open_context(selection, report.jobs)
        result = report.build_table(context, report_options).with_legend(format_selection_caption(context))
        return select_report_columns(result, column_names) if column_names else result

    def get_ti_validity_text(self, testset: str) -> str:
        """Return sentences on how well the translatability index correlates with the ratings of `testset`."""
        from mtassay.queries.summaries.ti_validity_summary import describe_ti_validity

        return describe_ti_validity(
            self._open_context(build_selection(testset), require_report("translatability").jobs)
        )

    def run_sql(
        self, query: str, *, seconds: float = DEFAULT_SQL_SECONDS, megabytes: int = DEFAULT_SQL_MEGABYTES
    ) -> DataFrame:
        """Run the read-only `query` on the documented views, in a process that is stopped at either limit."""
        return to_data_frame(self.get_sql_table(query, seconds, megabytes))

    def get_sql_table(self, query: str, seconds: float, megabytes: int) -> Table:
        """As `run_sql`."""
        from mtassay.db.sandbox.client import QueryLimits, prestart_worker
        from mtassay.queries.sql.user_queries import build_query_result_table

        if not 0 < parse_value("seconds", seconds, float) <= MAX_SQL_SECONDS:
            raise make_argument_error("seconds", f"above 0 and at most {MAX_SQL_SECONDS:,}", seconds)
        limits = QueryLimits(float(seconds), parse_integer("megabytes", megabytes, MIN_SQL_MEGABYTES), None)
        query_text = parse_value("query", query, str)
        prestart_worker()  # it starts while the jobs are checked
        self._run_all_jobs()
        return build_query_result_table(self._storage, query_text, limits)

    def list_testsets(self) -> DataFrame:
        """Return a row for each test set, with its languages and sizes."""
        return to_data_frame(self.get_testsets_table())

    def get_testsets_table(self) -> Table:
        """As `list_testsets`."""
        from mtassay.queries.core.workspace_contents import build_testsets_table

        return build_testsets_table(self._storage.open_snapshot())

    def list_systems(self, testset: str) -> DataFrame:
        """Return a row for each engine, reference and post-edit of `testset`."""
        return to_data_frame(self.get_systems_table(testset))

    def get_systems_table(self, testset: str) -> Table:
        """As `list_systems`."""
        from mtassay.queries.core.workspace_contents import build_systems_table

        return build_systems_table(self._storage.open_snapshot(), parse_value("testset", testset, str))

    def verify_scores(self, testset: str, *, sample: int | None = DEFAULT_VERIFICATION_SAMPLE) -> DataFrame:
        """Recompute `sample` segments of each system, or all if it is None, with sacrebleu and lexical-diversity.

        The column `differing` counts the figures that differ.
        """
        return to_data_frame(self.get_verification_table(testset, sample))

    def get_verification_table(self, testset: str, sample: int | None) -> Table:
        """As `verify_scores`."""
        from mtassay.queries.scores.verification import build_verification_table

        sample_size = None if sample is None else parse_integer("sample", sample, 1)
        context = self._open_context(build_selection(testset), ("lexical_metrics", "diversity"))
        return build_verification_table(context, sample_size, self._progress)

    def score_source_files(
        self,
        testset: str,
        path: Path,
        language_code: str | None = None,
        *,
        keep_lines: bool = False,
        glossary: Path | None = None,
        encoding: str | None = None,
    ) -> ScoredDocuments:
        """Score the translatability of the documents at `path`, with the language and the glossary of `testset`."""
        from mtassay.queries.translatability.data_sources import get_known_words, get_source_language

        context = self._open_context(build_selection(testset))
        return score_source_files(
            path,
            language_code or get_source_language(context),
            keep_lines=keep_lines,
            glossary=glossary,
            known_words=get_known_words(context),
            encoding=encoding,
        )
