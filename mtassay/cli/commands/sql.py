"""The `sql` command."""

import sys
from typing import Annotated

from typer import Argument, Option

from mtassay.api.workspace_queries import DEFAULT_SQL_MEGABYTES, DEFAULT_SQL_SECONDS, MAX_SQL_SECONDS, MIN_SQL_MEGABYTES
from mtassay.cli.options import FormatOption, OutputOption, OverwriteOption, WorkspaceOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import open_workspace_with_progress

SETTINGS = {"context_settings": {"ignore_unknown_options": True}}  # a query may start with a -- comment


def run_command(
    query: Annotated[str, Argument(help="DuckDB's SQL, or - to read it from standard input. Try SHOW TABLES.")],
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    seconds: Annotated[
        float, Option(min=1, max=MAX_SQL_SECONDS, help="Stop the query after this long.")
    ] = DEFAULT_SQL_SECONDS,
    megabytes: Annotated[
        int, Option(min=MIN_SQL_MEGABYTES, help="Stop the query at this much memory.")
    ] = DEFAULT_SQL_MEGABYTES,
    workspace: WorkspaceOption = None,
) -> None:
    """Run a read-only query on the workspace's views."""
    from mtassay.db.sandbox.client import prestart_worker

    prestart_worker()  # the worker process starts during the remaining imports
    table_output = TableOutput(format, output, replace)
    query_text = sys.stdin.read() if query == "-" else query
    with open_workspace_with_progress(workspace) as active_workspace:
        table = active_workspace.get_sql_table(query_text, seconds, megabytes)
    table_output.write(table)
