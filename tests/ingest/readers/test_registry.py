"""Readers from outside the tree, and reading before the write lock is taken."""

from contextlib import contextmanager

import pytest

from mtassay.core.errors import InputError, StorageError
from mtassay.core.languages import LanguagePair
from mtassay.ingest.glossary_import import import_glossary
from mtassay.ingest.judgment_records import Judgments, ScoreOptions
from mtassay.ingest.readers.glossaries import glossary_table
from mtassay.ingest.readers.judgments import score_table
from mtassay.ingest.readers.reader import FunctionReader
from mtassay.ingest.readers.registry import READERS
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch, ReaderOptions, Score, ScoreSet, SystemRecord
from mtassay.ingest.score_files import read_score_files
from tests.support.files import write_text_file
from tests.support.judgments import (
    SOURCES,
    get_scores_by_key,
    import_score_text,
    parse_score_text,
    populate_rating_workspace,
)
from tests.support.workspaces import add_texts, run_cli

SCORES = "segment,system,fluency\n1,smt,4\n"


class ArrowReader:
    """Lines such as `Hello => Hallo`."""

    suffixes = (".arrows",)

    def matches_file(self, file):
        return b" => " in file.head

    def read_file(self, file):
        sources, targets = zip(*(line.split(" => ") for line in file.text.splitlines()), strict=True)
        return ImportBatch(len(sources), sources=sources, systems=[SystemRecord("arrows", targets, file.origin)])


def read_stars(file):
    scores = [Score("smt", len(line), segment) for segment, line in enumerate(file.text.split(), 1)]
    return Judgments(file.origin, [ScoreSet("stars", True, scores, file.origin)])


@contextmanager
def register_reader(name, reader):
    READERS.register(name, reader)
    try:
        yield
    finally:
        READERS.unregister(name)


def build_interleaving_reader(reader, write):
    """Return `reader` with a call of `write` after each read. A write would wait forever under the write lock."""

    def read_then_write(file):
        records = reader.read_file(file)
        write()
        return records

    return FunctionReader((), reader.matches_file, read_then_write)


def test_external_readers_import_texts_and_scores_and_precede_the_table_readers(workspace, tmp_path):
    texts = write_text_file(tmp_path / "a.csv", "Hello => Hallo\nGood night => Gute Nacht\n")
    with register_reader("texts.arrows", ArrowReader()):
        run_cli(workspace, "import", "greetings", texts, "--pair", "en-de")
        unmatched_file = write_text_file(tmp_path / "a.arrows", "Hallo\nGute Nacht\n")
        assert "known format" in run_cli(workspace, "import", "greetings", "--system", unmatched_file, fails=True).err
    texts_query = "SELECT text FROM translation ORDER BY segment"
    assert workspace.open_snapshot().fetch_column(texts_query) == ["Hallo", "Gute Nacht"]
    populate_rating_workspace(workspace)
    with register_reader("scores.stars", FunctionReader((".stars",), lambda file: file.head[:1] == b"*", read_stars)):
        import_score_text(workspace, "***\n*\n")
    assert workspace.open_snapshot().fetch_column("SELECT score FROM ratings ORDER BY segment") == [3, 1]


def test_scores_are_read_against_plain_data(tmp_path):
    batch = ImportBatch(2, LanguagePair("en", "de"), systems=[SystemRecord("SMT", ["a", "b"], "")])
    path = write_text_file(tmp_path / "a.csv", SCORES)
    judgments = read_score_files([path], ScoreOptions(), TestSetLookup.from_batch(batch))
    assert get_scores_by_key(judgments) == {("fluency", "SMT", 1, "(unnamed)"): 4}


def test_scores_are_read_again_if_the_texts_change_before_the_write(workspace):
    populate_rating_workspace(workspace)
    reader = build_interleaving_reader(
        score_table, lambda: add_texts(workspace, {"smt": list("abcd")}, sources=SOURCES, may_replace=True)
    )
    with register_reader("scores.interleaving", reader), pytest.raises(InputError, match="but smt has 'a'"):
        import_score_text(workspace, "segment,system,translation,fluency\n1,smt,Der Hund schlafen.,4\n")
    assert not workspace.open_snapshot().fetch_rows("FROM ratings")


def test_a_glossary_is_not_stored_while_the_test_set_keeps_changing(workspace, tmp_path):
    populate_rating_workspace(workspace)
    rater_names = iter("abcdef")
    reader = build_interleaving_reader(
        glossary_table, lambda: import_score_text(workspace, SCORES, rater=next(rater_names))
    )
    path = write_text_file(tmp_path / "terms.csv", "source,target\ndog,Hund\n")
    with register_reader("glossary.interleaving", reader), pytest.raises(StorageError, match="kept changing"):
        import_glossary(workspace, "t", path, ReaderOptions())
    assert not workspace.open_snapshot().fetch_rows("FROM glossary_entry")


def test_a_truncated_comet_file_is_reported_by_its_own_reader(workspace):
    populate_rating_workspace(workspace)
    with pytest.raises(InputError, match="line 3: this is not JSON"):
        parse_score_text(workspace, '{"smt.txt": [\n{"mt": "a", "COMET": 0.5},\n{"mt": ', "comet.json")
