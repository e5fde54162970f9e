"""Tests of pending terminology jobs, corrections and merges."""

import pytest
import sacrebleu

from mtassay.core.errors import InputError
from mtassay.ingest import term_corrections as corrections
from mtassay.jobs.runner import run_jobs
from mtassay.queries.terms.term_concordance import build_equivalent_table, list_equivalent_merges, load_concordance
from mtassay.queries.terms.term_report import build_term_report_table
from mtassay.queries.terms.term_selection import PendingJobError
from tests.support.terminology import (
    HUMAN_TRANSLATION,
    INCONSISTENT_OUTPUT,
    SOURCES,
    add_printer_manual,
    get_term_statistics,
)
from tests.support.workspaces import add_texts, build_context, get_cli_rows


def get_view_statistics(workspace):
    query = """SELECT occurrences, equivalents, agreement, consistency FROM terms
        WHERE term = 'cartridge' AND system = 'varied'"""
    return tuple(get_cli_rows(workspace, "sql", query)[0].values())


def test_an_interrupted_job_stays_pending_and_resumes(workspace):
    add_texts(workspace, {"varied": INCONSISTENT_OUTPUT}, {"human": HUMAN_TRANSLATION}, sources=SOURCES)

    def raise_interrupt(step, progress):
        if step == "Finding equivalents":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs(workspace, raise_interrupt)
    assert get_cli_rows(workspace, "report", "t", "scores")[0]["bleu"] == pytest.approx(
        sacrebleu.corpus_bleu(INCONSISTENT_OUTPUT, [HUMAN_TRANSLATION]).score
    )
    with pytest.raises(PendingJobError):
        build_term_report_table(build_context(workspace))
    run_jobs(workspace)
    assert get_term_statistics(workspace, "cartridge", "varied")[0] == 5
    generations = workspace.list_generations()
    run_jobs(workspace, lambda step, progress: pytest.fail("nothing is pending"))
    assert workspace.list_generations() == generations


def test_a_concurrent_import_is_included(workspace):
    add_texts(workspace, {"varied": HUMAN_TRANSLATION}, {"human": HUMAN_TRANSLATION}, sources=SOURCES)
    pending_imports = [{"varied": INCONSISTENT_OUTPUT, "late": HUMAN_TRANSLATION}]

    def import_concurrently(step, progress):
        if step == "Aligning words" and pending_imports:
            add_texts(workspace, pending_imports.pop(), may_replace=True)

    run_jobs(workspace, import_concurrently)
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 4, 0.4, 0.4)
    assert get_term_statistics(workspace, "cartridge", "late") == (5, 1, 1, 1)


@pytest.mark.parametrize(
    "texts",
    [
        {"sources": SOURCES},
        {"references": {"human": HUMAN_TRANSLATION}},
        {"references": {"human": [""] * 10}, "sources": [""] * 10},
    ],
)
def test_a_test_set_without_source_or_translation_has_no_terms(workspace, texts):
    add_texts(workspace, {}, **texts)
    run_jobs(workspace)
    assert [get_cli_rows(workspace, "report", "t", table) for table in ("terms", "alignments", "glossary")] == [[]] * 3


def test_a_text_that_is_replaced_and_restored_is_aligned_again(workspace):
    add_printer_manual(workspace)
    for lines in (HUMAN_TRANSLATION, INCONSISTENT_OUTPUT):
        add_texts(workspace, {"varied": lines}, may_replace=True)
    run_jobs(workspace)
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 4, 0.4, 0.4)


def get_occurrence_location(context, segment):
    (line,) = (
        line for line in load_concordance(context, "cartridge", None, context.outputs[-1]) if line.segment == segment
    )
    return corrections.TermLocation(line.system.id, segment, line.start, line.end)


def test_a_correction_counts_immediately_and_survives_a_new_system(workspace):
    add_printer_manual(workspace)
    context = build_context(workspace)
    corrections.correct_equivalent(workspace, context.testset, get_occurrence_location(context, 2), [])
    assert get_term_statistics(workspace, "cartridge", "varied") == get_view_statistics(workspace) == (5, 3, 0.4, 0.4)
    corrections.correct_equivalent(
        workspace, context.testset, get_occurrence_location(context, 1), [(11, 14), (15, 22)]
    )
    add_texts(workspace, {"another": HUMAN_TRANSLATION})
    run_jobs(workspace)
    assert get_term_statistics(workspace, "cartridge", "varied") == get_view_statistics(workspace) == (5, 4, 0.2, 0.2)
    corrected_rows = get_cli_rows(
        workspace, "sql", "SELECT equivalent FROM equivalents WHERE is_corrected ORDER BY segment"
    )
    assert [row["equivalent"] for row in corrected_rows] == ["Drucker", None]
    corrections.undo_correction(workspace, context.testset, get_occurrence_location(context, 1))
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 3, 0.4, 0.4)


def test_a_correction_is_not_applied_to_a_replaced_text(workspace):
    add_printer_manual(workspace)
    context = build_context(workspace)
    for segment in (1, 2):
        corrections.correct_equivalent(workspace, context.testset, get_occurrence_location(context, segment), [])
    add_texts(workspace, {"varied": [*HUMAN_TRANSLATION[:2], *INCONSISTENT_OUTPUT[2:]]}, may_replace=True)
    run_jobs(workspace)
    assert get_cli_rows(workspace, "sql", "SELECT segment FROM equivalents WHERE is_corrected") == [{"segment": 1}]
    with pytest.raises(InputError, match="has changed"):
        corrections.correct_equivalent(workspace, context.testset, get_occurrence_location(context, 2), [(90, 95)])


def test_merges_chain_persist_and_can_be_undone(workspace):
    add_printer_manual(workspace)
    testset = build_context(workspace).testset
    table = build_equivalent_table(build_context(workspace), "cartridge")
    lemma_by_form = dict(zip(table["equivalent"], table["lemma"], strict=True))

    def merge_forms(form, target_form):
        corrections.merge_equivalents(
            workspace,
            testset,
            "cartridge",
            {lemma_by_form[f]: f for f in (form, target_form)},
            lemma_by_form[target_form],
        )

    merge_forms("cartridge", "Kartusche")
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 3, 0.4, 0.4)
    merge_forms("Kartusche", "Patrone")
    add_texts(workspace, {"another": HUMAN_TRANSLATION})
    run_jobs(workspace)
    assert get_term_statistics(workspace, "cartridge", "varied") == get_view_statistics(workspace) == (5, 2, 0.8, 0.8)
    assert [merge_record[1:] for merge_record in list_equivalent_merges(build_context(workspace), "cartridge")] == [
        ("cartridge", "Patrone"),
        ("Kartusche", "Patrone"),
    ]
    corrections.undo_merge(workspace, testset, "cartridge", lemma_by_form["Kartusche"])
    assert get_term_statistics(workspace, "cartridge", "varied") == (5, 3, 0.6, 0.6)


def test_a_source_past_the_limit_gets_scores_and_a_reason_for_having_no_terms(workspace, monkeypatch):
    monkeypatch.setattr("mtassay.db.repositories.terms.MAX_SOURCE_WORDS", 10)
    summary = add_texts(workspace, {"varied": INCONSISTENT_OUTPUT}, {"human": HUMAN_TRANSLATION}, sources=SOURCES)
    run_jobs(workspace)
    assert "terms are found in up to 10." in " ".join(summary.notes)
    assert get_cli_rows(workspace, "sql", "FROM alignments") == []
    assert get_cli_rows(workspace, "report", "t", "scores")[0]["chrf"] == pytest.approx(
        sacrebleu.corpus_chrf(INCONSISTENT_OUTPUT, [HUMAN_TRANSLATION]).score
    )
    with pytest.raises(InputError, match="terms are found in up to 10"):
        build_term_report_table(build_context(workspace))
