import pytest

from mtassay.annotation.answers import record_answers
from mtassay.annotation.assignments import get_rater_assignments
from mtassay.annotation.campaign_progress import build_progress_table
from mtassay.core.errors import InputError
from tests.support.campaigns import (
    OUTPUT_A,
    OUTPUT_B,
    SOURCES,
    answer_all_items,
    choose_longer_text,
    get_answer_counts,
    load_campaign,
    query_published_rows,
    query_sorted_rows,
    start_campaign,
)
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

TASK_CASES = {
    "scale": (lambda text: "4", "rating"),
    "errors": (lambda text: {"lexical": 1}, "error_mark"),
    "preference": (choose_longer_text, "preference"),
    "edits": (lambda text: "yes", "verdict"),
}


def test_scores_apply_immediately_and_a_second_answer_replaces_the_first(campaign_workspace):
    start_campaign(campaign_workspace, "scale", "--criterion", "qi")
    answer_all_items(campaign_workspace, "r1", lambda text: "1")
    answer_all_items(campaign_workspace, "r1", lambda text: "7" if text in OUTPUT_A else "3")
    assert get_answer_counts(campaign_workspace) == [(8, 8), (0, 8)]
    assert [(r["system"], r["mean"]) for r in get_cli_rows(campaign_workspace, "report", "t", "human")] == [
        ("alpha-mt", 7),
        ("zeta-mt", 4),
    ]


def test_a_preference_names_the_right_system_whichever_side_it_was_on(campaign_workspace):
    start_campaign(campaign_workspace, "preference")
    for rater in ("r1", "r2"):
        answer_all_items(campaign_workspace, rater, choose_longer_text)
    expected = [(1, "alpha-mt"), (2, "alpha-mt"), (3, "alpha-mt")]
    assert all(len(a) > len(b) for a, b in zip(OUTPUT_A[:3], OUTPUT_B[:3], strict=True))
    assert query_published_rows(campaign_workspace, "SELECT segment, better FROM preferences") == sorted(expected * 2)
    context, campaign = load_campaign(campaign_workspace)
    assert {
        assignment.is_swapped for r in campaign.raters for assignment in get_rater_assignments(context, campaign, r)
    } == {
        True,
        False,
    }


def test_error_counts_become_annotations_and_a_total(campaign_workspace):
    start_campaign(campaign_workspace, "errors", "--min-words", "7")
    answer_all_items(
        campaign_workspace,
        "r1",
        lambda text: {"omitted": 2, "morphological": 1, "surplus": 0} if text == OUTPUT_B[0] else {},
    )
    assert query_published_rows(
        campaign_workspace, "SELECT system, category, count FROM error_marks WHERE segment = 1"
    ) == [
        ("alpha-mt", None, 0),
        ("zeta-mt", "morphological", 1),
        ("zeta-mt", "omitted", 2),
    ]
    totals = query_published_rows(campaign_workspace, "SELECT system, criterion, score FROM ratings WHERE segment = 1")
    assert totals == [("alpha-mt", "errors", 0), ("zeta-mt", "errors", 3)]


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("scale", "6"),
        ("scale", None),
        ("errors", {"style": 1}),
        ("errors", {"lexical": 0.5}),
        ("edits", "maybe"),
    ],
)
def test_an_invalid_answer_is_rejected(campaign_workspace, kind, answer):
    start_campaign(campaign_workspace, kind)
    with pytest.raises(InputError, match=r"answer is|whole numbers"):
        answer_all_items(campaign_workspace, "r1", lambda text: answer)


def test_a_closed_campaign_takes_no_answers_and_a_removed_one_leaves_its_judgments(campaign_workspace):
    start_campaign(campaign_workspace, "edits")
    answer_all_items(campaign_workspace, "r1", lambda text: "no")
    run_cli(campaign_workspace, "campaign", "close", "t", "c")
    with pytest.raises(InputError, match="closed"):
        answer_all_items(campaign_workspace, "r2", lambda text: "no")
    run_cli(campaign_workspace, "campaign", "remove", "t", "c")
    assert query_sorted_rows(campaign_workspace, "SELECT rater, count(*) FROM verdict GROUP BY 1") == [("r1", 6)]


@pytest.mark.parametrize("kind", TASK_CASES)
def test_replacing_a_text_archives_its_answers_and_withdraws_its_items(campaign_workspace, kind):
    get_answer, table = TASK_CASES[kind]
    start_campaign(campaign_workspace, kind, *(("--criterion", "qi") if kind == "scale" else ()))
    answer_all_items(campaign_workspace, "r1", get_answer)
    before, (count, _) = (
        query_sorted_rows(campaign_workspace, f"FROM {table}"),
        get_answer_counts(campaign_workspace)[0],
    )
    summary = add_texts(campaign_workspace, {"alpha-mt": [OUTPUT_A[0], "ganz anders", *OUTPUT_A[2:]]}, may_replace=True)
    assert any("no longer count" in note for note in summary.notes)
    assert query_sorted_rows(
        campaign_workspace, f"SELECT system, segment, text FROM set_aside WHERE kind = '{table}'"
    ) == [("alpha-mt", 2, OUTPUT_A[1])]
    after = query_sorted_rows(campaign_workspace, f"FROM {table}")
    assert set(after) < set(before) and len(after) == len(before) - 1
    assert get_answer_counts(campaign_workspace) == [(count - 1, count - 1), (0, count - 1)]
    assert (
        "Withdrawn, because a text was replaced or removed: 1 item."
        in build_progress_table(*load_campaign(campaign_workspace)).notes[0]
    )


@pytest.mark.parametrize("kind", TASK_CASES)
def test_a_removed_systems_answers_are_archived_and_not_inherited_by_a_system_of_the_same_name(
    campaign_workspace, kind
):
    get_answer, table = TASK_CASES[kind]
    start_campaign(campaign_workspace, kind)
    answer_all_items(campaign_workspace, "r1", get_answer)
    before = len(query_sorted_rows(campaign_workspace, f"FROM {table}"))
    assert "are kept" in run_cli(campaign_workspace, "remove", "t", "--system", "alpha-mt").err
    add_texts(campaign_workspace, {"alpha-mt": ["neu"] * 4})
    archived_texts = query_sorted_rows(campaign_workspace, f"SELECT text FROM set_aside WHERE kind = '{table}'")
    assert archived_texts and {text for (text,) in archived_texts} <= set(OUTPUT_A)
    assert len(archived_texts) + len(query_sorted_rows(campaign_workspace, f"FROM {table}")) == before
    context, campaign = load_campaign(campaign_workspace)
    assert {assignment.item.first_name for assignment in get_rater_assignments(context, campaign, "r2")} <= {"zeta-mt"}


def test_a_changed_source_withdraws_the_item_and_a_new_name_does_not(campaign_workspace):
    start_campaign(campaign_workspace, "errors")
    answer_all_items(campaign_workspace, "r1", lambda text: {})
    run_cli(campaign_workspace, "rename", "t", "beta-mt", "--system", "alpha-mt")
    assert get_answer_counts(campaign_workspace)[0] == (8, 8)
    add_texts(campaign_workspace, {}, sources=["Another text", *SOURCES[1:]], may_replace=True)
    assert get_answer_counts(campaign_workspace)[0] == (6, 6)


def test_an_answer_to_a_text_that_was_replaced_concurrently_is_rejected(campaign_workspace):
    start_campaign(campaign_workspace, "scale")
    context, campaign = load_campaign(campaign_workspace)
    assignment = get_rater_assignments(context, campaign, "r1")[0]
    add_texts(campaign_workspace, {assignment.item.first_name: ["neu"] * 4}, may_replace=True)
    with pytest.raises(InputError, match="not saved"):
        record_answers(campaign_workspace, context.testset, campaign, [("r1", assignment.item, 3.0)])
    assert query_sorted_rows(campaign_workspace, "FROM rating") == []


def test_an_answer_is_saved_despite_a_concurrent_system_import(campaign_workspace):
    start_campaign(campaign_workspace, "scale")
    context, campaign = load_campaign(campaign_workspace)
    assignment = get_rater_assignments(context, campaign, "r1")[0]
    add_texts(campaign_workspace, {"newcomer": ["neu"] * 4})
    record_answers(campaign_workspace, context.testset, campaign, [("r1", assignment.item, 3.0)])
    assert query_sorted_rows(campaign_workspace, "SELECT segment, score FROM rating") == [
        (assignment.item.segment, 3.0)
    ]


def test_the_sample_has_each_kind_and_only_model_raters(sample):
    views = ("ratings", "error_marks", "preferences", "verdicts")
    query = " UNION ALL ".join(f"SELECT DISTINCT rater_is_model FROM {v} WHERE testset = 'sample'" for v in views)
    assert query_published_rows(sample, query) == [(True,)] * 4
    assert query_published_rows(sample, "SELECT count(DISTINCT document) FROM ratings WHERE testset = 'sample'") == [
        (15,)
    ]
    campaign_rows = get_cli_rows(sample, "campaign", "list", "sample")
    assert len({row["kind"] for row in campaign_rows}) == 4 and all(row["done"] == 1 for row in campaign_rows)


def test_the_report_summary_has_the_ratings_of_a_single_rated_system(campaign_workspace, tmp_path):
    start_campaign(campaign_workspace, "scale", "--criterion", "fluency", "--system", "alpha-mt")
    answer_all_items(campaign_workspace, "r1", lambda text: "4")
    run_cli(campaign_workspace, "export", "t", "-o", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "alpha-mt scores 4.00 on Fluency, rated on 4 segments." in report
    assert "Runs and families" not in report
