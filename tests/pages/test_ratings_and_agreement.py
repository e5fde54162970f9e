import pytest
from playwright.sync_api import expect

from tests.support.browser import get_page_html, render_page, serve_workspace
from tests.support.judgments import import_score_text, write_score_file

MARKUP_NAME = "<b>**$x$**</b>"
VIEWS = [
    *(("ratings", {"tab": tab}) for tab in ("errors", "preferences", "verdicts")),
    ("ratings", {"criterion": "fluency", "form": "z"}),
    *(("agreement", {"criterion": "errors", "tab": tab}) for tab in ("overall", "systems", "types", "raters")),
    *(("agreement", {"criterion": "edits", "tab": tab}) for tab in ("types", "raters", "items")),
    *(("agreement", {"criterion": "preference", "tab": tab}) for tab in ("systems", "raters", "items")),
]


@pytest.mark.parametrize(("page", "parameters"), VIEWS)
def test_each_view_of_the_sample_has_a_summary_that_discloses_model_raters(sample, page, parameters):
    page_html = get_page_html(render_page(sample, page, testset="sample", **parameters))
    assert "model-labelled" in page_html.partition('<p class="answer">')[2].partition("</p>")[0]
    assert "box problem" not in page_html


def test_pages_without_judgments_say_what_to_import(rating_workspace):
    assert "Nobody has rated" in get_page_html(render_page(rating_workspace, "ratings", testset="t"))
    import_score_text(rating_workspace, "segment,system,fluency\n1,smt,3\n")
    assert "smt scores 3.00 on Fluency" in get_page_html(render_page(rating_workspace, "ratings", testset="t"))
    assert "needs two raters" in get_page_html(render_page(rating_workspace, "agreement", testset="t"))


def test_a_selection_without_judgments_and_raters_who_never_differ(rating_workspace):
    import_score_text(rating_workspace, "segment,system,r1,r2\n1,smt,5,5\n2,smt,5,5\n", criterion=MARKUP_NAME)
    import_score_text(rating_workspace, "segment,system,rater,category,count\n1,smt,x,,0\n1,smt,y,,0\n")
    import_score_text(rating_workspace, "segment,system_a,system_b,better\n1,smt,nmt,A\n")
    import_score_text(rating_workspace, "segment,system,kind,words,fix\n1,smt,shift,Hund,no\n")
    for page, tabs in (
        ("ratings", "scores errors preferences verdicts"),
        ("agreement", "overall raters items"),
    ):
        for tab in tabs.split():
            for parameters in ({"form": "z"}, {"document": "b"}):
                page_html = get_page_html(render_page(rating_workspace, page, testset="t", tab=tab, **parameters))
                assert '<p class="answer">' in page_html and MARKUP_NAME not in page_html
    assert "one answer throughout" in get_page_html(render_page(rating_workspace, "agreement", testset="t"))


def test_scores_are_uploaded_and_their_kappa_is_on_the_agreement_page(rating_workspace, create_session):
    table = write_score_file(rating_workspace, "Segment;System;Ana;Bo\n1;smt;1;1\n2;smt;1;2\n3;smt;2;2\n4;smt;2;2\n")
    with serve_workspace(rating_workspace) as base_url:
        session = create_session(base_url).open("import", testset="t", tab="scores")
        session.upload(table)
        session.wait_until_idle().click("Import the scores")
        expect(session.main).to_contain_text("may be raters or criteria")
        session.page.get_by_role("combobox", name="Criterion", exact=True).click()
        session.page.get_by_role("option", name="Fluency").click()
        session.wait_until_idle().click("Import the scores")
        expect(session.main).to_contain_text("fluency (8 scores)")
        session.click("Open Ratings")
        expect(session.main).to_contain_text("smt scores 1.62 on Fluency")
        values = {row["coefficient"]: row["value"] for row in session.open("agreement", testset="t").get_table_rows()}
    assert float(values["Cohen's kappa"]) == 0.5
