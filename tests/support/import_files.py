"""Builders of small files in each import format, and accessors for the resulting batch."""

import csv
from xml.sax.saxutils import escape, quoteattr

from mtassay.core.languages import LanguagePair
from mtassay.ingest.request import ImportRequest, parse_file_arguments, read_request
from tests.support.files import write_text_file

SOURCES = ["The dog barks at the postman.", "The cat sleeps on the roof.", "We are going home now."]
REFERENCE = [
    "Der Hund bellt den Briefträger an.",
    "Die Katze schläft auf dem Dach.",
    "Wir gehen jetzt nach Hause.",
]
OUTPUT_A = ["Der Hund bellt den Postboten an.", "Die Katze schläft auf dem Dach.", "Wir gehen nun nach Hause."]
OUTPUT_B = ["Ein Hund bellt.", "Katze schläft über Dach.", "Wir fahren heim."]


def write_lines(path, texts):
    return write_text_file(path, "\n".join(texts) + "\n")


def write_csv(path, header, *columns, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *zip(*columns, strict=True)])
    return path


def build_tmx(body, source="en"):
    return f'<tmx version="1.4"><header srclang="{source}"/><body>\n{body}</body></tmx>'


def build_tmx_unit(key=None, **variants):
    """Build a `<tu>` element. The keyword `en_US` gives the variant en-US. Values in `variants` are raw XML."""
    variant_xml = "".join(
        f'<tuv xml:lang="{tag.replace("_", "-")}"><seg>{text}</seg></tuv>' for tag, text in variants.items()
    )
    return f"<tu{'' if key is None else ' tuid=' + quoteattr(str(key))}>{variant_xml}</tu>\n"


def write_tmx(path, sources, targets, keys=None):
    rows = zip(keys or [None] * len(sources), sources, targets, strict=True)
    return write_text_file(
        path,
        build_tmx("".join(build_tmx_unit(key, en=escape(source), de=escape(target)) for key, source, target in rows)),
    )


def write_xliff(path, body, target="de"):
    return write_text_file(
        path,
        f"""<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:mq="MQXliff"
        xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0">
        <file original="a.docx" source-language="en" target-language="{target}">
        <body>{body}</body></file></xliff>""",
    )


def write_bilingual_xliff(path, sources, targets):
    pairs = enumerate(zip(sources, targets, strict=True))
    units = (f'<trans-unit id="{n}"><source>{s}</source><target>{t}</target></trans-unit>' for n, (s, t) in pairs)
    return write_xliff(path, "".join(units))


def read_import_batch(*paths, pair=None, references=(), systems=(), **options):
    file_groups = (parse_file_arguments(list(map(str, files))) for files in (references, systems))
    return read_request(
        ImportRequest(
            paths, pair and LanguagePair.parse(pair), references=next(file_groups), systems=next(file_groups), **options
        )
    )


def get_system_texts(batch):
    return {record.name: list(record.lines) for record in batch.systems}


def get_system_roles(batch):
    return {record.name: record.role for record in batch.systems}
