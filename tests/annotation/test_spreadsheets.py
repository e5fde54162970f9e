import csv
import io
import zipfile

import openpyxl
import pytest

from tests.support.campaigns import (
    OUTPUT_A,
    REFERENCE,
    SOURCES,
    answer_all_items,
    choose_longer_text,
    get_answer_counts,
    query_published_rows,
    query_sorted_rows,
    start_campaign,
)
from tests.support.workspaces import add_texts, run_cli


def export_sheet(workspace, rater="r1"):
    return run_cli(workspace, "campaign", "sheet", "t", "c", "--rater", rater).stdout_bytes


def write_filled_sheet(workspace, path, fill_row, rater="r1"):
    """Save the sheet of `rater` to `path`. `fill_row` maps a row's values, by header, to the values to set."""
    excel_workbook = openpyxl.load_workbook(io.BytesIO(export_sheet(workspace, rater)))
    header, *body = excel_workbook["Items"].rows
    for row in body:
        cells = {header_cell.value: cell for header_cell, cell in zip(header, row, strict=True)}
        for name, value in fill_row({name: cell.value for name, cell in cells.items()}).items():
            cells[name].value = value
    excel_workbook.save(path)
    return path


def import_sheet(workspace, path, *flags, **options):
    return run_cli(workspace, "campaign", "import", "t", path, *flags, **options)


def test_the_edit_is_red_and_the_sheet_hides_system_names_and_references(campaign_workspace):
    start_campaign(campaign_workspace, "edits", "--instructions", "Be strict.")
    data = export_sheet(campaign_workspace)
    excel_workbook = openpyxl.load_workbook(io.BytesIO(data), rich_text=True)
    red_spans = set()
    for source, cell, *_ in list(excel_workbook["Items"].rows)[1:]:
        assert source.data_type == cell.data_type == "s" and source.value in SOURCES
        parts = [(cell.value, cell.font)] if isinstance(cell.value, str) else []
        parts = parts or [(part.text, part.font) for part in cell.value if hasattr(part, "font")]
        (words,) = [text for text, font in parts if font.color and font.color.rgb == "FFC00000"]
        red_spans.add(words.strip())
    system_a_edits = {"laufen", "nun wirklich", "=Gute Nacht"}
    assert system_a_edits < red_spans <= system_a_edits | {"Häuser", "[…]", "<b>Heft</b>"}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive_text = b"".join(map(archive.read, archive.namelist())).decode()
    assert "Be strict." in archive_text
    assert not any(secret in archive_text for secret in ("alpha-mt", "zeta-mt", *REFERENCE))


def test_a_missing_word_shows_as_a_red_gap(campaign_workspace):
    start_campaign(campaign_workspace, "edits", "--system", "zeta-mt", "--min-words", "7")
    cells = [row[1] for row in openpyxl.load_workbook(io.BytesIO(export_sheet(campaign_workspace)))["Items"].values]
    assert "das Häuser ist […] und grau" in cells


@pytest.mark.parametrize(
    ("arguments", "fill_row", "query", "expected"),
    [
        (
            ("scale",),
            lambda row: {"Answer": "2" if row["Source"] else 5},
            "SELECT DISTINCT criterion, score FROM ratings",
            [("adequacy", 2), ("fluency", 5)],
        ),
        (
            ("scale", "--criterion", "da"),
            lambda row: {"Answer": "72,5"},
            "SELECT avg(score) FROM ratings",
            [(72.5,)],
        ),
        (
            ("errors",),
            lambda row: {"Surplus": 2 if "wirklich" in row["Translation"] else 0},
            "SELECT system, segment, category, count FROM error_marks WHERE count > 0",
            [("alpha-mt", 3, "surplus", 2)],
        ),
        (
            ("preference",),
            lambda row: {"Answer": choose_longer_text(row["Translation A"], row["Translation B"]).lower()},
            "SELECT DISTINCT better FROM preferences",
            [("alpha-mt",)],
        ),
        (
            ("edits",),
            lambda row: {"Answer": " Y" if "laufen" in row["Translation"] else False},
            "SELECT output_words FROM verdicts WHERE would_fix",
            [("laufen",)],
        ),
    ],
)
def test_a_sheet_round_trips_through_export_and_import(
    campaign_workspace, tmp_path, arguments, fill_row, query, expected
):
    start_campaign(campaign_workspace, *arguments)
    path = write_filled_sheet(campaign_workspace, tmp_path / "back.xlsx", fill_row)
    assert "Added" in import_sheet(campaign_workspace, path).out
    assert query_published_rows(campaign_workspace, query) == expected
    (answer_count, item_count), (other_answer_count, _) = get_answer_counts(campaign_workspace)
    assert (answer_count, other_answer_count) == (item_count, 0)
    (tmp_path / "again.xlsx").write_bytes(export_sheet(campaign_workspace))
    assert f"Unchanged: {item_count} answers" in import_sheet(campaign_workspace, tmp_path / "again.xlsx").out


def test_a_sheet_may_be_sorted_saved_as_text_and_filled_in_by_somebody_else(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "preference")
    path = write_filled_sheet(
        campaign_workspace,
        tmp_path / "a.xlsx",
        lambda r: {"Answer": choose_longer_text(r["Translation A"], r["Translation B"])},
    )
    header, *body = openpyxl.load_workbook(path)["Items"].values
    with (tmp_path / "a.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["My answers"], [], header, *sorted(body), [], ["Done."]])
    import_sheet(campaign_workspace, tmp_path / "a.csv", "--rater", "R2")
    assert query_published_rows(campaign_workspace, "SELECT rater, better FROM preferences") == [("r2", "alpha-mt")] * 3


def test_import_scores_detects_a_campaign_sheet(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "edits")
    run_cli(
        campaign_workspace,
        "import-scores",
        "t",
        write_filled_sheet(campaign_workspace, tmp_path / "a.xlsx", lambda row: {"Answer": "no"}),
    )
    assert get_answer_counts(campaign_workspace)[0] == (6, 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"Answer": 9}, "one of 1, 2, 3, 4, 5, 6, 7, and not '9'"),
        ({"Answer": "good"}, "and not 'good'"),
        ({"Campaign code": None}, "has no campaign code"),
        ({"Rater": "r3"}, "'r3' is no rater"),
        ({"Campaign code": "q0"}, "no item with the code 'q0'"),
    ],
)
def test_one_invalid_row_is_named_and_nothing_is_stored(campaign_workspace, tmp_path, change, message):
    start_campaign(campaign_workspace, "scale", "--criterion", "qi")
    path = write_filled_sheet(
        campaign_workspace,
        tmp_path / "a.xlsx",
        lambda row: {"Answer": 3} | (change if row["Translation"] == OUTPUT_A[1] else {}),
    )
    line = [row[1] for row in openpyxl.load_workbook(path)["Items"].values].index(OUTPUT_A[1]) + 1
    error = import_sheet(campaign_workspace, path, fails=True).err
    assert f"a.xlsx, line {line}: " in error and message in error
    assert query_sorted_rows(campaign_workspace, "FROM rating") == []


def test_a_sheet_overwrites_stored_answers_only_with_replace(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "edits")
    assert (
        "no row has an answer"
        in import_sheet(
            campaign_workspace, write_filled_sheet(campaign_workspace, tmp_path / "a.xlsx", lambda row: {}), fails=True
        ).err
    )
    path = write_filled_sheet(
        campaign_workspace, tmp_path / "a.xlsx", lambda row: {"Answer": "yes"} if "laufen" in row["Translation"] else {}
    )
    answer_all_items(campaign_workspace, "r1", lambda text: "no")
    assert "--replace" in import_sheet(campaign_workspace, path, fails=True).err
    result = import_sheet(campaign_workspace, path, "--replace")
    assert "Replaced: 1 answer " in result.out and "without an answer: 5" in result.err
    assert query_sorted_rows(campaign_workspace, "SELECT would_fix, count(*) FROM verdict GROUP BY 1") == [
        (False, 5),
        (True, 1),
    ]


def test_answers_for_a_text_replaced_after_export_are_archived(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "scale", "--criterion", "qi")
    path = write_filled_sheet(campaign_workspace, tmp_path / "a.xlsx", lambda row: {"Answer": 3})
    add_texts(campaign_workspace, {"alpha-mt": [OUTPUT_A[0], "ganz anders", *OUTPUT_A[2:]]}, may_replace=True)
    for _ in range(2):
        assert "replaced or removed: 1." in import_sheet(campaign_workspace, path).err
    assert query_published_rows(campaign_workspace, "SELECT text, judgment->>'score' FROM set_aside_judgments") == [
        (OUTPUT_A[1], "3.0")
    ]
    assert query_published_rows(campaign_workspace, "SELECT segment FROM ratings WHERE system = 'alpha-mt'") == [
        (1,),
        (3,),
        (4,),
    ]


def test_the_sheet_of_a_removed_campaign_matches_no_later_campaign(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "edits")
    path = write_filled_sheet(campaign_workspace, tmp_path / "a.xlsx", lambda row: {"Answer": "no"})
    run_cli(campaign_workspace, "campaign", "remove", "t", "c")
    start_campaign(campaign_workspace, "edits")
    assert "belong to no campaign" in import_sheet(campaign_workspace, path, fails=True).err


def test_importing_several_sheets_is_atomic(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "scale", "--criterion", "fluency")
    first = write_filled_sheet(campaign_workspace, tmp_path / "first.xlsx", lambda row: {"Answer": 4})
    second = write_filled_sheet(campaign_workspace, tmp_path / "second.xlsx", lambda row: {"Answer": "２．０"}, "r2")
    invalid_sheet = write_filled_sheet(campaign_workspace, tmp_path / "slipped.xlsx", lambda row: {"Answer": 9}, "r2")
    assert "slipped.xlsx" in run_cli(campaign_workspace, "import-scores", "t", first, invalid_sheet, fails=True).err
    assert "another answer by r1" in import_sheet(campaign_workspace, first, second, "--rater", "r1", fails=True).err
    assert query_published_rows(campaign_workspace, "SELECT count(*) FROM ratings") == [(0,)]
    assert "16 answers" in run_cli(campaign_workspace, "import-scores", "t", first, second).out
    assert query_published_rows(campaign_workspace, "SELECT DISTINCT rater, score FROM ratings ORDER BY 1") == [
        ("r1", 4),
        ("r2", 2),
    ]


def test_a_sheet_is_not_imported_as_a_test_set(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "scale")
    sheet = write_filled_sheet(campaign_workspace, tmp_path / "sheet.xlsx", lambda row: {"Answer": 4})
    assert "a rater's sheet" in run_cli(campaign_workspace, "import", "new", sheet, "--pair", "en-de", fails=True).err
