import urllib.request
from urllib.error import URLError

import pytest
from sacrebleu.dataset import DATASETS

from mtassay.core.errors import InputError
from mtassay.ingest.pipeline import import_request
from mtassay.ingest.request import ImportRequest
from tests.support.corpora import WMT16_BLEU, require_corpus
from tests.support.files import write_text_file
from tests.support.import_files import get_system_roles, get_system_texts, read_import_batch, write_lines
from tests.support.workspaces import get_cli_rows, run_cli

WMT_XML = """<dataset id="d"><collection id="general">
<doc id="one" origlang="en" domain="news">
  <src lang="en"><p><seg id="1">A &amp; B</seg><seg id="2">Second</seg></p></src>
  <ref lang="de" translator="A"><p><seg id="1">A und B</seg><seg id="2">Zweiter</seg></p></ref>
  <ref lang="de" translator="B"><p><seg id="2">Der zweite</seg><seg id="1">A sowie B</seg></p></ref>
  <hyp lang="de" system="whole"><p><seg id="1">A &amp; B</seg><seg id="2"/></p></hyp>
</doc>
<doc id="two" origlang="de" domain="social">
  <src lang="en"><p><seg id="1">Third</seg></p></src>
  <ref lang="de" translator="A"><p><seg id="1">Dritter</seg></p></ref>
  <hyp language="de" system="whole"><p><seg id="1">Drittens</seg></p></hyp>
  <hyp language="de" system="part"><p><seg id="1">Drei</seg></p></hyp>
</doc>
<doc id="suite" origlang="en" testsuite="x"><src lang="en"><p><seg id="1">Probe</seg></p></src></doc>
</collection></dataset>"""

SOURCE_SGML = """<srcset setid="s" srclang="any">
<doc docid="a/1" genre="news" origlang="en"><hl>
<seg id="1"> R&D at AT&T </seg>
<seg id="2">Two &amp; 1 < 2</seg>
</hl></doc>
<doc docid="b" genre="web" origlang="cz">
<seg id="1">Three</seg>
</doc></srcset>"""
OUTPUT_SGML = """<tstset trglang="de">
<DOC sysid="x" docid="b" sysid="y"><SEG id=1>Drei
  über
  Zeilen</SEG></DOC>
<DOC sysid="x" docid="a/1"><seg id="2">Zwei</seg><seg id="1">F&E</seg></DOC></tstset>"""


def test_xml_with_documents_references_and_outputs(tmp_path):
    batch = read_import_batch(write_text_file(tmp_path / "all.xml", WMT_XML))
    assert (str(batch.pair), batch.sources) == ("en-de", ["A & B", "Second", "Third"])
    labels = list(zip(batch.documents, batch.domains, batch.origlangs, strict=True))
    assert labels == [("one", "news", "en")] * 2 + [("two", "social", "de")]
    assert get_system_texts(batch) == {
        "refA": ["A und B", "Zweiter", "Dritter"],
        "refB": ["A sowie B", "Der zweite", None],
        "whole": ["A & B", "", "Drittens"],
        "part": [None, None, "Drei"],
    }
    assert list(get_system_roles(batch).values()) == ["reference", "reference", "engine", "engine"]


def test_sgml_is_joined_by_document_and_segment_id(tmp_path):
    batch = read_import_batch(
        source=write_text_file(tmp_path / "src.en.sgm", SOURCE_SGML),
        systems=[write_text_file(tmp_path / "mt.sgm", OUTPUT_SGML)],
    )
    assert (str(batch.pair), batch.sources) == ("en-de", ["R&D at AT&T", "Two & 1 < 2", "Three"])
    assert (batch.domains, batch.origlangs) == (["news", "news", "web"], ["en", "en", "cs"])
    assert get_system_texts(batch) == {"mt": ["F&E", "Zwei", "Drei über Zeilen"]}


def test_sgml_added_later_joins_the_stored_ids(workspace, tmp_path):
    run_cli(workspace, "import", "t", "--pair", "en-de", "--source", write_text_file(tmp_path / "s.sgm", SOURCE_SGML))
    run_cli(workspace, "import", "t", "--system", write_text_file(tmp_path / "mt.sgm", OUTPUT_SGML))
    assert [row["text"] for row in get_cli_rows(workspace, "report", "t", "segments")] == [
        "F&E",
        "Zwei",
        "Drei über Zeilen",
    ]


def test_sgml_with_several_references_beside_plain_text(tmp_path):
    documents = "".join(f'<doc sysid="{name}" docid="d"><seg id="1">{name}!</seg></doc>' for name in ("r1", "r2"))
    file = write_text_file(tmp_path / "ref.sgm", f"<refset>{documents}</refset>")
    batch = read_import_batch(references=[file], systems=[write_lines(tmp_path / "mt.txt", ["x"])])
    assert get_system_texts(batch) == {"r1": ["r1!"], "r2": ["r2!"], "mt": ["x"]}


def test_an_unclosed_segment_is_rejected_with_its_line_number(tmp_path):
    with pytest.raises(InputError, match="line 3: the <seg> has no </seg>"):
        read_import_batch(write_text_file(tmp_path / "s.sgm", SOURCE_SGML.replace(" </seg>", "")))


@pytest.fixture
def get_cache_directory(tmp_path, monkeypatch):
    """Return a function that maps a dataset name to its directory in a temporary sacrebleu cache. Downloads are
    blocked.
    """

    def reject_request(*arguments, **options):
        raise URLError("no network")

    def prepare_dataset_directory(name, is_downloaded=True):
        dataset, directory = DATASETS[name], tmp_path / "cache" / name
        monkeypatch.setattr(dataset, "_outdir", str(directory))
        monkeypatch.setattr(dataset, "_rawdir", str(directory / "raw"))
        if is_downloaded:
            for url in dataset.data:
                write_text_file(directory / "raw" / dataset._get_tarball_filename(url), "unpacked already")
        return directory / "raw"

    monkeypatch.setattr(urllib.request, "urlopen", reject_request)
    return prepare_dataset_directory


def test_a_set_by_name_comes_with_its_outputs(workspace, get_cache_directory):
    write_text_file(get_cache_directory("wmt21/systems") / DATASETS["wmt21/systems"].langpairs["en-de"][0], WMT_XML)
    stderr = run_cli(workspace, "import", "t", "--wmt", "wmt21/systems", "--pair", "en-de").err
    actual = [(row["system"], row["domain"], row["text"]) for row in get_cli_rows(workspace, "report", "t", "segments")]
    assert actual[-2:] == [("refA", "social", "Dritter"), ("whole", "social", "Drittens")]
    assert [row["system"] for row in get_cli_rows(workspace, "list", "t")] == ["refA", "whole"]
    assert "Left out refB" in stderr
    assert "Left out part" in stderr


def test_an_older_set_by_name_takes_the_users_output(get_cache_directory, tmp_path):
    for name in DATASETS["wmt16"].langpairs["en-de"]:
        write_text_file(get_cache_directory("wmt16") / name, SOURCE_SGML)
    batch = read_import_batch(wmt="wmt16", pair="en-de", systems=[write_lines(tmp_path / "mine.txt", "abc")])
    assert (get_system_roles(batch), batch.documents) == (
        {"reference": "reference", "mine": "engine"},
        ["a/1", "a/1", "b"],
    )


@pytest.mark.parametrize(
    ("name", "pair", "message"),
    [
        ("wmt1", "en-de", "It has: wmt2"),
        ("wmt16", "en-sl", "pairs cs-en, "),
        ("wmt16", "en-de", "could not fetch.*no network"),
    ],
)
def test_an_unavailable_dataset_is_reported(get_cache_directory, name, pair, message):
    get_cache_directory("wmt16", is_downloaded=False)
    with pytest.raises(InputError, match=message):
        read_import_batch(wmt=name, pair=pair)


def test_real_samples():
    xml, sgml = (
        read_import_batch(require_corpus("wmt-xml-sample")),
        read_import_batch(require_corpus("wmt-sgml-sample")),
    )
    assert (str(xml.pair), xml.size, get_system_roles(xml)) == ("en-ha", 1000, {"refA": "reference", "MT": "engine"})
    assert xml.sources[7] == "Tusshar Kapoor is a single parent."
    assert (str(sgml.pair), sgml.size, len(set(sgml.documents))) == ("fr-en", 85, 7)
    assert (sgml.sources[0], sgml.systems[0].lines[0]) == ("Illhaeusern... enfin", "Illhaeusern... finally")


def test_wmt16_has_sacrebleus_bleu(workspace):
    import_request(workspace, "t", ImportRequest([require_corpus("wmt16-en-cs-smt-nmt")]))
    actual = [
        {row["system"]: round(row["bleu"], 2) for row in get_cli_rows(workspace, "report", "t", "scores", *flags)}
        for flags in ([], ["--origlang", "cs"], ["--origlang", "en"])
    ]
    assert {name: [scores[name] for scores in actual] for name in actual[0]} == WMT16_BLEU
