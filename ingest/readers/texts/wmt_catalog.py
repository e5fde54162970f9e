"""Fetch public test sets by name. sacrebleu downloads them and caches them in $SACREBLEU or ~/.sacrebleu."""

import tarfile
import zipfile
from http.client import HTTPException
from pathlib import Path

from sacrebleu.dataset import DATASETS

from mtassay.core.errors import InputError
from mtassay.core.languages import LanguagePair
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest.detection.languages import normalize_language_code
from mtassay.ingest.readers.texts.plain_text import read_lines
from mtassay.ingest.readers.texts.wmt_xml import format_reference_name
from mtassay.ingest.records import ImportBatch, SystemRecord


def list_wmt_testsets() -> dict[str, list[str]]:
    """Return the language pair codes of each test set, in sacrebleu's spelling."""
    return {name: sorted(dataset.langpairs) for name, dataset in DATASETS.items()}


def parse_pair_code(pair_code: str) -> LanguagePair:
    source, target = (
        normalize_language_code(language_code) or language_code for language_code in pair_code.split("-", 1)
    )
    return LanguagePair(source, target)


def fetch_wmt_testset(name: str, pair: LanguagePair | None) -> ImportBatch:
    """Download the test set `name`, with the references that sacrebleu scores against and all of its system outputs."""
    pair_code = _select_pair_code(name, pair)
    files, standard_reference_paths = _download_files(name, pair_code)
    columns = {field: read_lines(Path(file), "utf-8").lines for field, file in files.items()}
    sources = columns.pop("src")
    batch = ImportBatch(len(sources), pair or parse_pair_code(pair_code), DATASETS[name].description, sources)
    complete_columns = {field: lines for field, lines in columns.items() if len(lines) == len(sources)}
    batch.documents = complete_columns.pop("docid", None)
    batch.domains = complete_columns.pop("domain", None) or complete_columns.pop("genre", None)
    batch.origlangs = [normalize_language_code(tag) for tag in complete_columns.pop("origlang", ())] or None
    incomplete_fields = [field for field, lines in columns.items() if len(lines) != len(sources)]
    for field, lines in complete_columns.items():
        if field.partition(":")[0] != "ref":
            batch.systems.append(SystemRecord(field, lines, name, ENGINE))
        elif not standard_reference_paths or files[field] in standard_reference_paths:
            batch.systems.append(SystemRecord(format_reference_name(field[4:]), lines, name, REFERENCE))
        else:
            batch.notes.append(f"Left out {format_reference_name(field[4:])}, a reference that sacrebleu does not use.")
    if incomplete_fields:
        batch.warnings.append(f"Left out {', '.join(incomplete_fields)}, for lack of a line for each segment.")
    return batch


def _select_pair_code(name: str, pair: LanguagePair | None) -> str:
    if name not in DATASETS:
        raise InputError(f"sacrebleu has no test set named '{name}'. It has: {', '.join(DATASETS)}.")
    codes = list_wmt_testsets()[name]
    candidates = [pair_code for pair_code in codes if not pair or parse_pair_code(pair_code).has_same_languages(pair)]
    if len(candidates) != 1:
        raise InputError(f"{name} has the pairs {', '.join(codes)}. Choose one with --pair.")
    return candidates[0]


def _download_files(name: str, pair_code: str) -> tuple[dict[str, str], list[str]]:
    """Return the path of each field's file, and the paths of the standard references."""
    dataset = DATASETS[name]
    try:
        files = dict(zip(dataset.fieldnames(pair_code), dataset.get_files(pair_code), strict=True))
        return files, dataset.get_reference_files(pair_code)
    # sacrebleu raises SystemExit on a bad certificate or checksum.
    except (OSError, EOFError, HTTPException, tarfile.TarError, zipfile.BadZipFile, SystemExit) as error:
        reason = "a bad certificate or checksum" if isinstance(error, SystemExit) else error
        raise InputError(
            f"sacrebleu could not fetch {name} ({reason}). Check the connection, and delete the folder "
            f"{name} in its cache ($SACREBLEU, or .sacrebleu in the home folder) before you try again."
        ) from error
