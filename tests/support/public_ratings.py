"""Importers that convert public rating datasets with ad hoc formats to supported tables."""

import csv
import re
from xml.etree import ElementTree

from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.readers.judgments import mqm
from mtassay.ingest.readers.reader import ImportFile
from tests.support.corpora import require_corpus
from tests.support.files import read_text_lines
from tests.support.workspaces import add_texts, run_cli


def add_mqm_texts(workspace, path):
    """Import `path` as `mtassay import` does, but skip word alignment, which dominates the run time."""
    import_batch(workspace, "t", mqm.TEXTS_READER.read_file(ImportFile(path)))


def add_fluency_adequacy_dataset(workspace):
    directory = require_corpus("fluency-adequacy-fa-en")
    output, source = ("text/mt_output/fa-en.general-rm1.tok.en", "text/test/ted_test1_en-fa.raw.fa")
    add_texts(
        workspace,
        {"mt": read_text_lines(directory / output)},
        name="fa",
        pair="fa-en",
        sources=read_text_lines(directory / source),
    )
    for code, name in (("ad", "adequacy"), ("fl", "fluency")):
        table = directory / f"annotations/fa-en/fa-en.{code}.annot.raw.csv"
        run_cli(workspace, "import-scores", "fa", table, "--criterion", name, "--scale", "0-100")


def add_parity_dataset(workspace):
    directory, systems, segments = require_corpus("parity-zh-en-rankings"), {"ht": [], "c6": [], "gg": []}, []
    for path in sorted(directory.glob("import_appraise/xml/*.xml")):
        document, origlang = re.search(r"hp-(\d+)_.*_(\w\w)\.xml", path.name).groups()
        for segment in ElementTree.parse(path).iter("seg"):
            segments.append((f"{document}_{segment.get('id')}", document, origlang, segment.findtext("source")))
            for translation in segment.iter("translation"):
                systems[translation.get("system")[-2:]].append(translation.text)
    columns = dict(zip(("keys", "documents", "origlangs", "sources"), zip(*segments, strict=True), strict=True))
    add_texts(workspace, systems, name="parity", pair="zh-en", **columns)
    return run_cli(workspace, "import-scores", "parity", directory / "export_appraise/export")


def iter_qrev_annotations():
    """Yield (system, segment, rater, errors) for the second adequacy round; an error is (categories, severity)."""
    directory, segment_numbers, document_counts = require_corpus("qrev-en-hr"), {}, {}
    for number, document in enumerate(read_text_lines(directory / "src+hyp+ref/en.src.id"), 1):
        document_counts[document] = document_counts.get(document, 0) + 1
        segment_numbers[f"{document.strip()}_{document_counts[document]}"] = number
    for system in ("amazon", "bing", "google"):
        ids = [line.split() for line in read_text_lines(directory / f"second-round/second.hr.{system}.id")]
        for rater_number in (1, 2):
            lines = read_text_lines(
                directory / f"second-round/R2_en-hr_{system}_adequacy-issue-types_e{rater_number}.txt"
            )
            for (key, *raters), line in zip(ids, lines, strict=True):
                words = [token.rsplit("|", 2)[1:] for token in line.split()]
                errors = [(category, severity) for category, severity in words if severity in ("Major", "Minor")]
                if words:
                    yield system, segment_numbers[key], raters[rater_number - 1], errors


def add_qrev_dataset(workspace, csv_path):
    text_directory = require_corpus("qrev-en-hr") / "src+hyp+ref"
    systems = {name: read_text_lines(text_directory / f"en-hr.{name}.hyp.txt") for name in ("amazon", "bing", "google")}
    add_texts(workspace, systems, name="qrev", pair="en-hr", sources=read_text_lines(text_directory / "en.src.txt"))
    with csv_path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["system", "segment", "rater", "category", "severity"])
        for *annotation_key, errors in iter_qrev_annotations():
            writer.writerows(
                [*annotation_key, category.split("+")[0], severity] for category, severity in errors or [("", "")]
            )
    run_cli(workspace, "import-scores", "qrev", csv_path, "--criterion", "errors")
