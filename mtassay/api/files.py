"""Score and compare files, without a workspace."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mtassay.api.arguments import PathArgument, parse_mapping, parse_pair, parse_path, parse_paths
from mtassay.api.scoring import build_scores_table, parse_metric_names

if TYPE_CHECKING:
    from mtassay.ingest.request import NamedFile
    from mtassay.queries.core.table import Table
    from mtassay.queries.translatability.text_scoring import ScoredDocuments

# Paths by system name, or paths that are named as on the command line: FILE, DIR or NAME=FILE.
type NamedPaths = Mapping[str, PathArgument] | Iterable[PathArgument] | PathArgument | None


def parse_named_paths(argument: str, value: NamedPaths) -> list[NamedFile]:
    from mtassay.ingest.request import parse_file_arguments

    if not isinstance(value, Mapping):
        return parse_file_arguments(list(map(str, parse_paths(argument, value))))
    return [
        replace(file, name=name)
        for name, path in parse_mapping(argument, value, "a dict of paths").items()
        for file in parse_file_arguments([str(parse_path(f"{argument}[{name!r}]", path))])
    ]


def score_files(
    systems: NamedPaths,
    references: NamedPaths,
    *,
    pair: str,
    metrics: Iterable[str] | None = None,
    encoding: str | None = None,
    wordnet: PathArgument | None = None,
) -> tuple[Table, list[str]]:
    """Return the `scores` table, and the warnings about the files."""
    from mtassay.db.repositories.catalog import REFERENCE
    from mtassay.ingest.request import ImportRequest, read_request

    metric_names, language_pair = parse_metric_names(metrics), parse_pair(pair)
    # Prefix the references' names, which are never displayed, so that they cannot collide with an output's name.
    reference_files = [
        replace(file, name=f"{REFERENCE}: {file.name}") for file in parse_named_paths("references", references)
    ]
    system_files = parse_named_paths("systems", systems)
    batch = read_request(
        ImportRequest(pair=language_pair, references=reference_files, systems=system_files, encoding=encoding)
    )
    reference_texts = [record.lines for record in batch.systems if record.role == REFERENCE]
    outputs = {record.name: record.lines for record in batch.systems if record.role != REFERENCE}
    return build_scores_table(outputs, reference_texts, language_pair, metric_names, wordnet), batch.warnings


def compare_files(
    systems: NamedPaths,
    references: NamedPaths,
    output: Path,
    *,
    pair: str,
    source: Path | None = None,
    documents: Path | None = None,
    title: str = "Comparison",
    metric: str | None = None,
    examples: int = 5,
    replace: bool = False,
    encoding: str | None = None,
) -> list[str]:
    """Write an HTML report to `output`, and return the warnings about the files."""
    from mtassay.measures.text.identification import preload_model

    preload_model()

    from mtassay.api.in_memory import import_in_memory
    from mtassay.core.atomic_write import write_atomically
    from mtassay.exports.html_report import HtmlReportOptions, export_html_report
    from mtassay.ingest.request import ImportRequest, read_request
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.selection import Selection
    from mtassay.queries.segments.qa_issues import get_output_warnings

    request = ImportRequest(
        pair=parse_pair(pair),
        source=source,
        documents=documents,
        references=parse_named_paths("references", references),
        systems=parse_named_paths("systems", systems),
        encoding=encoding,
    )
    options = HtmlReportOptions(
        metric, example_count=examples, tables=("edits", "diversity", "counts"), include_default_tables=False
    )
    with write_atomically(output, replace) as temporary_path:
        db, summary = import_in_memory(title, read_request(request), ("lexical_metrics", "qa"))
        context = QueryContext.from_selection(db, Selection(summary.testset))
        temporary_path.write_bytes(export_html_report(context, options))
    return summary.warnings + get_output_warnings(context)


def score_source_files(
    path: Path,
    language_code: str,
    *,
    keep_lines: bool = False,
    glossary: Path | None = None,
    known_words: frozenset[str] = frozenset(),
    encoding: str | None = None,
) -> ScoredDocuments:
    """Score the translatability of the documents at `path`. Wrapped lines are joined unless `keep_lines` is true."""
    from mtassay.core.languages import get_base_language, normalize_language_tag
    from mtassay.ingest.readers.texts.source_documents import read_document_lines, read_documents
    from mtassay.measures.text.sentences import unwrap_lines
    from mtassay.measures.translatability.vocabulary import extract_glossary_words
    from mtassay.queries.translatability.text_scoring import score_texts

    language = get_base_language(normalize_language_tag(language_code))
    if glossary:
        known_words |= extract_glossary_words(read_document_lines(glossary, encoding))
    documents = read_documents(path, encoding)
    if not keep_lines:
        documents = {name: unwrap_lines(lines) for name, lines in documents.items()}
    return score_texts(documents, language, known_words)
