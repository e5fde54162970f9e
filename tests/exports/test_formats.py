"""Each export format is verified with a standard parser or compiler for that format."""

import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import altair
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from mtassay.charts.dot_plot import build_dot_chart
from mtassay.charts.heatmap import build_heatmap_chart
from mtassay.charts.query_result_plot import build_query_result_chart
from mtassay.charts.theme import to_vega_lite_spec
from mtassay.core.errors import InputError
from mtassay.exports.formats import export_table
from mtassay.exports.images import render_png, render_svg
from mtassay.queries.core.table import Column, Table
from tests.support.special_characters import MARKUP_TEXT, SPECIAL_CHARACTER_NAME
from tests.support.workspaces import run_cli

SCORE = Column("score", "Score", "Made up.", 1, 1)
FORMULAS = ["=1+1", "+49 30", "-2 Grad", "@alle", "{=1+1}", "\t=1"]
needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="pdflatex or pdftotext is absent"
)


def build_table(names):
    return Table.from_columns("Trial", {Column("system", "System"): names, SCORE: [-1.25] * len(names)})


def parse_csv_rows(raw):
    return list(csv.reader(io.StringIO(raw.decode(), newline="")))


def render_worksheet(table):
    return openpyxl.load_workbook(io.BytesIO(export_table(table, "xlsx"))).worksheets[0]


def compile_latex(source, directory, packages):
    preamble = rf"\documentclass{{article}}\usepackage{{{packages}}}"
    (directory / "paper.tex").write_text(f"{preamble}\n\\begin{{document}}\n{source}\\end{{document}}\n", "utf-8")
    process = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=directory, capture_output=True, input=b"")
    log = process.stdout.decode(errors="replace")
    assert process.returncode == 0 and "Float too large" not in log, log
    return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=directory, text=True), log


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    rows = parse_csv_rows(export_table(build_table(FORMULAS), "csv"))[1:]
    assert [name for name, _ in rows] == ["'=1+1", "'+49 30", "'-2 Grad", "'@alle", "{=1+1}", "'\t=1"]
    assert {score for _, score in rows} == {"-1.25"}


@settings(max_examples=50)
@given(st.lists(st.text().map(lambda text: "x" + text), min_size=1, max_size=4))
def test_any_text_round_trips_through_csv_and_json(names):
    assert [row[0] for row in parse_csv_rows(export_table(build_table(names), "csv"))[1:]] == names
    assert [row["system"] for row in json.loads(export_table(build_table(names), "json"))] == names


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    names = [
        *FORMULAS,
        MARKUP_TEXT,
        SPECIAL_CHARACTER_NAME,
        "007",
        "<r>x & y</r>",
        "<r></r>",
        "mailto:x",
        "سلام",
        "你好",
    ]
    rows = list(render_worksheet(build_table(names)).iter_rows(min_row=2))
    assert [(name.value, name.data_type, name.hyperlink) for name, _ in rows] == [(n, "s", None) for n in names]
    assert {(score.value, score.data_type, score.number_format) for _, score in rows} == {(-1.25, "n", "0.0")}


def test_excel_explains_its_headings_and_leaves_the_undefined_empty():
    sheet = render_worksheet(Table.from_columns("a/b: [c]?", {SCORE: [None, 2.0]}))
    assert [cell.value for cell in sheet["A"]] == ["score", None, 2]
    assert sheet["A1"].comment.text == "Score ↑\nMade up."


def test_excel_rejects_a_cell_that_it_would_truncate():
    with pytest.raises(InputError, match=r"Row 1 .* 32,767 characters"):
        export_table(build_table(["x" * 32_768]), "xlsx")


@pytest.mark.parametrize("text", [MARKUP_TEXT, SPECIAL_CHARACTER_NAME, "a | b \\| c", "`x` ~~y~~ &amp; [a](b) _c_ <b>"])
def test_markdown_shows_text_verbatim(text):
    source = export_table(replace(build_table([text]), notes=(text,)), "markdown").decode()
    page = html.fromstring(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    assert [(len(cell), cell.text) for cell in page.xpath("//td | //li")] == [
        (0, text),
        (0, "-1.2"),
        (0, text),
    ]


def test_special_characters_are_escaped_in_csv_and_latex(special_character_workspace):
    def run_report(table, output_format):
        return run_cli(special_character_workspace, "report", "t", table, "--format", output_format)

    assert SPECIAL_CHARACTER_NAME in [row[0] for row in parse_csv_rows(run_report("scores", "csv").stdout_bytes)]
    latex = run_report("scores", "latex").out
    row = next(line for line in latex.splitlines() if line.startswith(r"a\_b \& c, 50\% & "))
    assert r"\textsuperscript{\dag{}}" in row
    assert all(part in latex for part in (r"\toprule", r"\midrule", r"\bottomrule", "tok:13a", "Holm"))


@needs_latex
def test_latex_typesets_text_verbatim(tmp_path):
    names = ["50% & #1", "[a]", "*b", "c--d", r"\input{e}", "$f$", "κ ≥ 0.6", MARKUP_TEXT, "Čaj für"]
    table = replace(build_table(names), notes=("one\n\ntwo",))
    text, _ = compile_latex(export_table(table, "latex").decode(), tmp_path, "booktabs")
    assert all(name in text for name in [*names[:6], "<script>alert(1)</script> **bold** $x$", "−1.2"])


@needs_latex
def test_wide_and_long_latex_tables_stay_on_their_pages(special_character_workspace, tmp_path):
    wide = run_cli(special_character_workspace, "report", "t", "leaderboard", "--format", "latex").out
    long = export_table(build_table([f"row{n}x" for n in range(1000)]), "latex").decode()
    text, log = compile_latex(wide + long, tmp_path, "booktabs,graphicx")
    assert "Overfull" not in log
    assert all(f"row{n}x" in text for n in range(1000))


@pytest.mark.parametrize(
    "build_chart",
    [
        lambda table: build_dot_chart(table, SCORE),
        lambda table: build_heatmap_chart(table, "system", "system", SCORE),
        lambda table: build_query_result_chart(table, "system", "score", "system"),
    ],
)
def test_a_chart_is_an_svg_and_a_png_with_names_verbatim(build_chart):
    names = [SPECIAL_CHARACTER_NAME, "<script>a.b[0]</script>"]
    chart = build_chart(build_table(names))
    chart.to_dict(validate=True)
    spec = to_vega_lite_spec(chart)
    assert altair.utils.schemapi.DEBUG_MODE
    svg = ElementTree.fromstring(render_svg(spec))
    assert set(names) <= set(svg.itertext())
    assert not [node for node in svg.iter() if node.tag.endswith("script")]
    png = render_png(spec)
    assert png.startswith(b"\x89PNG")
    assert int.from_bytes(png[16:20]) == pytest.approx(2 * float(svg.get("width")), abs=2)
