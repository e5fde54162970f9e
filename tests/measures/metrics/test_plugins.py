"""A metric from outside the tree is computed, stored, reported and tested, with no migration."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest

from mtassay.core.errors import InputError, ServiceError
from mtassay.jobs.runner import JobFilter, run_jobs
from mtassay.measures.metrics import METRICS, select_metrics
from mtassay.measures.metrics.metric import Metric, References
from mtassay.measures.metrics.scoring import compute_segment_statistics
from mtassay.queries.scores.corpus_scores import build_score_table
from tests.support.files import ROOT, write_text_file
from tests.support.workspaces import add_texts, build_context, get_cli_rows

(DOCUMENTED_EXAMPLE,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scores.md").read_text("utf-8"), re.S)
SOURCES = ["abcd"] * 60
OUTPUTS = {"long": ["123456", "1234567890"] * 30, "short": ["12", "1234"] * 30}
EXPANSION = {"long": 16 / 8, "short": 6 / 8}


class ExactMatch(Metric):
    name, direction, inputs, statistic_count = "exact", 1, ("references",), 2
    version, segment_count = 1, 0

    def format_signature(self, references):
        return f"version:{self.version}"

    def compute_statistics(self, batch):
        self.segment_count += len(batch.outputs)
        matches = [text in texts for text, texts in zip(batch.outputs, batch.get_reference_texts(), strict=True)]
        return np.array([matches, np.ones(len(matches))])

    def compute_score(self, statistics):
        return statistics[0] / statistics[1]


@pytest.fixture(autouse=True)
def restore_registry():
    names = set(METRICS)
    yield
    for name in set(METRICS) - names:
        METRICS.unregister(name)


def get_scores(workspace, metric, **selection):
    table = build_score_table(build_context(workspace, **selection))
    return dict(zip(table["system"], table[metric], strict=True))


def get_stored_means(workspace):
    return dict(workspace.open_snapshot().fetch_rows("SELECT system, avg(score) FROM plugin_scores GROUP BY ALL"))


def run_metrics_job(workspace):
    run_jobs(workspace, job_filter=JobFilter(names=["lexical_metrics"]))


def test_the_documented_metric_needs_no_reference_and_the_workspace_outlives_it(workspace):
    exec(DOCUMENTED_EXAMPLE, {})
    add_texts(workspace, OUTPUTS, sources=SOURCES)
    assert get_scores(workspace, "expansion") == get_stored_means(workspace) == EXPANSION
    (row,) = get_cli_rows(workspace, "report", "t", "significance", "--metric", "expansion")
    assert abs(row["delta"]) == 1.25 and row["p_adjusted"] < 0.01

    METRICS.unregister("expansion")
    add_texts(workspace, {"long": ["1"] * 60}, {"ref": OUTPUTS["short"]}, may_replace=True)
    assert "expansion" not in build_score_table(build_context(workspace)).data
    assert get_scores(workspace, "ter")["short"] == 0
    assert get_stored_means(workspace) == {"short": EXPANSION["short"]}


def test_a_metric_is_recomputed_only_when_its_references_or_its_signature_change(workspace):
    add_texts(workspace, OUTPUTS, {"a": ["12"] * 60, "b": ["1234"] * 60})
    METRICS.register("exact", metric := ExactMatch())
    assert get_scores(workspace, "exact") == {"long": 0, "short": 1}  # before it is stored
    run_metrics_job(workspace)
    metric.segment_count = 0
    assert get_scores(workspace, "exact", references=("a",)) == {"b": 0, "long": 0, "short": 0.5}
    assert (get_stored_means(workspace), metric.segment_count) == ({"long": 0, "short": 1}, 0)

    add_texts(workspace, {}, {"b": ["123456"] * 60}, may_replace=True)
    assert get_stored_means(workspace) == {"long": 0.5, "short": 0.5}
    metric.version = 2
    run_metrics_job(workspace)
    assert workspace.open_snapshot().fetch_column("SELECT DISTINCT signature FROM plugin_scores") == ["version:2"]
    assert "exact|version:2" in build_score_table(build_context(workspace)).notes


def test_an_entry_point_adds_a_metric_to_the_command_line(workspace, tmp_path):
    add_texts(workspace, OUTPUTS, sources=SOURCES)
    module_text = DOCUMENTED_EXAMPLE.replace('METRICS.register("expansion", Expansion())', "EXPANSION = Expansion()")
    write_text_file(tmp_path / "my_package.py", module_text)
    (metadata_directory := tmp_path / "my_package-1.dist-info").mkdir()
    write_text_file(metadata_directory / "METADATA", "Name: my-package\nVersion: 1\n")
    write_text_file(metadata_directory / "entry_points.txt", "[mtassay.metrics]\nexpansion = my_package:EXPANSION\n")
    command = [sys.executable, "-m", "mtassay", "report", "t", "scores", "--format", "json"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "MTASSAY_WORKSPACE": str(workspace.directory)}
    rows = json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
    assert {row["system"]: row["expansion"] for row in rows} == EXPANSION


def test_a_metric_that_breaks_the_protocol_is_named():
    metric = ExactMatch()
    metric.statistic_count = 3
    with pytest.raises(ServiceError, match=r"'exact' returned statistics of shape \(2, 1\)"):
        compute_segment_statistics([["a"]], References([["a"]], "de"), [metric])
    METRICS.register("another name", metric)
    with pytest.raises(InputError, match="'another name' must implement Metric"):
        select_metrics(has_source=True, has_references=True)
