import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from mtassay.queries.agreement.agreement_table import build_agreement_table
from mtassay.queries.agreement.rater_analysis import (
    build_disputed_items_table,
    build_leniency_table,
    build_rater_pairs_table,
)
from mtassay.queries.agreement.rater_panels import get_questions
from mtassay.queries.core.score_definitions import get_criteria
from mtassay.queries.human.human_scores import build_human_scores_table
from mtassay.queries.human.rating_means import build_score_distribution_table, compute_rating_means
from mtassay.queries.scores.ranking import SignificanceOptions
from mtassay.queries.summaries.agreement_summary import summarize_agreement
from tests.support.judgments import import_score_text
from tests.support.workspaces import build_context, build_fluency_change, get_cli_rows

# Each rater's scores for the four segments of smt, followed by those of nmt.
SCORES = {"Ana": [1, 2, 2, 3, 4, 5, 4, 5], "Bo": [2, 2, 3, 5, 4, 5, 5, 5]}


def import_ratings(workspace, scores=SCORES, **options):
    lines = [
        f"{index % 4 + 1},{'smt' if index < 4 else 'nmt'},{rater},{'' if score is None else score}"
        for rater, rater_scores in scores.items()
        for index, score in enumerate(rater_scores)
    ]
    import_score_text(workspace, "\n".join(["segment,system,rater,fluency", *lines]), **options)
    return build_context(workspace)


def get_rating_means(context, standardised=False, basis="shared", name="fluency"):
    return compute_rating_means(context, get_criteria(context)[name], standardised, basis, SignificanceOptions())


def test_the_agreement_table_has_each_coefficient_at_the_scales_level(rating_workspace):
    context, matrix = import_ratings(rating_workspace), list(SCORES.values())
    value_by_coefficient = {
        row["coefficient"]: row["value"] for row in get_cli_rows(rating_workspace, "report", "t", "agreement")
    }
    assert value_by_coefficient["raw"] == 0.5
    assert value_by_coefficient["cohen"] == value_by_coefficient["light"] == pytest.approx(cohen_kappa_score(*matrix))
    assert value_by_coefficient["cohen_quadratic"] == pytest.approx(cohen_kappa_score(*matrix, weights="quadratic"))
    assert value_by_coefficient["alpha"] == pytest.approx(krippendorff.alpha(matrix, level_of_measurement="ordinal"))
    assert "Krippendorff's alpha" in summarize_agreement(context, get_questions(context)["fluency"])[0]
    assert build_agreement_table(context, "fluency", "system", ("raw",)).select_columns("system", "value")["value"] == [
        0.75,
        0.25,
    ]
    assert build_agreement_table(context.with_selection(documents=("a",)), coefficient_names=("raw",))["value"] == [
        0.75
    ]


def test_an_undefined_coefficient_comes_with_its_reason(rating_workspace):
    table = build_agreement_table(import_ratings(rating_workspace, {"Ana": [5] * 8, "Bo": [5] * 8}))
    assert dict(zip(table["coefficient"], table["value"], strict=True)).pop("raw") == 1
    assert table["value"].count(None) == len(table) - 1
    assert "same answer" in table.notes[-1]


def test_rater_bias_pairwise_kappas_and_disagreements(rating_workspace):
    context = import_ratings(rating_workspace, SCORES | {"Cy": [None] * 8})
    question = get_questions(context)["fluency"]
    raters = build_leniency_table(context, question)
    assert (raters["rater"], raters["leniency"]) == (["Bo", "Ana"], [5 / 8, -5 / 8])
    expected = cohen_kappa_score(*SCORES.values(), weights="quadratic")
    assert build_rater_pairs_table(context, question)["kappa"] == [
        None,
        pytest.approx(expected),
        pytest.approx(expected),
        None,
    ]
    items = build_disputed_items_table(context, question)
    assert (len(items), items["segment"][0], items["answers"][0]) == (4, 4, "Ana: 3 · Bo: 5")
    assert build_disputed_items_table(context, question, system_name="nmt")["text"] == ["Wir gehen."]


def test_agreement_by_error_type_uses_error_presence(rating_workspace):
    counts = {"Ana": ["1,0,0", "1,2,0", "0,0,0", "0,1,0"], "Bo": ["2,0,0", "1,0,0", "0,0,0", "1,1,0"]}
    lines = [
        f"{n},smt,{rater},{row}" for rater, rater_counts in counts.items() for n, row in enumerate(rater_counts, 1)
    ]
    import_score_text(rating_workspace, "\n".join(["segment,system,rater,omitted,lexical,surplus", *lines]))
    table = build_agreement_table(build_context(rating_workspace), "errors", "type", ("cohen",))
    assert dict(zip(table["type"], table["value"], strict=True)) == {
        "any error": 1,
        "omitted": 0.5,
        "lexical": 0.5,
    }


def test_means_are_raw_or_standardized_by_rater(rating_workspace):
    context = import_ratings(rating_workspace)
    table, z = (
        get_rating_means(context).table,
        np.mean([stats.zscore(rater_scores, ddof=1) for rater_scores in SCORES.values()], axis=0),
    )
    assert (table["system"], table["mean"], table["n"]) == (["nmt", "smt"], [37 / 8, 20 / 8], [4, 4])
    assert get_rating_means(context, standardised=True).table["z"] == pytest.approx([z[4:].mean(), z[:4].mean()])
    score_distribution = build_score_distribution_table(context, get_criteria(context)["fluency"], ("smt",))
    assert [score_distribution[f"band_{n}"][0] * 8 for n in range(5)] == [1, 4, 2, 0, 1]


def test_systems_are_compared_on_shared_or_all_segments(rating_workspace):
    context = import_ratings(rating_workspace, {"Ana": [1, 2, 2, None, None, 5, 4, 3]})
    assert (get_rating_means(context).table["mean"], get_rating_means(context).table["n"]) == ([4.5, 2], [2, 2])
    all_segments_table = get_rating_means(context, basis="all").table
    assert all_segments_table["mean"] == [4, 5 / 3]
    assert (all_segments_table["low"][0], all_segments_table["high"][0]) == pytest.approx(
        stats.t.interval(0.95, 2, 4, stats.sem([5, 4, 3]))
    )


def test_document_level_and_system_level_scores_are_ranked(rating_workspace):
    import_score_text(
        rating_workspace, "document,system,rater,qi\na,smt,x,3\nb,smt,x,4\na,nmt,x,6\nb,nmt,x,7\na,smt,y,5\n"
    )
    import_score_text(rating_workspace, "system,style\nsmt,3\nnmt,2\n")
    context = build_context(rating_workspace)
    assert get_rating_means(context, name="qi").table["mean"] == [6.5, 4]
    assert get_rating_means(context.with_selection(documents=("b",)), name="qi").table["mean"] == [7, 4]
    assert get_rating_means(context, name="style").table["system"] == ["smt", "nmt"]
    assert "allows no test" in get_rating_means(context, name="style").summary
    assert build_disputed_items_table(context, get_questions(context)["qi"])["document"] == ["a"]


def test_an_answer_from_the_browser_counts_immediately(rating_workspace):
    context = import_ratings(rating_workspace, {"Ana": SCORES["Ana"]})
    smt = next(system.id for system in context.systems if system.name == "smt")
    rating_workspace.journal.record_changes(context.testset.id, build_fluency_change(smt, 1, "New", 1))
    assert build_agreement_table(build_context(rating_workspace), coefficient_names=("raw",))["value"] == [1]


def test_the_table_of_human_scores_says_why_it_is_empty(shared_rating_workspace):
    table = build_human_scores_table(build_context(shared_rating_workspace))
    assert not len(table)
    assert "There are no human scores. Import some with import-scores." in table.notes
