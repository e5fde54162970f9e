"""The QI and TI of the documents in Gdaniec's Tables 1 and 2, imported as test sets without texts."""

from pathlib import Path

from mtassay.db.repositories.catalog import list_testsets
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.index_import import import_indices
from mtassay.ingest.readers.judgments.index_table import read_index_table
from mtassay.ingest.readers.reader import ImportFile

LOGOS_NAME = "sample-logos"
LOGOS_CSV_PATH = Path(__file__).with_name("logos-qi-ti.csv")
LOGOS_DESCRIPTION = (
    "Published figures, without texts, for the Translatability page: Tables 1 and 2 of Claudia Gdaniec, "
    "“The Logos Translatability Index” (1994). The TI is the Logos program's, and the QI its evaluators'."
)


def add_logos_testsets(workspace: Workspace) -> None:
    """Import the Logos values, unless `workspace` already has one of their test sets."""
    if not any(testset.name.startswith(f"{LOGOS_NAME}-") for testset in list_testsets(workspace.open_snapshot())):
        index_table = read_index_table(ImportFile(LOGOS_CSV_PATH))
        import_indices(workspace, LOGOS_NAME, index_table, description=LOGOS_DESCRIPTION)
