"""The `keys` command."""

from typing import Annotated, Literal, cast, get_args

from typer import Argument, Option

from mtassay.api import open_workspace
from mtassay.api.workspace_keys import KeyRole
from mtassay.cli.options import FormatOption, OutputOption, OverwriteOption, WorkspaceOption
from mtassay.cli.table_output import TableOutput
from mtassay.cli.terminal import print_note
from mtassay.core.errors import InputError


def run_command(
    action: Annotated[Literal["list", "add", "revoke"], Argument(help="What to do.")] = "list",
    role_or_id: Annotated[
        str, Argument(metavar="[ROLE|ID]", help="To add: viewer or editor. To revoke: the key's id.")
    ] = "",
    name: Annotated[str, Option(help="Whose the new key is.")] = "everyone",
    format: FormatOption = None,
    output: OutputOption = None,
    replace: OverwriteOption = False,
    workspace: WorkspaceOption = None,
) -> None:
    """List, add or revoke the access keys of a shared dashboard. Changes apply immediately."""
    if action == "add":
        if role_or_id not in get_args(KeyRole):
            raise InputError("Say 'keys add viewer' or 'keys add editor'. Raters get theirs from a campaign.")
        print(open_workspace(workspace).add_key(cast(KeyRole, role_or_id), name))
    elif action == "revoke":
        if not role_or_id.isdecimal():
            raise InputError("Say which key to revoke by its id, as in 'keys revoke 2'. 'keys' lists them.")
        key = open_workspace(workspace).revoke_key(int(role_or_id))
        print_note(f"The {key.role} key of {key.name} no longer works.")
    else:
        TableOutput(format, output, replace).write(open_workspace(workspace).get_keys_table())
