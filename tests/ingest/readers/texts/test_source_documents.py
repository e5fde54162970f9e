import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from mtassay.core.errors import InputError
from mtassay.ingest.readers.texts.source_documents import MAX_DOCX_XML_BYTES, read_document_lines

TEXT_BOX = "<w:txbxContent><w:p><w:r><w:t>In a box.</w:t></w:r></w:p></w:txbxContent>"
REVISED_PARAGRAPH = f"""<w:p {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
    <w:r><w:t xml:space="preserve">Press </w:t></w:r>
    <w:del><w:r><w:delText>Stop</w:delText></w:r></w:del><w:ins><w:r><w:t>Start.</w:t></w:r></w:ins>
    <w:r><mc:AlternateContent>
        <mc:Choice>{TEXT_BOX}</mc:Choice><mc:Fallback>{TEXT_BOX}</mc:Fallback>
    </mc:AlternateContent></w:r></w:p>"""


def test_a_docx_gives_tables_text_boxes_and_insertions_once_each(tmp_path):
    document = docx.Document()
    document.add_paragraph("Open\tthe\ndoor.")
    document.add_table(1, 1).cell(0, 0).text = "In a cell."
    document.element.body.append(parse_xml(REVISED_PARAGRAPH))
    document.save(tmp_path / "a.docx")
    assert read_document_lines(tmp_path / "a.docx") == ["Open the door.", "In a cell.", "Press Start.", "In a box."]


@pytest.mark.parametrize(
    ("byte_count", "expected_message"), [(1, "does not open as a Word"), (MAX_DOCX_XML_BYTES + 1, "limit of 50 MB")]
)
def test_an_invalid_or_oversized_docx_is_refused(tmp_path, byte_count, expected_message):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * byte_count)
    with pytest.raises(InputError, match=expected_message):
        read_document_lines(tmp_path / "a.docx")
