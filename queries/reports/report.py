"""The `Report` protocol: a query, its options and the jobs whose results it reads."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Protocol, get_args, get_origin, get_type_hints

if TYPE_CHECKING:
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.table import Table


@dataclass(frozen=True)
class Flag:
    """The public name of an option. Attach it to a field as in `Annotated[int, Flag("--least", "Help.")]`."""

    name: str
    help: str
    metavar: str = "NAME"

    @property
    def keyword(self) -> str:
        """The keyword argument of the Python API: `by_domain` for `--by-domain`."""
        return self.name.removeprefix("--").replace("-", "_")


class Report[Options = Any](Protocol):
    @property
    def description(self) -> str:
        """One line for the help and for the contents of exports."""

    @property
    def options_type(self) -> type[Options]:
        """A frozen dataclass. Each field has a default and a `Flag`, and is a `bool`, `int`, `float`, `str` or
        `Literal`, or a `tuple[T, ...]` of one of these for a flag that may be repeated.
        """

    @property
    def jobs(self) -> tuple[str, ...]:
        """The names of the jobs that must have finished before `build_table` is called."""

    def build_table(self, context: QueryContext, options: Options) -> Table: ...


@dataclass(frozen=True)
class NoOptions:
    """The options of a report that has no flags of its own."""


@dataclass(frozen=True)
class QueryReport[Options]:
    """A report whose `query` takes the context, and each field of the options as a keyword argument."""

    description: str
    query: Callable[..., Table]
    options_type: type[Options]
    jobs: tuple[str, ...] = ()

    def build_table(self, context: QueryContext, options: Options) -> Table:
        return self.query(context, **vars(options))


@dataclass(frozen=True)
class OptionField:
    """A field of an options dataclass. If it `is_repeatable`, it holds a tuple of `value_type`."""

    name: str
    flag: Flag
    value_type: Any
    is_repeatable: bool
    default: Any


def list_option_fields(report: Report) -> list[OptionField]:
    annotations = get_type_hints(report.options_type, include_extras=True)
    option_fields = []
    for field in fields(report.options_type):
        field_type, flag = get_args(annotations[field.name])
        is_repeatable = get_origin(field_type) is tuple
        value_type = get_args(field_type)[0] if is_repeatable else field_type
        option_fields.append(OptionField(field.name, flag, value_type, is_repeatable, field.default))
    return option_fields
