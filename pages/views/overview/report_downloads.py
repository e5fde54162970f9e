"""Download buttons for the brief, the HTML report and the Excel workbook of the current selection."""

import streamlit as st

from mtassay.exports.cells import to_file_stem
from mtassay.exports.html_recommendation import export_brief
from mtassay.pages.components.deferred_context import open_context
from mtassay.queries.core.context import QueryContext
from mtassay.queries.scores.ranking import SignificanceOptions


def render_buttons(context: QueryContext, metric: str | None, significance_options: SignificanceOptions) -> None:
    """Render the download buttons. `metric` and `significance_options` are the page's settings."""
    selection = context.selection

    def build_brief() -> bytes:
        return export_brief(open_context(selection), significance_options)

    def build_html_report() -> bytes:
        from mtassay.exports.html_report import HtmlReportOptions, export_html_report

        return export_html_report(open_context(selection), HtmlReportOptions(metric, significance_options))

    def build_xlsx_workbook() -> bytes:
        from mtassay.exports.xlsx_report import export_xlsx_report

        return export_xlsx_report(open_context(selection), (), metric, significance_options)

    files = (
        ("Brief", build_brief, "-brief.html", "The recommendation for management. It prints on one A4 page."),
        (
            "Report",
            build_html_report,
            ".html",
            "This selection as one file that opens offline. It quotes ten segments.",
        ),
        ("Workbook", build_xlsx_workbook, ".xlsx", "This selection's tables and all its texts, for Excel."),
    )
    with st.container(horizontal=True, width="content"):
        for label, build_file, suffix, help_text in files:
            file_name = to_file_stem(context.testset.name) + suffix
            st.download_button(
                label, build_file, file_name, help=help_text, on_click="ignore", icon=":material/download:"
            )
