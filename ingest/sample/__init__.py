"""The bundled sample test set."""

from dataclasses import replace
from pathlib import Path

from mtassay.core.languages import LanguagePair
from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.judgment_records import Judgments, ScoreOptions
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import read_records
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.request import ImportRequest, NamedFile, parse_file_arguments, read_request
from mtassay.ingest.sample.logos import add_logos_testsets
from mtassay.ingest.score_files import read_score_files

SAMPLE_NAME = "sample"
SAMPLE_DESCRIPTION = (
    "This is the sample. A language model wrote its source texts, reference and glossary, and its "
    "ratings are model-labelled. The outputs are real, from small T5 models. It is no benchmark."
)
_TEXTS_DIRECTORY = Path(__file__).with_name("texts")
_RATINGS_DIRECTORY = Path(__file__).with_name("ratings")
_GLOSSARY_PATH = Path(__file__).with_name("glossary.csv")


def import_sample(workspace: Workspace, progress: ProgressCallback = ignore_progress) -> None:
    """Import the sample's texts, ratings and glossary, and the Logos test sets."""
    request = ImportRequest(
        pair=LanguagePair("en", "de"),
        source=_TEXTS_DIRECTORY / "source.en.txt",
        documents=_TEXTS_DIRECTORY / "documents.tsv",
        references=[NamedFile("reference", _TEXTS_DIRECTORY / "reference.de.txt")],
        systems=parse_file_arguments([str(_TEXTS_DIRECTORY / "systems")]),
    )
    batch = read_request(request)
    batch.description = SAMPLE_DESCRIPTION
    batch.systems = [
        replace(system, family="Flan-T5" if "flan" in system.name else "T5") if "t5" in system.name else system
        for system in batch.systems
    ]
    lookup = TestSetLookup.from_batch(batch)
    judgments = read_score_files([_RATINGS_DIRECTORY], ScoreOptions(by_model=True), lookup)
    assert isinstance(judgments, Judgments)
    batch.judgments.append(judgments)
    batch.glossary = read_records(ImportFile(_GLOSSARY_PATH, testset=lookup), "glossary")
    import_batch(workspace, SAMPLE_NAME, batch, progress=progress)
    add_logos_testsets(workspace)
