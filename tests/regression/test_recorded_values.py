"""Every report table and SQL view keeps the values that were recorded for it."""

import pytest

from mtassay.queries.registry import REPORTS
from tests.regression.fingerprints import assert_fingerprints_equal
from tests.regression.recording import load_recording, record_reports, record_views


@pytest.mark.parametrize("testset", ["sample", "wmt23"])
def test_reports_and_views_equal_their_recorded_values(request, testset):
    workspace, recording = request.getfixturevalue(testset), load_recording(testset)
    assert_fingerprints_equal(record_reports(workspace, testset, recording["reports"]), recording["reports"])
    assert_fingerprints_equal(record_views(workspace, recording["columns"]), recording["views"])


def test_every_report_table_is_recorded():
    commands = [*load_recording("sample")["reports"], *load_recording("format-1-complete")["reports"]]
    assert {command.split()[0] for command in commands} == set(REPORTS)
