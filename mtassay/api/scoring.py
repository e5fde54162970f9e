"""Score and compare lists of translations, without a workspace."""

import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from mtassay.api.arguments import PathArgument, parse_list, parse_optional_path, parse_pair, parse_values
from mtassay.api.data_frames import to_data_frame
from mtassay.api.report_arguments import parse_report_options, require_report
from mtassay.api.text_columns import TextColumns, Texts
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from mtassay.core.languages import LanguagePair
    from mtassay.queries.core.table import Table


def score_corpus(
    hypotheses: Texts,
    references: Iterable[Texts],
    *,
    pair: str,
    metrics: Iterable[str] | None = None,
    wordnet: PathArgument | None = None,
) -> dict[str, float]:
    """Return the corpus score of `hypotheses` on each of `metrics`, by default all of them.

    `references` has one list of all segments for each reference, as in sacrebleu. `pair` is such as "en-de", and
    selects the tokenizer. `wordnet` is a WordNet directory, for METEOR's English synonyms.
    """
    columns = TextColumns()
    outputs = {"hypotheses": columns.parse_texts("hypotheses", hypotheses)}
    reference_texts = columns.parse_references(references)
    metric_names = parse_metric_names(metrics)
    if unreferenced_count := _count_unreferenced_segments(reference_texts):
        warnings.warn(f"Segments whose references are all blank are left out: {unreferenced_count:,}.", stacklevel=2)
    table = build_scores_table(outputs, reference_texts, parse_pair(pair), metric_names, wordnet)
    return {name: math.nan if table[name][0] is None else table[name][0] for name in metric_names}


def compare_systems(
    systems: Mapping[str, Texts],
    references: Iterable[Texts],
    *,
    pair: str,
    metrics: Iterable[str] | None = None,
    documents: Iterable[str] | None = None,
    resample: Literal["auto", "segment", "document"] = "auto",
    test: Literal["auto", "bootstrap", "randomisation"] = "auto",
) -> DataFrame:
    """Return the `significance` table: a paired test for each of `metrics` and each pair of `systems`.

    `references` is as in `score_corpus`. `documents` names each segment's document. `resample="auto"`
    resamples the documents if there are enough, and otherwise the segments.
    """
    from mtassay.api.in_memory import import_in_memory
    from mtassay.db.repositories.catalog import ENGINE, REFERENCE
    from mtassay.ingest.records import ImportBatch, SystemRecord
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.selection import Selection

    columns = TextColumns()
    records = columns.parse_systems("systems", systems, ENGINE)
    if len(records) < 2:
        raise InputError(f"systems needs at least 2 systems to compare, not {len(records)}.")
    reference_texts = columns.parse_references(references)
    _count_unreferenced_segments(reference_texts)
    for index, texts in enumerate(reference_texts):
        records.append(SystemRecord(f"references[{index}]", texts, f"references[{index}]", REFERENCE))
    batch = ImportBatch(
        columns.segment_count, parse_pair(pair), documents=columns.parse_labels("documents", documents), systems=records
    )
    report = require_report("significance")
    metric_names = None if metrics is None else parse_metric_names(metrics)
    options = parse_report_options(report, {"metric": metric_names, "resample": resample, "test": test})
    if resample == "document" and documents is None:
        raise InputError("resample='document' needs documents, which names each segment's document.")
    db, summary = import_in_memory("comparison", batch, report.jobs)
    return to_data_frame(report.build_table(QueryContext.from_selection(db, Selection(summary.testset)), options))


def parse_metric_names(metrics: Iterable[str] | None) -> list[str]:
    """Return the registered names of `metrics`, which may be spelled as in papers: BLEU, chrF++."""
    from mtassay.measures.metrics import select_metrics

    available_names = list(select_metrics(has_source=False, has_references=True))
    if metrics is None:
        return available_names
    given_names = parse_values("Each item of metrics", parse_list("metrics", metrics, "a list of names"))
    names = [name.strip().lower().replace("++", "_pp") for name in given_names]
    unknown_names = [name for name in names if name not in available_names]
    if unknown_names or not names:
        problem = f"There is no metric named '{unknown_names[0]}'" if names else "The list is empty"
        raise InputError(f"metrics: {problem}. There are: {', '.join(available_names)}.")
    return list(dict.fromkeys(names))


def build_scores_table(
    outputs: Mapping[str, Sequence[str | None]],
    reference_texts: Sequence[Sequence[str | None]],
    pair: LanguagePair,
    metric_names: Sequence[str],
    wordnet: PathArgument | None,
) -> Table:
    from mtassay.measures.metrics import METRICS
    from mtassay.measures.metrics.metric import References
    from mtassay.measures.text.wordnet import read_wordnet
    from mtassay.queries.scores.file_scores import build_file_scores_table

    wordnet_path = parse_optional_path("wordnet", wordnet)
    references = References(reference_texts, pair.target, read_wordnet(wordnet_path) if wordnet_path else None)
    return build_file_scores_table(outputs, references, [METRICS[name] for name in metric_names])


def _count_unreferenced_segments(reference_texts: list[list[str]]) -> int:
    """Return how many segments have only blank references. Raise `InputError` if all do."""
    count = sum(not "".join(texts).strip() for texts in zip(*reference_texts, strict=True))
    if count == len(reference_texts[0]):
        raise InputError("Every text in references is blank, so nothing can be scored.")
    return count
