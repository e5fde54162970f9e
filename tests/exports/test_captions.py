"""Exported files describe their values and the selection that produced them."""

import csv
import io

import pytest
import sacrebleu

from tests.support.files import SAMPLE_TEXTS, read_text_lines
from tests.support.workspaces import get_cli_rows, run_cli


def export_latex(sample, *arguments):
    return run_cli(sample, "report", "sample", *arguments, "--format", "latex").out


def test_latex_describes_the_selection_and_the_omitted_columns(sample):
    domain = get_cli_rows(sample, "sql", "SELECT min(domain) AS name FROM segments")[0]["name"]
    assert f"domain: {domain}" in export_latex(sample, "scores", "--domain", domain)
    flags = ("--criterion", "fluency", "--level", "system", "--statistic", "kendall")
    text = export_latex(sample, "correlation", *flags, "--columns", "metric,value,low,high")
    assert r"\caption{Correlation with Fluency (model-labelled), by system}\label{tab:" in text
    assert r"Metric & Kendall $\tau$" in text and r"95\% confidence interval" in text


def test_a_narrow_table_takes_one_column_of_the_page(sample):
    assert r"\begin{table}" in export_latex(sample, "scores", "--columns", "system,bleu")
    assert r"\begin{table*}" in export_latex(sample, "scores")


def test_a_heat_map_is_exported_as_a_matrix_and_as_a_titled_image(sample_server, create_session):
    session = create_session(sample_server).open(testset="sample", tab="domains", metric="chrf")
    svg = session.download("SVG").decode()
    assert "chrF by domain" in svg and "Blue is better" in svg and "sample · en-de" in svg
    row_by_system = {
        row["system"]: row for row in csv.DictReader(io.StringIO(session.download("CSV").decode("utf-8-sig")))
    }
    domains = [line.partition("\t")[0] for line in read_text_lines(SAMPLE_TEXTS / "documents.tsv")]
    output, reference = (
        [
            line
            for line, domain in zip(read_text_lines(SAMPLE_TEXTS / name), domains, strict=True)
            if domain == domains[0]
        ]
        for name in ("systems/t5-small.txt", "reference.de.txt")
    )
    assert len(row_by_system) == 4
    expected = sacrebleu.corpus_chrf(output, [reference]).score
    assert float(row_by_system["t5-small"][f"domain {domains[0]}"]) == pytest.approx(expected)


def test_system_means_match_the_per_term_values(sample):
    terms = get_cli_rows(sample, "report", "sample", "terms")
    for row in get_cli_rows(sample, "report", "sample", "terms", "--per", "system"):
        consistencies = [term["consistency"] for term in terms if term["system"] == row["system"]]
        assert (row["terms"], row["consistency"]) == (
            len(consistencies),
            pytest.approx(sum(consistencies) / len(consistencies)),
        )
    spread = get_cli_rows(sample, "report", "sample", "terms", "--per", "spread")[0]
    counts = [term["equivalents"] for term in terms if term["term"] == spread["term"]]
    assert (spread["fewest"], spread["most"]) == (min(counts), max(counts))
