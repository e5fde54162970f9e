"""The errors that users see as a message, never as a traceback."""

from collections.abc import Sequence


class MTAssayError(Exception):
    """The base class of every error that MT Assay raises on purpose."""


class InputError(MTAssayError):
    """A file, an option or a name that the user gave is invalid."""


class MissingDataError(MTAssayError):
    """The workspace lacks data that the request needs. `import_tab` names the Import page's tab that adds it."""

    def __init__(self, message: str, import_tab: str | None = None) -> None:
        super().__init__(message)
        self.import_tab = import_tab


class StorageError(MTAssayError):
    """The workspace or an output file cannot be read or written."""


class ServiceError(MTAssayError):
    """An external service or a worker process failed."""


def make_file_error(file_name: str, line_number: int | None, message: str) -> InputError:
    """Return an `InputError` with `message`, prefixed by `file_name` and, if given, `line_number`."""
    return InputError(f"{file_name}, line {line_number}: {message}" if line_number else f"{file_name}: {message}")


def make_not_found_error(entity_type: str, name: str, available_names: Sequence[str]) -> InputError:
    name_list = ", ".join(available_names[:30]) + (", …" if len(available_names) > 30 else "")
    return InputError(
        f"There is no {entity_type} named '{name}'. "
        + (f"There are: {name_list}." if available_names else "There are none.")
    )
