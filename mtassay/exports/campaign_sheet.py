"""Write a rater's campaign sheet as an Excel workbook."""

import io
from typing import Any

from mtassay.annotation.controls import AnswerColumn
from mtassay.annotation.questions import Passage
from mtassay.annotation.sheets import RATER_COLUMN, CampaignSheet, SheetRow, build_campaign_sheet
from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import Campaign
from mtassay.exports.xlsx import MAX_EXCEL_CELL_LENGTH, write_text
from mtassay.ingest.readers.judgments.campaign_sheet import CODE_COLUMN
from mtassay.queries.core.context import QueryContext

_GAP_PLACEHOLDER = "[…]"
_MAX_TEXT_LENGTH = MAX_EXCEL_CELL_LENGTH - len(f" {_GAP_PLACEHOLDER} ")
_TEXT_STYLE = {"text_wrap": True, "valign": "top"}
_RED_STYLE = {"font_color": "#C00000", "bold": True}
_STYLES = {
    "header": {"bold": True},
    "text": _TEXT_STYLE,
    "highlight": _RED_STYLE | {"underline": 1},
    "highlighted_cell": _RED_STYLE | _TEXT_STYLE,
    "answer": {"bg_color": "#FFF8DC", "border": 1, "border_color": "#CCCCCC", "valign": "top"},
}


def export_campaign_sheet(unfiltered_context: QueryContext, campaign: Campaign, rater: str) -> bytes:
    """Return the XLSX workbook of `rater`, with that rater's existing answers filled in."""
    import xlsxwriter

    sheet, buffer = build_campaign_sheet(unfiltered_context, campaign, rater), io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        formats = {name: workbook.add_format(style) for name, style in _STYLES.items()}
        worksheet = workbook.add_worksheet("Items")
        _write_header(worksheet, sheet, formats["header"])
        for row_index, row in enumerate(sheet.rows, 1):
            _write_row(worksheet, row_index, row, sheet.rater, formats)
        guide_worksheet = workbook.add_worksheet("Guide")
        guide_worksheet.set_column(0, 0, 110, formats["text"])
        for row_index, line in enumerate(sheet.guide_lines):
            write_text(guide_worksheet, row_index, 0, line)
    return buffer.getvalue()


def _write_header(worksheet: Any, sheet: CampaignSheet, header_format: Any) -> None:
    question = sheet.rows[0].question
    widths = {"Source": 55} | {passage.label: 55 for passage in question.translations} | {"Question": 32}
    widths |= {column.header: 16 for column in question.control.columns}
    widths |= {RATER_COLUMN.capitalize(): 16, CODE_COLUMN.capitalize(): 16}
    for column_index, (header, width) in enumerate(widths.items()):
        worksheet.set_column(column_index, column_index, width)
        worksheet.write_string(0, column_index, header, header_format)
    worksheet.freeze_panes(1, 0)
    worksheet.autofilter(0, 0, len(sheet.rows), len(widths) - 1)  # so that sorting moves whole rows


def _write_row(worksheet: Any, row_index: int, row: SheetRow, rater: str, formats: dict[str, Any]) -> None:
    question = row.question
    passages = [Passage("Source", question.source), *question.translations, Passage("Question", question.prompt)]
    for column_index, passage in enumerate(passages):
        if len(passage.text) > _MAX_TEXT_LENGTH:
            raise InputError(f"Segment {row.assignment.item.segment} is longer than a cell of Excel can be.")
        _write_passage(worksheet, (row_index, column_index), passage, formats)
    answer_cells = zip(question.control.columns, row.answer_cells, strict=True)
    for column_index, (column, value) in enumerate(answer_cells, len(passages)):
        if isinstance(value, str):  # `write` would turn text into a formula or a link
            write_text(worksheet, row_index, column_index, value, formats["answer"])
        else:
            worksheet.write(row_index, column_index, value, formats["answer"])
        worksheet.data_validation(row_index, column_index, row_index, column_index, _build_validation_rule(column))
    for column_index, text in enumerate((rater, row.assignment.code), len(passages) + len(row.answer_cells)):
        write_text(worksheet, row_index, column_index, text, formats["text"])


def _write_passage(worksheet: Any, cell: tuple[int, int], passage: Passage, formats: dict[str, Any]) -> None:
    if not passage.highlight:
        write_text(worksheet, *cell, passage.text, formats["text"])
        return
    start, end = passage.highlight
    prefix, highlighted_text, suffix = passage.text[:start], passage.text[start:end], passage.text[end:]
    if not highlighted_text:
        left_padding = " " if prefix[-1:].strip() else ""
        right_padding = " " if suffix[:1].strip() else ""
        highlighted_text = left_padding + _GAP_PLACEHOLDER + right_padding
    if prefix or suffix:
        fragments = filter(None, (prefix, formats["highlight"], highlighted_text, suffix))
        worksheet.write_rich_string(*cell, *fragments, formats["text"])
    else:
        write_text(worksheet, *cell, highlighted_text, formats["highlighted_cell"])


def _build_validation_rule(column: AnswerColumn) -> dict[str, Any]:
    if column.choices:
        return {"validate": "list", "source": list(column.choices)}
    if not column.bounds:
        return {"validate": "any"}
    low, high = column.bounds
    number_type = "integer" if column.is_integer else "decimal"
    return {"validate": number_type, "criteria": "between", "minimum": low, "maximum": high}
