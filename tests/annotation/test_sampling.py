from collections import Counter

import pytest

from mtassay.annotation.assignments import get_rater_assignments
from mtassay.annotation.sampling import SamplingPlan, sample_campaign_items
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import load_items
from tests.support.campaigns import OUTPUT_A, OUTPUT_B, REFERENCE, SOURCES, load_campaign, start_campaign
from tests.support.workspaces import add_texts, build_context, get_cli_rows, run_cli


def get_item_keys(sample):
    return [(item.first_name, item.segment, item.output_start, item.edit) for item in sample.items]


@pytest.mark.parametrize(
    ("kind", "items_per_system"), [("scale", 24), ("errors", 12), ("preference", 36), ("edits", 12)]
)
def test_a_sample_is_seeded_limited_by_length_and_balanced(sample, kind, items_per_system):
    context = build_context(sample, "sample", min_words=10, max_words=15)
    campaign_sample, same_seed_sample, other_seed_sample = (
        sample_campaign_items.__wrapped__(context, SamplingPlan(kind, 12, ("qi", "da"), seed=n)) for n in (1, 1, 2)
    )
    assert get_item_keys(campaign_sample) == get_item_keys(same_seed_sample) != get_item_keys(other_seed_sample)
    system_counts = Counter(
        name for item in campaign_sample.items for name in (item.first_name, item.second_name) if name
    )
    assert list(system_counts.values()) == [items_per_system] * 4
    assert all(10 <= context.source_lengths[item.segment - 1] <= 15 for item in campaign_sample.items)
    assert kind == "edits" or len({item.segment for item in campaign_sample.items}) == 12


def test_the_order_of_import_does_not_change_the_sample(campaign_workspace):
    add_texts(
        campaign_workspace, {"alpha-mt": OUTPUT_A, "zeta-mt": OUTPUT_B}, {"ref": REFERENCE}, name="u", sources=SOURCES
    )
    for kind in ("errors", "preference", "edits"):
        assert get_item_keys(
            sample_campaign_items(build_context(campaign_workspace), SamplingPlan(kind, 2))
        ) == get_item_keys(sample_campaign_items(build_context(campaign_workspace, "u"), SamplingPlan(kind, 2)))


def test_divergent_edits_come_from_the_weaker_system_and_are_balanced(campaign_workspace):
    campaign_sample = sample_campaign_items(
        build_context(campaign_workspace), SamplingPlan("edits", divergence_threshold=85)
    )
    first, second = campaign_sample.items
    assert (first.first_name, first.segment, second.first_name, second.segment) == (
        "alpha-mt",
        2,
        "zeta-mt",
        1,
    )
    assert first.first_text[first.output_start : first.output_end] == "laufen"
    assert "Only 1 edit can be drawn" in campaign_sample.notes[0]
    assert {
        item.segment
        for item in sample_campaign_items(
            build_context(campaign_workspace), SamplingPlan("errors", divergence_threshold=85)
        ).items
    } == {1, 2}


def test_adjacent_edits_are_merged_into_one_item(campaign_workspace):
    items = sample_campaign_items(build_context(campaign_workspace, systems=("alpha-mt",)), SamplingPlan("edits")).items
    words = [item.first_text[item.output_start : item.output_end] for item in items]
    assert words == ["laufen", "nun wirklich", "=Gute Nacht"]


def test_the_reference_can_be_included_as_a_hidden_system(campaign_workspace):
    items = sample_campaign_items(build_context(campaign_workspace), SamplingPlan("errors", with_references=True)).items
    assert Counter(item.first_name for item in items) == {"alpha-mt": 4, "ref": 4, "zeta-mt": 4}


def test_item_order_and_sides_are_randomized_per_rater(sample):
    context, campaign = load_campaign(sample, "Side by side", "sample")
    first_assignments, second_assignments = (
        get_rater_assignments(context, campaign, rater) for rater in campaign.raters
    )
    assert [assignment.item for assignment in first_assignments] != [
        assignment.item for assignment in second_assignments
    ]
    expected_items = {item for item in load_items(context.db, campaign.id)[0] if item.first_text != item.second_text}
    assert (
        {assignment.item for assignment in first_assignments}
        == {assignment.item for assignment in second_assignments}
        == expected_items
    )
    assert 0.3 < sum(assignment.is_swapped for assignment in first_assignments) / len(first_assignments) < 0.7
    context, campaign = load_campaign(sample, "Fluency and adequacy", "sample")
    assert [assignment.item.criterion for assignment in get_rater_assignments(context, campaign, "x")] == [
        "fluency"
    ] * 80 + ["adequacy"] * 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("scale", "--min-words", "50"), "No segment is left to draw from (50 or more words)"),
        (("preference", "--system", "alpha-mt"), "a preference needs two"),
        (("preference", "--max-words", "2"), "identical"),
        (("scale", "--system", "beta"), "no system named 'beta'"),
        (("scale", "--criterion", "tone"), "no criterion named 'tone'"),
        (("scale", "--criterion", "bleu", "--scale", "1-3"), "cannot name a criterion"),
        (("scale", "--criterion", "tone", "--scale", "3-1"), "not a scale"),
        (("edits", "--criterion", "qi"), "--kind edits takes no --criterion"),
        (("edits", "--divergent", "85", "--max-words", "5"), "zeta-mt has no edits"),
        (("errors", "--rater", " "), "A rater's name needs"),
    ],
)
def test_an_invalid_plan_is_rejected_and_changes_nothing(campaign_workspace, arguments, message):
    before = campaign_workspace.list_generations()
    assert message in start_campaign(campaign_workspace, *arguments, fails=True).err
    assert campaign_workspace.list_generations() == before


def test_too_many_items_are_rejected_before_they_are_made(sample):
    with pytest.raises(InputError, match="the limit is 20,000"):
        sample_campaign_items(build_context(sample, "sample"), SamplingPlan("scale", 248, tuple(map(str, range(21)))))


def test_a_campaign_is_listed_extended_closed_and_removed(campaign_workspace):
    links = start_campaign(
        campaign_workspace, "scale", "--criterion", "tone", "--scale", "0-3", "--question", "Polite?"
    ).out
    assert links.count("/rate?key=") == 2
    assert "already" in start_campaign(campaign_workspace, "errors", fails=True).err
    assert (
        "another scale"
        in start_campaign(
            campaign_workspace, "scale", "--criterion", "tone", "--scale", "1-5", name="d", fails=True
        ).err
    )
    rater_rows = get_cli_rows(campaign_workspace, "campaign", "add", "t", "c", "--rater", "m", "--rater", "r1")
    assert [row["rater"] for row in rater_rows] == ["m", "r1", "r2"] and rater_rows[1]["link"] in links
    assert get_cli_rows(campaign_workspace, "campaign", "links", "t", "c") == rater_rows
    assert (
        "is a person"
        in run_cli(campaign_workspace, "campaign", "add", "t", "c", "--rater", "m", "--models", fails=True).err
    )
    run_cli(campaign_workspace, "campaign", "drop", "t", "c", "--rater", "r2")
    run_cli(campaign_workspace, "campaign", "close", "t", "c")
    assert [
        (r["state"], r["raters"], r["items"]) for r in get_cli_rows(campaign_workspace, "campaign", "list", "t")
    ] == [("closed", 2, 8)]
    run_cli(campaign_workspace, "campaign", "remove", "t", "c")
    assert get_cli_rows(campaign_workspace, "campaign", "list", "t") == []


def test_a_campaign_can_be_filtered_by_original_language(campaign_workspace):
    run_cli(campaign_workspace, "label", "t", "--segments", "1-3", "--origlang", "en")
    result = start_campaign(campaign_workspace, "scale", "--criterion", "fluency", "--origlang", "en")
    assert "6 items: 3 segments" in result.err and "first written in en" in result.err
