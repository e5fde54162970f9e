"""Each reader's throughput on the same 30,000 segments, compared with its underlying parser.

With --large, a 200 MB TMX file is also imported, to measure peak memory.
"""

import csv
import gzip
import json
import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter
from lxml import etree
from python_calamine import CalamineWorkbook

from bench.timing import measure_cpu_seconds, read_lines
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.pipeline import import_request
from mtassay.ingest.request import ImportRequest, NamedFile, read_request
from mtassay.ingest.sample import __file__ as sample_file
from mtassay.jobs.runner import run_jobs

SAMPLE_TEXTS_DIRECTORY = Path(sample_file).with_name("texts")
HEADER = ("source", "reference")
SEGMENT_COUNT = 30_000


def generate_rows(row_count):
    """Yield `row_count` unique rows. Each cell concatenates two sample segments and the row index."""
    columns = [read_lines(SAMPLE_TEXTS_DIRECTORY / name) for name in ("source.en.txt", "reference.de.txt")]
    for n in range(row_count):
        yield [f"{lines[n % len(lines)]} {lines[n // len(lines) % len(lines)]} ({n})" for lines in columns]


def make_markup_writer(header, row_template, footer):
    def write_markup(path, row_count):
        with path.open("w", encoding="utf-8") as file:
            file.write(header)
            file.writelines(
                row_template.format(n, *map(escape, row)) + "\n" for n, row in enumerate(generate_rows(row_count))
            )
            file.write(footer)

    return write_markup


def write_text(path, row_count):
    with (gzip.open if path.suffix == ".gz" else open)(path, "wt", encoding="utf-8") as file:
        file.writelines(f"{target}\n" for _, target in generate_rows(row_count))


def write_csv(path, row_count):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(
            [HEADER, *generate_rows(row_count)]
        )


def write_json(path, row_count):
    path.write_text("".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in generate_rows(row_count)))


def write_workbook(path, row_count):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *generate_rows(row_count)]):
            sheet.write_row(number, 0, row)


def write_parquet(path, row_count):
    pq.write_table(pa.table(dict(zip(HEADER, zip(*generate_rows(row_count), strict=True), strict=True))), path)


write_tmx = make_markup_writer(
    '<tmx version="1.4"><header srclang="en"/><body>',
    '<tu tuid="{}"><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>',
    "</body></tmx>",
)
write_xliff = make_markup_writer(
    '<xliff version="1.2"><file source-language="en" target-language="de"><body>',
    '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>',
    "</body></file></xliff>",
)
write_wmt = make_markup_writer(
    "<dataset>",
    '<doc id="{}"><src lang="en"><seg id="1">{}</seg></src><ref lang="de"><seg id="1">{}</seg></ref></doc>',
    "</dataset>",
)
write_sgml = make_markup_writer('<refset><doc docid="d">', '<seg id="{0}">{2}</seg>', "</doc></refset>")

# Maps a file name to its writer function and its underlying parser.
FORMATS = {
    "t.txt": (write_text, read_lines),
    "t.txt.gz": (write_text, lambda path: gzip.decompress(path.read_bytes()).decode().split("\n")),
    "t.csv": (write_csv, lambda path: list(csv.reader(read_lines(path)))),
    "t.tsv": (write_csv, lambda path: list(csv.reader(read_lines(path), delimiter="\t"))),
    "t.jsonl": (write_json, lambda path: list(map(json.loads, read_lines(path)))),
    "t.xlsx": (
        write_workbook,
        lambda path: CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python(),
    ),
    "t.parquet": (write_parquet, lambda path: pq.read_table(path).to_pydict()),
    "t.tmx": (write_tmx, etree.parse),
    "t.xlf": (write_xliff, etree.parse),
    "t.xml": (write_wmt, etree.parse),
    "t.sgm": (write_sgml, etree.parse),
}


def benchmark_large_import(directory):
    write_tmx(path := directory / "large.tmx", 480_000)
    for step, run_step in {
        "read": partial(read_request, ImportRequest([path])),
        "read and store": partial(import_request, Workspace(directory), "t", ImportRequest([path])),
        "term work": partial(run_jobs, Workspace(directory)),
    }.items():
        start = time.process_time()
        run_step()
        peak_megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        seconds = time.process_time() - start
        print(f"{path.stat().st_size / 1e6:.0f} MB of TMX, {step}: {seconds:.0f} s, peak {peak_megabytes:.0f} MB")


def main():
    with TemporaryDirectory() as directory:
        for name, (write_file, parse_file) in FORMATS.items():
            write_file(path := Path(directory) / name, SEGMENT_COUNT)
            request = ImportRequest(references=[NamedFile("reference", path)])
            assert read_request(request).size == SEGMENT_COUNT
            reader_seconds, parser_seconds = (
                measure_cpu_seconds(partial(read_request, request), 2),
                measure_cpu_seconds(partial(parse_file, path), 2),
            )
            throughput_text = f"{SEGMENT_COUNT / reader_seconds:10,.0f} segments/s"
            print(
                f"{name:<10} {reader_seconds * 1000:7.0f} ms {throughput_text} "
                f"{reader_seconds / parser_seconds:6.1f} times the bare parser",
                flush=True,
            )
        if "--large" in sys.argv:
            benchmark_large_import(Path(directory))


if __name__ == "__main__":
    main()
