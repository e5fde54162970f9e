"""Tests on public datasets, against their published values or third-party libraries."""

import csv
import tarfile
from collections import defaultdict

import krippendorff
import numpy as np
import pytest
from nltk.metrics import AnnotationTask, interval_distance

from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.human.rating_means import compute_rating_means
from mtassay.queries.scores.ranking import SignificanceOptions
from tests.support.corpora import require_corpus
from tests.support.files import read_text_lines
from tests.support.public_ratings import (
    add_fluency_adequacy_dataset,
    add_mqm_texts,
    add_parity_dataset,
    add_qrev_dataset,
    iter_qrev_annotations,
)
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli

TED_MQM_SCORES = {
    **{"ref": 0.91, "Facebook-AI": 1.06, "Online-W": 1.12, "VolcTrans-AT": 1.24, "metricsystem3": 1.44},
    **{"VolcTrans-GLAT": 1.49, "HuaweiTSC": 1.50, "metricsystem1": 1.63, "metricsystem2": 1.69},
    **{"metricsystem5": 1.72, "UEdin": 1.77, "metricsystem4": 1.78, "eTranslation": 1.96, "Nemo": 2.14},
}


def get_coefficients(workspace, name, *flags):
    result_rows = get_cli_rows(workspace, "report", name, "agreement", *flags)
    return {(row["criterion"], row["coefficient"]): row["value"] for row in result_rows}


def compute_expected_alpha(scores, level):
    """Compute Krippendorff's alpha at `level` from `scores[item][rater]`."""
    raters = sorted({rater for scores_by_rater in scores.values() for rater in scores_by_rater})
    matrix = [[scores_by_rater.get(rater, np.nan) for scores_by_rater in scores.values()] for rater in raters]
    return krippendorff.alpha(np.round(matrix, 6), level_of_measurement=level)


def test_the_mqm_table_of_ted(workspace):
    add_mqm_texts(workspace, require_corpus("mqm-ted-en-de") / "mqm_ted_ende.tsv")
    assert {row["system"]: row["mean"] for row in get_cli_rows(workspace, "report", "t", "human")} == pytest.approx(
        TED_MQM_SCORES, abs=0.01
    )


def test_agreement_of_three_mqm_raters(workspace):
    path, penalties = next(require_corpus("mqm-wmt23-en-de-3raters").glob("*.tar.gz")), defaultdict(dict)
    add_mqm_texts(workspace, path)
    means = {row["system"]: row["mean"] for row in get_cli_rows(workspace, "report", "t", "human")}
    with tarfile.open(path) as archive:
        lines = archive.extractfile(archive.next()).read().decode().rstrip("\n").split("\n")[1:]
    for system, _, _, segment, rater, _, _, category, severity, _ in (line.split("\t") for line in lines):
        special_penalties = {
            "Source issue": 0,
            "Accuracy/Creative Reinterpretation": 0,
            "Non-translation!": 25,
            "Fluency/Punctuation": 0.1 if severity == "Minor" else 5,
        }
        penalty = special_penalties.get(category, {"Major": 5, "Minor": 1}.get(severity, 0))
        penalties[system, segment][rater] = penalties[system, segment].get(rater, 0) + penalty
    item_means = defaultdict(list)
    for (system, _), scores_by_rater in penalties.items():
        item_means[system].append(np.mean(list(scores_by_rater.values())))
    assert means == pytest.approx({system: np.mean(values) for system, values in item_means.items()})
    triples = [
        (rater, item, round(value, 6))
        for item, scores_by_rater in penalties.items()
        for rater, value in scores_by_rater.items()
    ]
    expected = AnnotationTask(triples, distance=interval_distance).alpha()
    assert get_coefficients(workspace, "t")["mqm", "alpha"] == pytest.approx(expected)


def test_the_alphas_and_standardized_scores_of_fluency_and_adequacy(workspace):
    add_fluency_adequacy_dataset(workspace)
    actual = get_coefficients(workspace, "fa")
    assert (actual["adequacy", "alpha"], actual["fluency", "alpha"]) == pytest.approx((0.4273, 0.3519), abs=5e-5)
    assert [row["mean"] for row in get_cli_rows(workspace, "report", "fa", "human")] == pytest.approx(
        [65.08, 67.54], abs=0.005
    )
    published_rows = csv.DictReader(
        read_text_lines(require_corpus("fluency-adequacy-fa-en") / "annotations/fa-en/fa-en.ad.csv")
    )
    context = build_context(workspace, "fa")
    z = compute_rating_means(context, get_criteria(context)["adequacy"], True, "shared", SignificanceOptions()).table[
        "z"
    ]
    assert z == pytest.approx([np.mean([float(row["MEANSCORE"]) for row in published_rows])], abs=1e-3)


def test_the_judgments_and_wmts_kappa_of_the_parity_rankings(workspace):
    assert "6,675 preferences" in add_parity_dataset(workspace).out
    professional_flags = ("--origlang", "zh", "--rater", "zhen_prof1", "--rater", "zhen_prof2")
    for flags, count in (((), 6675), (professional_flags[:2], 3873), (professional_flags, 1785)):
        assert (
            sum(row["judgments"] for row in get_cli_rows(workspace, "report", "parity", "preferences", *flags)) == count
        )
    assert get_coefficients(workspace, "parity", *professional_flags)["preference", "wmt"] == pytest.approx(
        0.265, abs=5e-4
    )


def test_agreement_on_qrev_word_annotations(workspace, tmp_path):
    add_qrev_dataset(workspace, tmp_path / "marks.csv")
    counts, has_major = defaultdict(dict), defaultdict(dict)
    for system, segment, rater, errors in iter_qrev_annotations():
        counts[system, segment][rater] = len(errors)
        has_major[system, segment][rater] = float(any(severity == "Major" for _, severity in errors))
    assert get_coefficients(workspace, "qrev")["errors", "alpha"] == pytest.approx(
        compute_expected_alpha(counts, "interval")
    )
    by_type = get_cli_rows(workspace, "report", "qrev", "agreement", "--by", "type", "--coefficient", "alpha")
    major_error_alpha = next(row["value"] for row in by_type if row["type"] == "any major error")
    assert major_error_alpha == pytest.approx(compute_expected_alpha(has_major, "nominal"))


def test_an_appraise_export_gives_the_published_esa_scores(workspace):
    directory = require_corpus("wmt23-en-de")
    outputs = {path.stem: read_text_lines(path) for path in directory.glob("system-outputs/en-de/*.txt")}
    outputs["AIRC"][0] = outputs["AIRC"][0].removeprefix("\ufeff")
    add_texts(workspace, outputs, sources=read_text_lines(directory / "sources/en-de.txt"))
    campaign = directory / "campaign-ruction-rc5"
    batches = campaign / "data/batches_wmt23_en-de_esa.json"
    run_cli(workspace, "import-scores", "t", campaign / "240315rc5ESA.scores.csv", "--batches", batches)
    run_cli(workspace, "import-scores", "t", campaign / "en-de.ESA-1.seg.score")
    query = "SELECT system, segment, score FROM ratings WHERE criterion = $name ORDER BY ALL"
    imported_rows, published_rows = (
        workspace.open_snapshot().fetch_rows(query, name=name) for name in ("esa", "ESA-1")
    )
    assert len(imported_rows) == 2691 and imported_rows == published_rows
