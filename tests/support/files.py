"""Repository paths, and functions that read and write test files."""

from pathlib import Path

import openpyxl

ROOT = Path(__file__).parents[2]
SAMPLE_TEXTS = ROOT / "ingest" / "sample" / "texts"


def read_text_lines(path):
    return path.read_bytes().decode("utf-8").removesuffix("\n").split("\n")


def write_text_file(path, text, encoding="utf-8"):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(text.encode(encoding))
    return path


def write_workbook(path, **sheets):
    excel_workbook = openpyxl.Workbook()
    excel_workbook.remove(excel_workbook.active)
    for name, rows in sheets.items():
        sheet = excel_workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    excel_workbook.save(path)
    return path
