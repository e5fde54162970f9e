"""Tests of the glossary file readers."""

import pytest

from mtassay.core.errors import InputError
from mtassay.core.languages import LanguagePair
from mtassay.ingest.readers.reader import ImportFile
from mtassay.ingest.readers.registry import read_records
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import ImportBatch, ReaderOptions
from mtassay.measures.terms.adherence import GlossaryEntry
from tests.support.corpora import require_corpus
from tests.support.files import write_workbook

ENTRIES = [GlossaryEntry("cartridge", "Patrone"), GlossaryEntry("appliance", "Gerät")]
TBX2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXcoreStructV02.dtd"><martif><text><body>
<termEntry><langSet xml:lang="EN-US"><tig><term>cartridge</term></tig></langSet>
<langSet xml:lang="de"><ntig><termGrp><term>Patrone</term></termGrp></ntig>
<tig><term>Kartusche</term>
<termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig></langSet>
</termEntry><termEntry><langSet xml:lang="fr"><tig><term>appareil</term></tig></langSet>
<langSet xml:lang="en"><tig><term>appliance</term></tig></langSet>
<langSet xml:lang="de"><tig><term> <hi>Ge</hi>rät </term></tig></langSet>
</termEntry></body></text></martif>"""
TBX3 = TBX2.replace("<martif>", '<tbx xmlns="urn:iso:std:iso:30042:ed-2">').replace("</martif>", "</tbx>")
TBX3 = TBX3.replace("termEntry", "conceptEntry").replace("langSet", "langSec").replace("<tig>", "<termSec>")
TBX3 = TBX3.replace("</tig>", "</termSec>")


def read_glossary(path, pair, segment_count, reader_options):
    testset = TestSetLookup.from_batch(ImportBatch(segment_count, pair))
    return read_records(ImportFile(path, reader_options, testset), "glossary")


def read_entries(tmp_path, name, content, pair="en-de", **reader_options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_glossary(tmp_path / name, LanguagePair.parse(pair), 10, ReaderOptions(**reader_options)).entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.csv", "source,target\ncartridge,Patrone\nappliance,Gerät\n"),
        (
            "g.csv",
            "Our terms\n\nID;German;French;English\n1;Patrone;x;cartridge\n\n2;Gerät;y;appliance\n3;;z;lid\n",
        ),
        (
            "g.tsv",
            "Term (EN-US)\tNote in German\tTerm (de-DE)\ncartridge\ta\tPatrone\nappliance\tb\tGerät\n".encode("utf-16"),
        ),
        ("g.csv", "cartridge,Patrone\nappliance,Gerät\n"),
        ("g.txt", "cartridge\tPatrone\tof ink\nappliance\tGerät\tany\n"),
        (
            "g.csv",
            "en,de,Status\ncartridge,Patrone,\ncartridge,Kartusche,Forbidden\nappliance,Gerät,preferred\n",
        ),
        ("g.tbx", TBX2),
        ("g.xml", TBX3),
    ],
)
def test_a_glossary_reads_the_same_however_it_is_saved(tmp_path, name, content):
    assert read_entries(tmp_path, name, content) == ENTRIES


def test_a_workbook_with_named_columns(tmp_path):
    write_workbook(tmp_path / "g.xlsx", Sheet=[("Nr", "Soll", "Ist"), (1, "Patrone | Kartusche", "cartridge")])
    reader_options = ReaderOptions(columns={"Ist": "source", "Soll": "target"})
    actual = read_glossary(tmp_path / "g.xlsx", LanguagePair("en", "de"), 1, reader_options).entries
    assert actual == [GlossaryEntry("cartridge", "Patrone"), GlossaryEntry("cartridge", "Kartusche")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.csv", "en,fr\nlid,couvercle\n", "its languages are en, fr, and the test set is en-de"),
        ("g.csv", "a,b,c\n1,lid,Deckel\n", "no header says which columns"),
        ("g.csv", "segment,source,target\n11,lid,Deckel\n", "line 2: there is no segment 11"),
        ("g.csv", f"source,target\n{'a' * 301},b\n", "line 2: a term is over the limit"),
        ("g.csv", "source,target\n", "no term with a translation"),
        ("g.tbx", TBX2.replace('"de"', '"nl"'), "no entry has both en and de"),
        ("g.tbx", TBX2[:-30], "the XML is malformed"),
    ],
)
def test_an_invalid_glossary_is_rejected_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read_entries(tmp_path, name, content)


def test_real_termbases():
    directory = require_corpus("cat-okapi") / "tbx"
    (entry,) = read_glossary(directory / "test01.tbx", LanguagePair("en", "hu"), 1, ReaderOptions()).entries
    assert entry == GlossaryEntry("alpha smoothing factor", "Alfa simítási tényező")
    entries = read_glossary(directory / "ibm_tbx.tbx", LanguagePair("en", "fr"), 1, ReaderOptions()).entries
    assert entries[:2] == [GlossaryEntry(term, "historique de navigation") for term in ("navigation trail", "branch")]


@pytest.mark.parametrize("number", ["1000", "1,000", "1.000", "1 000", "1000,0"])
def test_a_segment_number_may_have_a_thousands_separator(tmp_path, number):
    (tmp_path / "g.csv").write_text(f"source;target;segment\nink;Tinte;{number}\n")
    actual = read_glossary(tmp_path / "g.csv", LanguagePair("en", "de"), 2000, ReaderOptions())
    assert actual.entries == [GlossaryEntry("ink", "Tinte", 1000)]
