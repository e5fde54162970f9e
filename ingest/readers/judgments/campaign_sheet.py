"""Recognize a campaign's spreadsheet. `mtassay.annotation` parses its answers, since they depend on the campaign."""

from dataclasses import dataclass

from mtassay.ingest.parsers.tables import TABLE_SUFFIXES, RawTable
from mtassay.ingest.readers.reader import ImportFile

CODE_COLUMN = "campaign code"

suffixes = TABLE_SUFFIXES


@dataclass(frozen=True)
class CampaignSheet:
    table: RawTable


def matches_file(file: ImportFile) -> bool:
    return file.table.find_column(CODE_COLUMN) is not None


def read_file(file: ImportFile) -> CampaignSheet:
    return CampaignSheet(file.table)
