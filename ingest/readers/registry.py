"""The registry of file formats.

A reader's name starts with the import that uses it, which also determines its records:

- `texts.`: an `ImportBatch` or an `IndexTable`
- `scores.`: `Judgments`, a `CampaignSheet`, an `IndexTable`, or an `ImportBatch` that creates the test set
- `glossary.`: a `Glossary`
"""

from collections.abc import Iterator
from typing import Any, Literal

from mtassay.core.errors import make_file_error
from mtassay.core.registry import Registry
from mtassay.ingest.readers.reader import ImportFile, Reader

type ImportType = Literal["texts", "scores", "glossary"]

# In order of precedence. A module is imported only if no earlier reader of the same import type matches.
_BUILT_IN_READERS = {
    "texts.mt_metrics_eval": "texts.mt_metrics_eval",
    "texts.tmx": "localization.tmx",
    "texts.xliff": "localization.xliff",
    "texts.wmt_xml": "texts.wmt_xml",
    "texts.sgml": "texts.sgml",
    "texts.mqm": "judgments.mqm:TEXTS_READER",
    "texts.index_table": "judgments.index_table:TEXTS_READER",
    "texts.table": "texts.text_table",
    "scores.comet": "judgments.comet",
    "scores.appraise": "judgments.appraise",
    "scores.number_list": "judgments.score_lists:NUMBER_LIST_READER",
    "scores.system_scores": "judgments.score_lists:SYSTEM_SCORES_READER",
    "scores.campaign_sheet": "judgments.campaign_sheet",
    "scores.index_table": "judgments.index_table:SCORES_READER",
    "scores.mqm": "judgments.mqm:SCORES_READER",
    "scores.rankings": "judgments.choice_tables:RANKINGS_READER",
    "scores.preferences": "judgments.choice_tables:PREFERENCES_READER",
    "scores.verdicts": "judgments.choice_tables:VERDICTS_READER",
    "scores.error_counts": "judgments.error_table:COUNTS_READER",
    "scores.error_annotations": "judgments.error_table:ANNOTATIONS_READER",
    "scores.table": "judgments.score_table",
    "glossary.tbx": "glossaries.tbx",
    "glossary.table": "glossaries.glossary_table",
}
READERS = Registry[Reader[Any]]("readers", {name: f"{__package__}.{path}" for name, path in _BUILT_IN_READERS.items()})


def _iter_readers(import_type: ImportType) -> Iterator[Reader[Any]]:
    """Yield the readers of `import_type`. External readers come first, since the table readers accept any table."""
    names = sorted(READERS, key=_BUILT_IN_READERS.__contains__)
    return (READERS[name] for name in names if name.startswith(f"{import_type}."))


def find_reader(file: ImportFile, import_type: ImportType) -> Reader[Any] | None:
    """Return the first reader of `import_type` that matches `file`, or None."""
    if not file.path.exists():
        raise make_file_error(file.origin, None, "no such file or folder.")
    return next((reader for reader in _iter_readers(import_type) if reader.matches_file(file)), None)


def read_records(file: ImportFile, import_type: ImportType) -> Any:
    """Return the records in `file`. Raise `InputError` if no reader of `import_type` matches it."""
    if (reader := find_reader(file, import_type)) is None:
        raise make_file_error(file.origin, None, f"it has none of the formats of {import_type}.")
    return reader.read_file(file)


def collect_suffixes(import_type: ImportType) -> set[str]:
    return {suffix for reader in _iter_readers(import_type) for suffix in reader.suffixes}
