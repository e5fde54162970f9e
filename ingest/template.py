"""A spreadsheet template in the layout that the table reader expects."""

import io

_COLUMN_COMMENTS = {
    "Document": "Optional. Segments with the same name here are one document.",
    "Domain": "Optional. Scores can be shown for each domain.",
    "Source": "A segment in each row.",
    "Reference": "A human translation. For several, add Reference 2 and so on.",
    "System A": "Put the system's name in this cell, and its output below.",
    "System B": "Add a column for each further system.",
}
_EXAMPLE_ROWS = (
    (
        "manual",
        "technical",
        "Switch the printer off.",
        "Schalten Sie den Drucker aus.",
        "Schalten Sie den Drucker aus.",
        "Drucker ausschalten.",
    ),
    (
        "manual",
        "technical",
        "Open the front cover.",
        "Öffnen Sie die vordere Abdeckung.",
        "Öffnen Sie die Frontabdeckung.",
        "Öffnen Sie die Titelseite.",
    ),
)


def build_template_workbook() -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet("Translations")
        # Use the text format, or Excel would convert a segment such as 1/2 to a date.
        text_format = workbook.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
        sheet.set_column(0, 1, 14, text_format)
        sheet.set_column(2, 30, 45, text_format)
        sheet.write_row(0, 0, list(_COLUMN_COMMENTS), workbook.add_format({"bold": True, "bottom": 1}))
        for column, comment in enumerate(_COLUMN_COMMENTS.values()):
            sheet.write_comment(0, column, comment)
        for row, cells in enumerate(_EXAMPLE_ROWS, 1):
            sheet.write_row(row, 0, cells)
        sheet.freeze_panes(1, 0)
    return buffer.getvalue()
