"""Tests of `mtassay label` and `mtassay derive`."""

import pytest

from mtassay.db.repositories.catalog import load_translations, require_system
from mtassay.db.repositories.terms import get_pending_jobs
from mtassay.ingest.labeling import SegmentLabel, label_segments
from mtassay.jobs.runner import run_jobs
from tests.support.translation_directions import (
    FLUENCY,
    OUTPUTS_BY_QUALITY,
    compute_expected_bleu,
    populate_mixed_direction_workspace,
)
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli


def get_segment_labels(workspace):
    return workspace.open_snapshot().fetch_rows("SELECT origlang, domain FROM segment ORDER BY segment")


def test_labels_by_document_range_and_file(workspace, tmp_path):
    add_texts(workspace, {"a": list("wxyz")}, documents=["d1", "d1", "d2", "d3"])
    run_cli(workspace, "label", "t", "--document", "d1", "--origlang", "EN_us", "--domain", "news")
    run_cli(workspace, "label", "t", "--segments", "2-3", "--domain", "")
    (tmp_path / "labels.csv").write_text("Document;Original language;Genre\nd2;deu;law\nd1;;\n")
    run_cli(workspace, "label", "t", "--file", tmp_path / "labels.csv")
    assert get_segment_labels(workspace) == [("en-US", "news"), ("en-US", None), ("de", "law"), (None, None)]
    assert workspace.open_snapshot().fetch_rows("SELECT domain, tokens FROM diversity ORDER BY ALL") == [
        ("law", 1),
        ("news", 1),
        (None, 4),
    ]


def test_a_new_domain_makes_terminology_jobs_pending(workspace):
    add_texts(workspace, {"a": list("wxyz")}, sources=list("abcd"))
    run_jobs(workspace)
    label_segments(workspace, "t", [SegmentLabel(range(1, 3), domain="news")])
    assert get_pending_jobs(workspace.open_snapshot(), build_context(workspace).testset)


@pytest.mark.parametrize(
    ("label_input", "message"),
    [
        ("document,origlang\ndoc0,de\nnope,de\n", "line 3"),
        ("document,origlang\ndoc0,German\n", "not a language code"),
        ("document,origlang\ndoc0,de\ndoc0,fr\n", "two values"),
        ("name,origlang\ndoc0,de\n", "expected the column document"),
        (("--segments", "100-121", "--origlang", "de"), "no segment 121"),
        (("--segments", "9-2", "--origlang", "de"), "not a range"),
        (("--origlang", "de"), "Say what to label"),
        (("--system", "ref", "--family", "NMT"), "no engine named 'ref'"),
    ],
)
def test_invalid_labels_change_nothing(mixed_direction_workspace, tmp_path, label_input, message):
    if isinstance(label_input, str):
        (tmp_path / "labels.csv").write_text(label_input)
        label_input = ("--file", tmp_path / "labels.csv")
    before = mixed_direction_workspace.list_generations()
    assert message in run_cli(mixed_direction_workspace, "label", "t", *label_input, fails=True).err
    assert mixed_direction_workspace.list_generations() == before


def test_a_derived_system_takes_each_document_by_its_language(workspace):
    populate_mixed_direction_workspace(workspace)
    run_cli(workspace, "derive", "t", "custom", "--take", "en=forward", "--otherwise", "reverse")
    context = build_context(workspace)
    assert (
        load_translations(context.db, context.testset, require_system(context.systems, "custom"))
        == OUTPUTS_BY_QUALITY["good"]
    )
    row = get_cli_rows(workspace, "report", "t", "scores", "--system", "custom")[0]
    assert row["bleu"] == pytest.approx(compute_expected_bleu(OUTPUTS_BY_QUALITY["good"]))
    assert row["comet"] == pytest.approx((FLUENCY[0, :60].sum() + FLUENCY[1, 60:].sum()) / 600)
    assert context.db.fetch_value("SELECT count(*) FROM ratings") == 360
    derive_command = ("derive", "t", "custom", "--take", "en=weak", "--take", "de=weak")
    assert "--replace" in run_cli(workspace, *derive_command, fails=True).err
    run_cli(workspace, *derive_command, "--replace")
    row = get_cli_rows(workspace, "report", "t", "scores", "--system", "custom")[0]
    assert (row["bleu"], row["comet"]) == pytest.approx(
        (compute_expected_bleu(OUTPUTS_BY_QUALITY["worse"]), FLUENCY[2].mean() / 5)
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("new", "--take", "en=forward"), "first written in de"),
        (("new", "--take", "fr=forward", "--otherwise", "weak"), "no original language named 'fr'"),
        (("new", "--take", "en=ref", "--otherwise", "weak"), "no engine named 'ref'"),
        (("weak", "--take", "en=forward", "--otherwise", "weak", "--replace"), "Choose a new name"),
        (("ref", "--take", "en=forward", "--otherwise", "weak", "--replace"), "Choose a new name"),
    ],
)
def test_an_invalid_derivation_is_rejected(mixed_direction_workspace, flags, message):
    assert message in run_cli(mixed_direction_workspace, "derive", "t", *flags, fails=True).err
