"""Parse a report's own flags with a Typer command that is built from its options dataclass."""

from inspect import Parameter, Signature
from types import GenericAlias
from typing import Annotated, Any, get_args

from typer import Context, Option, Typer
from typer.main import get_command

from mtassay.queries.reports.report import OptionField, Report, list_option_fields


def parse_report_flags(cli_context: Context, name: str, report: Report) -> dict[str, object]:
    """Return the API's keyword arguments for the flags in `cli_context.args`. A wrong flag is a usage error."""
    command = _build_command(report)
    with command.make_context(f"report TESTSET {name}", cli_context.args, cli_context.parent) as flags_context:
        return command.invoke(flags_context)


def format_report_flags(cli_context: Context, name: str, report: Report) -> str:
    return _build_command(report).make_context(f"report TESTSET {name}", [], cli_context.parent).get_help()


def _build_command(report: Report) -> Any:
    def collect_values(**values: object) -> dict[str, object]:
        return values

    parameters = list(map(_build_parameter, list_option_fields(report)))
    collect_values.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    collect_values.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = Typer(add_completion=False, rich_markup_mode=None)
    help_text = f"{report.description}.{'' if parameters else ' It has no flags of its own.'}"
    app.command(help=help_text, add_help_option=False)(collect_values)
    return get_command(app)


def _build_parameter(field: OptionField) -> Parameter:
    flag, is_switch = field.flag, field.value_type is bool
    choices = "|".join(map(str, get_args(field.value_type)))
    option = Option(
        f"{flag.name}/--no-{flag.name.removeprefix('--')}" if is_switch else flag.name,
        metavar=None if is_switch else choices or flag.metavar,
        help=f"{flag.help} Repeat it for several." if field.is_repeatable else flag.help,
        show_default=bool(field.default),
    )
    value_type: Any = GenericAlias(list, field.value_type) if field.is_repeatable else field.value_type
    default = list(field.default) if field.is_repeatable else field.default
    return Parameter(flag.keyword, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[value_type, option])
