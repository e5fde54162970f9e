"""A workspace's methods that write reports and backups, and that restore and repair it."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

from mtassay.api.arguments import (
    Names,
    PathArgument,
    parse_integer,
    parse_optional_path,
    parse_path,
    parse_replace,
    parse_value,
    parse_values,
)
from mtassay.api.selection import SelectionFilters, build_selection
from mtassay.api.workspace_base import WorkspaceBase
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.db.storage.repair import RepairReport

ReportFormat = Literal["html", "brief", "xlsx"]
ExportFormat = Literal["html", "brief", "xlsx", "parquet"]
_FORMATS_BY_SUFFIX: dict[str, ExportFormat] = {".html": "html", ".htm": "html", ".xlsx": "xlsx", ".parquet": "parquet"}
_FILE_NAME_SUFFIXES = {"html": ".html", "brief": "-brief.html", "xlsx": ".xlsx"}


def infer_export_format(output: Path | None) -> ExportFormat:
    if output is None or output.is_dir():
        return "html"
    if output.suffix.lower() not in _FORMATS_BY_SUFFIX:
        raise InputError(f"The name {output} does not say what to write. Add --format html, xlsx or parquet.")
    return _FORMATS_BY_SUFFIX[output.suffix.lower()]


class ExportMethods(WorkspaceBase):
    def export_report(
        self,
        testset: str | None = None,
        output: PathArgument | None = None,
        *,
        format: ReportFormat | None = None,
        metric: str | None = None,
        examples: int = 5,
        tables: Names = None,
        replace: bool = False,
        **filters: Unpack[SelectionFilters],
    ) -> Path:
        """Write the HTML report, brief or workbook of `testset`, by default the only one, and return the file's path.

        `format` defaults to the suffix of `output`, which may also be a directory. The report ranks by `metric`, and
        quotes `examples` segments of the two best systems. `tables` adds tables, and `filters` are as in `get_report`.
        """
        from mtassay.core.atomic_write import write_atomically
        from mtassay.db.repositories.catalog import make_not_found_error
        from mtassay.exports.cells import to_file_stem

        if unknown_names := filters.keys() - SelectionFilters.__annotations__:
            raise make_not_found_error("filter", min(unknown_names), list(SelectionFilters.__annotations__))
        output_path, table_names = parse_optional_path("output", output), parse_values("tables", tables)
        report_format = parse_value("format", format or infer_export_format(output_path), ReportFormat)
        example_count = parse_integer("examples", examples, 0)
        if report_format == "brief" and (metric or table_names):
            raise InputError(
                "The brief holds the recommendation on the best evidence. Leave out the metric and tables."
            )
        self._prepare_export()
        context = self._open_context(build_selection(testset or self._get_only_testset_name(), **filters))
        file_name = to_file_stem(context.testset.name) + _FILE_NAME_SUFFIXES[report_format]
        path = output_path if output_path and not output_path.is_dir() else (output_path or Path()) / file_name
        with write_atomically(path, parse_replace(replace)) as temporary_path:
            if report_format == "xlsx":
                from mtassay.exports.xlsx_report import export_xlsx_report

                temporary_path.write_bytes(export_xlsx_report(context, table_names, metric))
            elif report_format == "brief":
                from mtassay.exports.html_recommendation import export_brief
                from mtassay.queries.scores.ranking import SignificanceOptions

                temporary_path.write_bytes(export_brief(context, SignificanceOptions()))
            else:
                from mtassay.exports.html_report import HtmlReportOptions, export_html_report

                options = HtmlReportOptions(metric, example_count=example_count, tables=table_names)
                temporary_path.write_bytes(export_html_report(context, options))
        return path

    def export_parquet(
        self, directory: PathArgument, *, testset: str | None = None, replace: bool = False
    ) -> dict[str, int]:
        """Write each SQL view to a file in `directory`, for `testset` or all, and return the row counts by view."""
        from mtassay.exports.parquet import export_parquet_views

        output_directory = parse_path("directory", directory)
        self._prepare_export()
        return export_parquet_views(self._storage, testset, output_directory, parse_replace(replace))

    def create_backup(self, output: PathArgument = ".", *, replace: bool = False) -> Path:
        """Write a verified backup to `output`, a zip file or a directory for it, and return the file's path."""
        from mtassay.db.storage.backup import create_backup

        path = parse_path("output", output)
        if path.is_dir():
            path /= f"mtassay-backup-{time.strftime('%Y%m%d-%H%M%S')}.zip"
        create_backup(self._storage, path, parse_replace(replace))
        return path

    def restore_backup(self, path: PathArgument, *, replace: bool = False) -> Path | None:
        """Restore the backup at `path`. Return where the replaced contents are kept, if there were any."""
        from mtassay.db.storage.backup import restore_backup

        return restore_backup(self._storage, parse_path("path", path), parse_replace(replace))

    def repair(self) -> RepairReport | None:
        """Recover a damaged workspace, and return what was damaged and lost. Return None if it is intact."""
        from mtassay.db.storage.repair import repair_workspace

        return repair_workspace(self._storage)

    def _prepare_export(self) -> None:
        if not self._storage.find_newest_generation():
            raise InputError(f"There is no workspace at {self.directory}. Import a test set first.")
        self._run_all_jobs()

    def _get_only_testset_name(self) -> str:
        from mtassay.db.repositories.catalog import list_testsets

        names = [testset.name for testset in list_testsets(self._storage.open_snapshot())]
        if len(names) != 1:
            raise InputError(f"Name a test set. There are: {', '.join(names) or 'none'}.")
        return names[0]
