"""Write a command's table to standard output or, with `--output`, to a file."""

import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.cli.terminal import print_note
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.queries.core.table import Table

_FORMATS_BY_SUFFIX = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "table",
    ".xlsx": "xlsx",
}
_FORMATS_WITHOUT_NOTES = ("table", "csv", "json")


class TableOutput:
    """The values of `--format`, `--output` and `--replace`. Create it first, so that bad flags fail before any work."""

    def __init__(self, format: str | None, path: Path | None = None, may_replace: bool = False) -> None:
        self.format = format or (_infer_format(path) if path else "table")
        self.path, self.may_replace = path, may_replace
        if path:
            from mtassay.core.atomic_write import check_output_path

            check_output_path(path, may_replace)
        elif self.format == "xlsx" and sys.stdout.isatty():
            raise InputError("A workbook cannot be shown in a terminal. Add --output table.xlsx.")

    def write(self, table: Table) -> None:
        from mtassay.core.atomic_write import write_atomically
        from mtassay.exports.formats import export_table, export_table_file
        from mtassay.exports.plain_text import format_plain_text

        if self.path:
            with write_atomically(self.path, self.may_replace) as temporary_path:
                temporary_path.write_bytes(export_table_file(table, self.format))
            print(f"Wrote {self.path}.")
        elif self.format == "table" and sys.stdout.isatty():
            sys.stdout.write(format_plain_text(table, shutil.get_terminal_size().columns))
        else:
            sys.stdout.buffer.write(export_table(table, self.format))
        sys.stdout.flush()
        if self.format in _FORMATS_WITHOUT_NOTES:
            for note in table.notes:
                print_note(note)


def _infer_format(path: Path) -> str:
    if (suffix := path.suffix.lower()) not in _FORMATS_BY_SUFFIX:
        raise InputError(
            f"The suffix of {path} names no table format. Use {', '.join(_FORMATS_BY_SUFFIX)}, or add --format."
        )
    return _FORMATS_BY_SUFFIX[suffix]
