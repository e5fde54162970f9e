import openpyxl
import pytest

import mtassay


def test_a_campaign_runs_from_creation_to_removal(campaign_workspace, tmp_path):
    workspace = mtassay.open_workspace(campaign_workspace.directory)
    sample = workspace.create_campaign("t", "c", kind="scale", raters="r1", criterion="qi", system="alpha-mt")
    assert sample.assigned_count == 4
    workspace.add_raters("t", "c", ["r2", "r3"])
    workspace.remove_rater("t", "c", "r3")
    assert list(workspace.get_rater_links("t", "c")) == ["r1", "r2"]

    path = workspace.export_campaign_sheet("t", "c", "r2", tmp_path / "r2.xlsx")
    workbook = openpyxl.load_workbook(path)
    workbook["Items"]["D2"] = 6
    workbook.save(path)
    with pytest.raises(mtassay.MTAssayError, match="exists"):
        workspace.export_campaign_sheet("t", "c", "r2", path)
    assert workspace.import_campaign_sheets("t", path).added == ["1 answer to 'c'"]
    assert workspace.get_campaign_progress("t", "c")["done"].tolist() == [0, 0.25]

    workspace.close_campaign("t", "c")
    assert workspace.list_campaigns("t")["state"].tolist() == ["closed"]
    workspace.remove_campaign("t", "c")
    assert workspace.list_campaigns("t").empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "ranking"}, "'ranking' is not installed"),
        ({"size": 0}, "size must be at least 1"),
        ({"divergent": 101}, "divergent must be a BLEU score"),
        ({"systems": "alpha-mt"}, "no filter named 'systems'"),
        ({"raters": []}, "at least one rater"),
    ],
)
def test_an_invalid_argument_is_named(campaign_workspace, options, message):
    workspace = mtassay.open_workspace(campaign_workspace.directory)
    with pytest.raises(mtassay.InputError, match=message):
        workspace.create_campaign("t", "c", **{"kind": "errors", "raters": "r1"} | options)
    assert workspace.list_campaigns("t").empty
