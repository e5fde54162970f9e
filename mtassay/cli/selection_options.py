"""The command-line options that define a `Selection`."""

from typing import Annotated

from typer import Option

NameList = list[str] | None
SystemsOption = Annotated[NameList, Option(metavar="NAME", help="Only these systems.")]
ReferencesOption = Annotated[NameList, Option(metavar="NAME", help="Only these references.")]
DomainsOption = Annotated[NameList, Option(metavar="NAME", help="Only these domains.")]
DocumentsOption = Annotated[NameList, Option(metavar="NAME", help="Only these documents.")]
OriglangsOption = Annotated[NameList, Option(metavar="CODE", help="Only text first written in these.")]
MinWordsOption = Annotated[int | None, Option(min=0, help="Only sources of at least this length.")]
MaxWordsOption = Annotated[int | None, Option(min=0, help="Only sources of at most this length.")]
