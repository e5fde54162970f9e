"""Read the files of one score import into records."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error
from mtassay.core.progress import ProgressCallback, ignore_progress
from mtassay.ingest.judgment_records import Judgments, ScoreOptions
from mtassay.ingest.parsers.decoding import list_files
from mtassay.ingest.readers.judgments.appraise import is_batch_file
from mtassay.ingest.readers.judgments.campaign_sheet import CampaignSheet
from mtassay.ingest.readers.judgments.index_table import IndexTable
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import read_records
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch, ReaderOptions, Score, ScoreSet

_CONFLICT_HINT = "If they are of other criteria or raters, import each by itself and name its --criterion or --rater."


def read_score_files(
    paths: Sequence[Path],
    options: ScoreOptions,
    testset: TestSetLookup | None,
    progress: ProgressCallback = ignore_progress,
) -> Judgments | IndexTable | ImportBatch | list[CampaignSheet]:
    """Read the files and directories in `paths`. Raise `MissingDataError` if they need a `testset` and it is None."""
    if options.criterion and options.metric:
        raise InputError("Scores are of a human criterion or of a metric: name only one of the two.")
    files = [file for path in paths for file in _list_files(path)]
    if batch_files := [file for file in files if len(files) > 1 and is_batch_file(ImportFile(file))]:
        options, files = replace(options, batches=batch_files[0]), [f for f in files if f != batch_files[0]]
    file_records = []
    for index, path in enumerate(files):
        progress("Reading", index / len(files))
        file_records.append(_read_file(path, options, testset))
    if sheets := [records for records in file_records if isinstance(records, CampaignSheet)]:
        if len(sheets) < len(files):
            raise make_file_error(sheets[0].table.origin, None, "import a campaign's sheets apart from other files.")
        return sheets
    for path, records in zip(files, file_records, strict=True):
        if isinstance(records, IndexTable | ImportBatch):
            if len(files) > 1:
                content = "a table of QI and TI values" if isinstance(records, IndexTable) else "a new test set"
                raise make_file_error(str(path), None, f"{content} is imported on its own.")
            return records
    file_judgments = [records for records in file_records if isinstance(records, Judgments)]
    if not any(file_judgments):
        raise make_file_error(str(paths[0]), None, " ".join(["it holds no scores.", *file_judgments[0].notes]))
    judgments = _merge_judgments(file_judgments)
    if options.by_model:
        judgments.model_raters |= judgments.collect_raters()
    return judgments


def _read_file(
    path: Path, options: ScoreOptions, testset: TestSetLookup | None
) -> Judgments | IndexTable | ImportBatch | CampaignSheet:
    reader_options = ReaderOptions(options.pair, options.encoding, options.sheet, options.columns)
    records = read_records(file := ImportFile(path, reader_options, testset, options), "scores")
    if isinstance(records, Judgments) and file.detected_encoding not in (None, "utf-8"):
        records.notes.insert(0, f"Read {path.name} as {file.detected_encoding}.")
    return records


def _list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if files := list_files(path):
        return files
    raise make_file_error(str(path), None, "the directory has no files.")


def _merge_judgments(file_judgments: Sequence[Judgments]) -> Judgments:
    """Merge `file_judgments` so that they need one write. Raise `InputError` if two files contradict each other."""
    if len(file_judgments) == 1:
        return file_judgments[0]
    merged = Judgments(f"{file_judgments[0].origin} and {len(file_judgments) - 1} more")
    scores_by_template: dict[ScoreSet, list[Score]] = defaultdict(list)
    seen_answers: dict[object, tuple[object, str]] = {}

    def register_answer(key: object, answer: object, origin: str) -> bool:
        if key not in seen_answers:
            seen_answers[key] = answer, origin
            return True
        if seen_answers[key][0] != answer:
            message = f"it and {seen_answers[key][1]} give one rater different answers for the same item."
            raise make_file_error(origin, None, f"{message} {_CONFLICT_HINT}")
        return False

    for judgments in file_judgments:
        for score_set in judgments.score_sets:
            scores = [
                score
                for score in score_set.scores
                if register_answer(
                    (score_set.name, score.system, score.segment, score.document, score.rater),
                    score.value,
                    judgments.origin,
                )
            ]
            scores_by_template[replace(score_set, scores=(), origin=merged.origin)] += scores
        merged.annotation_sets += judgments.annotation_sets
        merged.preferences += [p for p in judgments.preferences if register_answer(p[:-1], p.choice, judgments.origin)]
        merged.verdicts += [v for v in judgments.verdicts if register_answer(v[:-1], v.would_fix, judgments.origin)]
        merged.model_raters |= judgments.model_raters
        merged.notes += [note for note in judgments.notes if note not in merged.notes]
    merged.score_sets = [replace(template, scores=scores) for template, scores in scores_by_template.items()]
    return merged
