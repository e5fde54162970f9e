"""Builders of small files that expand to very large tables."""

import gzip
import zipfile

from tests.support.files import write_workbook

_ODS_NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)
_XLSX_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def write_repeated_gzip(path, prefix, block, block_count):
    path.write_bytes(gzip.compress(prefix) + gzip.compress(block, 1) * block_count)
    return path


def build_ods_cell(text=None, repeat=1):
    content = "/>" if text is None else f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    return f'<table:table-cell table:number-columns-repeated="{repeat}"{content}'


def build_ods_row(*cells, repeat=1):
    return f'<table:table-row table:number-rows-repeated="{repeat}">{"".join(cells)}</table:table-row>'


def write_ods(path, *sheets):
    tables = "".join(f'<table:table table:name="S{n}">{rows}</table:table>' for n, rows in enumerate(sheets))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    members = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {_ODS_NAMESPACES}>{body}</office:document-content>",
    }
    return write_zip(path, members)


def write_xlsx(path, rows_xml, shared_strings=(), trailing_xml=""):
    with zipfile.ZipFile(write_workbook(path, S=[["source"]])) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    items = "".join(f"<si><t>{text}</t></si>" if text else "<si/>" for text in shared_strings)
    members["xl/sharedStrings.xml"] = f"<sst {_XLSX_NAMESPACE}>{items}</sst>"
    members["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {_XLSX_NAMESPACE}><sheetData>{rows_xml}</sheetData>{trailing_xml}</worksheet>"
    )
    return write_zip(path, members)
