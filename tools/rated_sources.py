"""Loaders for public datasets of rated translations, as source texts with the mean quality of their machine
translations.
"""

import csv
import tarfile
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bench.timing import DATA_DIRECTORY, read_lines
from mtassay.measures.criteria import get_mqm_penalty


@dataclass(frozen=True)
class RatedSource:
    """A rated source text. `scores` has each line's mean over the systems, or NaN. Penalties are summed within a
    line.
    """

    name: str
    criterion: str
    language: str
    lines: list[str]
    documents: list[str]
    scores: np.ndarray
    scores_are_penalties: bool


def _compute_line_means(scores, line_count):
    return np.array(
        [np.mean(scores[line_index]) if scores.get(line_index) else np.nan for line_index in range(line_count)]
    )


def _parse_tsv(lines):
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def load_wmt23(criterion):
    directory = DATA_DIRECTORY / "wmt23-en-de"
    lines = read_lines(directory / "sources" / "en-de.txt")
    documents = [line.split("\t")[1] for line in read_lines(directory / "documents" / "en-de.docs")]
    scores = defaultdict(list)
    for row_index, row in enumerate(read_lines(directory / "human-scores" / f"en-de.{criterion.lower()}.seg.score")):
        system, score = row.split()
        if score != "None" and "ref" not in system:
            scores[row_index % len(lines)].append(abs(float(score)))
    means = _compute_line_means(scores, len(lines))
    return RatedSource("WMT23 en-de", criterion, "en", lines, documents, means, criterion == "MQM")


def load_ted():
    sources, penalties = {}, defaultdict(lambda: defaultdict(float))
    for row in _parse_tsv(read_lines(DATA_DIRECTORY / "mqm-ted-en-de" / "mqm_ted_ende.tsv")):
        segment_id, severity = int(row["seg_id"]), row["severity"].lower()
        sources[segment_id] = (row["source"].replace("<v>", "").replace("</v>", ""), row["doc"])
        if row["system"] != "ref":
            penalty = 0 if severity == "no-error" else get_mqm_penalty(row["category"], severity)
            penalties[segment_id][row["system"]] += penalty
    lines, documents = zip(*(sources[segment_id] for segment_id in sorted(sources)), strict=True)
    means = np.array([np.mean(list(penalties[segment_id].values())) for segment_id in sorted(sources)])
    return RatedSource("TED en-de", "MQM", "en", list(lines), list(documents), means, True)


def load_qrev():
    """Load the QRev word-level adequacy annotations, with MQM severity weights."""
    directory = DATA_DIRECTORY / "qrev-en-hr"
    lines, documents = (read_lines(directory / "src+hyp+ref" / f"en.src.{extension}") for extension in ("txt", "id"))
    scores = defaultdict(list)
    for system in ("amazon", "bing", "google"):
        keys = [
            row.split()[0].rpartition("_") for row in read_lines(directory / "second-round" / f"second.hr.{system}.id")
        ]
        for path in sorted(directory.glob(f"second-round/R2_en-hr_{system}_adequacy*_e?.txt")):
            for (document, _, segment_number), annotated_line in zip(keys, read_lines(path), strict=True):
                if annotated_line.strip():
                    penalty = 5 * annotated_line.count("|Major") + annotated_line.count("|Minor")
                    scores[documents.index(document) + int(segment_number) - 1].append(penalty)
    return RatedSource(
        "QRev en-hr", "Marked words", "en", lines, documents, _compute_line_means(scores, len(lines)), True
    )


def load_mlqe():
    with tarfile.open(
        DATA_DIRECTORY / "mlqe-pe-en-de" / "direct-assessments" / "test" / "en-de-test.tar.gz"
    ) as archive:
        tsv_lines, document_ids = (
            archive.extractfile(f"en-de/test20.{name}").read().decode().removesuffix("\n").split("\n")
            for name in ("ende.df.short.tsv", "doc_ids")
        )
    rows = _parse_tsv(tsv_lines)
    scores = np.array([float(row["z_mean"]) for row in rows])
    return RatedSource("MLQE-PE en-de", "DA", "en", [r["original"] for r in rows], document_ids[1:], scores, False)


def load_ted_persian():
    directory = DATA_DIRECTORY / "fluency-adequacy-fa-en"
    lines = read_lines(directory / "text" / "test" / "ted_test1_en-fa.raw.fa")
    rows = csv.DictReader(read_lines(directory / "annotations" / "fa-en" / "fa-en.ad.csv"))
    scores = {int(row["SEGID"]) - 1: [float(row["MEANSCORE"])] for row in rows}
    return RatedSource(
        "TED fa-en", "Adequacy", "fa", lines, [""] * len(lines), _compute_line_means(scores, len(lines)), False
    )
