import csv
import io
import json
import tarfile

import pytest

from mtassay.core.errors import InputError
from mtassay.ingest.score_import import import_scores
from mtassay.queries.human.error_analysis import SOURCE_TEXT_ID, has_error_spans, load_error_spans
from tests.support.files import write_text_file
from tests.support.judgments import (
    REFERENCE,
    SOURCES,
    SYSTEMS,
    get_scores_by_key,
    import_score_text,
    parse_score_text,
    write_score_file,
)
from tests.support.workspaces import build_context, get_cli_rows, run_cli

MQM_TSV = "system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\n" + "".join(
    "\t".join([system, "a", "1", key, rater, *fields]) + "\n"
    for system, key, rater, *fields in [
        ("smt", "10", "r1", "It is <v>raining</v>.", "Es ist regnen.", "Accuracy/Omission", "Major"),
        ("smt", "10", "r1", SOURCES[1], " Es ist regnen<v>.</v>", "Fluency/Punctuation", "Minor"),
        ("smt", "10", "r1", "<v>It</v> is raining.", "Es ist regnen.", "Source issue", "Major"),
        ("smt", "10", "r1", SOURCES[1], "Es ist regnen.", "Found", "HOTW-test"),
        ("smt", "10", "r2", SOURCES[1], "<v>Es ist regnen.", "Non-translation!", "Major"),
        ("smt", "9", "r1", SOURCES[0], "Der Hund <v>schlafen</v>.", "Fluency/Grammar", "Minor"),
        ("ref", "9", "r1", SOURCES[0], REFERENCE[0], "No-error", "No-error"),
        ("ref", "10", "r1", SOURCES[1], REFERENCE[1], "No-error", "No-error"),
    ]
)
PENALTIES = [
    ("ref", 1, "r1", 0),
    ("ref", 2, "r1", 0),
    ("smt", 1, "r1", 1),
    ("smt", 2, "r1", 5.1),
    ("smt", 2, "r2", 25),
]
ANNOTATED_SPANS = ["schlafen", ".", "It", "raining", "Es ist regnen."]


def assert_mqm_imported(workspace):
    db = workspace.open_snapshot()
    assert db.fetch_rows("SELECT system, segment, rater, score FROM ratings ORDER BY ALL") == PENALTIES
    assert (
        db.fetch_column("SELECT words FROM error_marks WHERE count > 0 ORDER BY segment, rater, words")
        == ANNOTATED_SPANS
    )


def test_an_mqm_file_is_imported_with_its_texts(workspace, tmp_path):
    (table := tmp_path / "mqm.tsv").write_text(MQM_TSV)
    with tarfile.open(archive := tmp_path / "mqm.tsv.tar.gz", "w:gz") as tar_file:
        tar_file.add(table, "mqm.tsv")
    run_cli(workspace, "import-scores", "t", archive, "--pair", "en-de")
    assert_mqm_imported(workspace)
    assert workspace.open_snapshot().fetch_rows("SELECT system, role FROM systems ORDER BY 1") == [
        ("ref", "reference"),
        ("smt", "engine"),
    ]
    assert "Added" not in run_cli(workspace, "import", "t", table).out
    assert "Added" not in run_cli(workspace, "import-scores", "t", table).out


def test_an_mqm_file_joins_a_test_set_by_its_source_text(rating_workspace):
    summary = import_score_text(
        rating_workspace, MQM_TSV + f"nmt\ta\t1\t9\tr1\t{SOURCES[0]}\tAnders.\tOther\tMinor\n", "mqm.tsv"
    )
    assert_mqm_imported(rating_workspace)
    assert "1 of nmt" in " ".join(summary.notes)
    context = build_context(rating_workspace)
    smt = next(system.id for system in context.systems if system.name == "smt")
    spans = load_error_spans(context, [1])
    assert has_error_spans(context)
    assert [(span.start, span.end, span.span_type) for span in spans[2, smt]] == [
        (0, 14, "major"),
        (13, 14, "minor"),
    ]
    assert spans[2, SOURCE_TEXT_ID][1].detail == "smt · Accuracy/Omission · major · r1"


def test_errors_per_segment_average_over_raters_and_exclude_source_errors(rating_workspace):
    import_score_text(rating_workspace, MQM_TSV, "mqm.tsv")
    result_rows = get_cli_rows(rating_workspace, "report", "t", "errors", "--by", "severity")
    rates = {(row["system"], row["severity"]): row["per_segment"] for row in result_rows}
    assert rates == {("ref", "major"): 0, ("ref", "minor"): 0, ("smt", "major"): 0.5, ("smt", "minor"): 0.75}


def test_errors_are_compared_on_shared_segments_or_on_all(rating_workspace):
    import_score_text(rating_workspace, "segment,system,category,count\n1,smt,lexical,1\n2,smt,lexical,5\n1,nmt,,0\n")
    for basis, expected in (("shared", [("nmt", 0, 1), ("smt", 1, 1)]), ("all", [("nmt", 0, 1), ("smt", 3, 2)])):
        result_rows = get_cli_rows(rating_workspace, "report", "t", "errors", "--on", basis)
        assert [(row["system"], row["per_segment"], row["n"]) for row in result_rows] == expected


def test_error_classes_come_as_columns_or_as_rows(rating_workspace):
    wide = "segment,system,Omitted,Morphological errors,Word order\n1,smt,1,2,\n2,smt,0,0,0\n3,smt,,,\n"
    long = "segment,system,error type,count\n1,smt,omitted,1\n1,smt,Morphological,2\n2,smt,,0\n"
    for text in (wide, long):
        judgments = parse_score_text(rating_workspace, text, rater="Ana")
        assert get_scores_by_key(judgments) == {("errors", "smt", 1, "Ana"): 3, ("errors", "smt", 2, "Ana"): 0}
        annotations = [
            (annotation.segment, annotation.category, annotation.error_count)
            for annotation in judgments.annotation_sets[0].annotations
        ]
        assert annotations == [(1, "omitted", 1), (1, "morphological", 2), (2, None, 0)]


def test_a_list_of_errors_alone_must_say_what_the_other_segments_are(rating_workspace):
    text = "segment,system,category,severity,words\n1,smt,Grammar,Major,schlafen\n"
    with pytest.raises(InputError, match="--unlisted"):
        parse_score_text(rating_workspace, text)
    assert sorted(get_scores_by_key(parse_score_text(rating_workspace, text, unlisted="clean")).values()) == [
        0,
        0,
        0,
        5,
    ]
    (annotation,) = parse_score_text(rating_workspace, text, unlisted="unrated").annotation_sets[0].annotations
    assert SYSTEMS["smt"][0][annotation.start : annotation.end] == "schlafen"
    with pytest.raises(InputError, match="line 2: the severity 'Awful'"):
        parse_score_text(rating_workspace, text.replace("Major", "Awful"))


def test_the_spans_of_an_mt_metrics_eval_directory(workspace, tmp_path):
    error = {"start": 10, "end": 18, "category": "fluency/grammar", "severity": "major"}
    files = {
        "sources/en-de.txt": SOURCES[:2],
        "system-outputs/en-de/smt.txt": ["\ufeffDer Hund schlafen.", "Es ist regnen."],
        "human-scores/en-de.mqm.merged.seg.rating": [
            f"smt\t{json.dumps({'errors': [error]})}\tr7",
            "smt\tNone",
        ],
    }
    for name, lines in files.items():
        write_text_file(tmp_path / "set" / name, "\n".join(lines))
    run_cli(workspace, "import", "t", tmp_path / "set")
    assert workspace.open_snapshot().fetch_rows("SELECT rater, words FROM error_marks") == [("r7", "schlafen")]
    assert workspace.open_snapshot().fetch_rows("SELECT criterion, segment, score FROM ratings") == [("mqm", 1, 5)]


def test_a_system_score_that_differs_from_the_segment_mean_is_reported(workspace, tmp_path):
    files = {
        "sources/en-de.txt": "\n".join(SOURCES[:2]),
        "system-outputs/en-de/smt.txt": "Der Hund schlafen.\nEs ist regnen.",
        "metric-scores/en-de/pooled.seg.score": "smt\t10\nsmt\t30",
        "metric-scores/en-de/pooled.sys.score": "smt\t14",
        "metric-scores/en-de/averaged.seg.score": "smt\t10\nsmt\t30",
        "metric-scores/en-de/averaged.sys.score": "smt\t20",
    }
    for name, text in files.items():
        write_text_file(tmp_path / "set" / name, text)
    notes = run_cli(workspace, "import", "t", tmp_path / "set").err
    assert "pooled.sys.score" in notes and "averaged" not in notes


def build_appraise_csv(*lines):
    csv.writer(text := io.StringIO()).writerows(lines)
    return text.getvalue()


def test_an_esa_export_finds_its_segments_in_the_batch_file(rating_workspace):
    spans = json.dumps([{"start_i": 0, "end_i": 2, "severity": "minor"}, {"start_i": "missing", "severity": "major"}])
    export = write_score_file(
        rating_workspace,
        build_appraise_csv(
            ["u1", "tutorial1", 1, "TGT", "eng", "deu", 100, "ende-tutorial1", False, "[]", 1, 2],
            ["u1", "wmt.smt", 7, "TGT", "eng", "deu", 60, "b#smt", False, spans, 8, 9],
            ["u1", "wmt.smt", 7, "TGT", "eng", "deu", 10, "b#smt", False, "[]", 3, 4],
            ["u1", "wmt.smt", 8, "BAD", "eng", "deu", 5, "b#smt#bad1", False, "[]", 5, 6],
            ["u2", "wmt.smt", 7, "TGT", "eng", "ces", 5, "b#smt", False, "[]", 5, 6],
        ),
    )
    with pytest.raises(InputError, match="batch file"):
        import_scores(rating_workspace, "t", [export])
    item = {
        "documentID": "b#smt",
        "itemID": 7,
        "targetID": "wmt.smt",
        "sourceText": SOURCES[3],
        "targetText": "Gut Nacht.",
    }
    import_scores(
        rating_workspace,
        "t",
        [write_score_file(rating_workspace, json.dumps([{"items": [item]}]), "batches.json"), export],
    )
    assert rating_workspace.open_snapshot().fetch_rows("SELECT criterion, segment, rater, score FROM ratings") == [
        ("esa", 4, "u1", 60)
    ]
    assert rating_workspace.open_snapshot().fetch_rows("SELECT severity, words FROM error_marks ORDER BY 1") == [
        ("major", None),
        ("minor", "Gut"),
    ]


def test_da_exports_need_no_batch_file_where_their_numbers_are_clear(rating_workspace):
    segment_export = build_appraise_csv(
        ["u", "smt+nmt", 3, "TGT", "eng", "deu", 70, 1, 2], ["u", "ref", 3, "REF", "eng", "deu", 99, 1, 2]
    )
    assert get_scores_by_key(parse_score_text(rating_workspace, segment_export)) == {
        ("da", "smt", 3, "u"): 70,
        ("da", "nmt", 3, "u"): 70,
    }
    by_document = build_appraise_csv(
        ["u", "smt", 0, "TGT", "eng", "deu", 70, "b", False, 1, 2],
        ["u", "smt", 2, "TGT", "eng", "deu", 50, "b", True, 1, 2],
    )
    assert get_scores_by_key(parse_score_text(rating_workspace, by_document)) == {
        ("da", "smt", 3, "u"): 70,
        ("da", "smt", "b", "u"): 50,
    }


def test_a_wmt_ranking_gives_a_preference_for_each_pair(rating_workspace):
    header = "srclang,trglang,srcIndex,judgeId,system1Id,system2Id,system3Id,system1rank,system2rank,system3rank\n"
    lines = "eng,deu,1,j,test.smt.1.en-de,nmt,ref,3,1,1\n"
    lines += "eng,deu,2,j,smt,nmt,ref,-1,-1,-1\nfra,eng,1,j,x,y,z,1,2,3\n"
    import_score_text(rating_workspace, header + lines)
    result_rows = rating_workspace.open_snapshot().fetch_rows(
        "SELECT system_a, system_b, better FROM preferences ORDER BY ALL"
    )
    assert result_rows == [("nmt", "ref", None), ("nmt", "smt", "nmt"), ("ref", "smt", "ref")]


def test_preferences_count_each_segment_once_and_identical_texts_separately(rating_workspace):
    answers = [
        "1,smt,nmt,x,B",
        "1,nmt,smt,y,nmt",
        "1,smt,nmt,z,A",
        "2,smt,nmt,x,tie",
        "3,smt,nmt,x,A",
        "4,smt,nmt,x,",
    ]
    text = "\n".join(["segment,system_a,system_b,rater,better", *answers])
    import_score_text(rating_workspace, text)
    assert import_score_text(rating_workspace, text).unchanged == ["preferences"]
    names = ("system_a", "identical", "equal", "a_better", "b_better", "judgments")
    for count, expected in (("segments", ["nmt", 1, 1, 1, 0, 5]), ("judgments", ["nmt", 1, 1, 2, 1, 5])):
        (row,) = get_cli_rows(rating_workspace, "report", "t", "preferences", "--count", count)
        assert [row[name] for name in names] == expected
    with pytest.raises(InputError, match="line 2: expected smt, nmt, A, B or equal"):
        parse_score_text(rating_workspace, text.replace("x,B", "x,2"))


def test_an_edit_verdict_is_the_majority_vote(rating_workspace):
    votes = {
        "1,substitution,schlafen": "yes yes no",
        "2,Insertion,ist": "yes no",
        "4,substitution,Gut": "no no yes",
    }
    lines = [
        f"smt,{edit},r{n},{vote}" for edit, edit_votes in votes.items() for n, vote in enumerate(edit_votes.split())
    ]
    import_score_text(rating_workspace, "\n".join(["system,segment,edit,words,rater,would fix", *lines]), by_model=True)
    row_by_kind = {row["kind"]: row for row in get_cli_rows(rating_workspace, "report", "t", "verdicts")}
    assert [row_by_kind["all"][name] for name in ("edits", "fixed", "split")] == [3, 1, 1]
    assert (row_by_kind["substitution"]["share_fixed"], row_by_kind["substitution"]["share_of_sample"]) == (0.5, 2 / 3)
    assert row_by_kind["shift"]["share_fixed"] is None
    assert "Model-labelled" in run_cli(rating_workspace, "report", "t", "verdicts").err


@pytest.mark.parametrize("number", ["1,000", "1.000", "1 000"])
def test_an_error_count_or_offset_with_a_thousands_separator_is_not_a_decimal(rating_workspace, number):
    header = "segment;system;category;count;start;end\n"
    judgments = parse_score_text(rating_workspace, f"{header}1;smt;lexical;{number};;", unlisted="unrated")
    assert [annotation.error_count for annotation in judgments.annotation_sets[0].annotations] == [1000]
    with pytest.raises(InputError, match=f"line 2: the span 0-{number} does not lie in the text"):
        parse_score_text(rating_workspace, f"{header}1;smt;lexical;1;0;{number}", unlisted="unrated")
