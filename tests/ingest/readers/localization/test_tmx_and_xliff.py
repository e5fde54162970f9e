import pytest

from mtassay.core.errors import InputError
from tests.support.corpora import require_corpus
from tests.support.files import write_text_file
from tests.support.import_files import (
    OUTPUT_A,
    REFERENCE,
    SOURCES,
    build_tmx,
    build_tmx_unit,
    get_system_roles,
    get_system_texts,
    read_import_batch,
    write_xliff,
)
from tests.support.workspaces import get_cli_rows, run_cli


def get_target_lines(batch):
    (record,) = batch.systems
    return list(record.lines)


def test_tmx_as_trados_saves_it(tmp_path):
    body = build_tmx_unit(
        1, EN_US='\n    Press <bpt i="1">&lt;b></bpt>Start<ept i="1">&lt;/b></ept>\n  now\n', de_de="für"
    )
    body += build_tmx_unit(DE_DE="a<ph>&lt;br/></ph>b <hi>c</hi><ph>{<sub>alt</sub>}</ph>\u00a0d", en_us="Two")
    body += build_tmx_unit(en_us="Untranslated") + build_tmx_unit(de_de="No source")
    text = '<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">' + build_tmx(body, "EN-US")
    batch = read_import_batch(write_text_file(tmp_path / "tm.tmx", text, "utf-16"))
    assert (str(batch.pair), batch.sources) == ("en-US:de-DE", ["Press Start now", "Two", "Untranslated"])
    assert (get_system_texts(batch), get_system_roles(batch)) == (
        {"tm": ["für", "a b c\u00a0d", None]},
        {"tm": "reference"},
    )
    assert batch.notes == ["Read tm.tmx as utf-16.", "tm.tmx: units without en-US text, left out: 1."]


def test_word_control_characters_are_converted_at_any_chunk_boundary(tmp_path):
    batch = read_import_batch(
        write_text_file(tmp_path / "t.tmx", build_tmx(build_tmx_unit(en="a", de="E&#x1E;Mail&#xB;x.") * 7001))
    )
    assert set(get_target_lines(batch)) == {"E\u2011Mail x."}


def test_tmx_with_more_languages_and_regions(tmp_path):
    body = build_tmx_unit(en="bus", pt_BR="ônibus", pt_PT="autocarro", de="Bus") + build_tmx_unit(
        en="train", pt_PT="comboio"
    )
    file = write_text_file(tmp_path / "t.tmx", build_tmx(body))
    assert get_target_lines(read_import_batch(file, pair="en:pt-BR")) == ["ônibus", None]
    assert get_target_lines(read_import_batch(file, pair="de-en")) == ["bus"]
    for pair, message in [
        (None, "en, pt-BR, pt-PT, de"),
        ("en-pt", "line 2: .* pt-BR and pt-PT"),
        ("en-fr", "no unit has both"),
    ]:
        with pytest.raises(InputError, match=message):
            read_import_batch(file, pair=pair)


def test_a_segmented_trados_unit_with_tracked_changes(tmp_path):
    body = """<trans-unit id="x" translate="no"><source>Locked</source></trans-unit>
    <group><trans-unit id="u"><source>One. Two. Three.</source>
    <seg-source><g id="1"><mrk mtype="seg" mid="1">One.</mrk></g> <mrk mtype="seg" mid="2">Two.</mrk>
      <mrk mtype="seg" mid="3">Three.</mrk></seg-source>
    <target><mrk mtype="seg" mid="2">Zwei<x id="4"/>.</mrk> <mrk mtype="seg" mid="3"/>
      <g id="1"><mrk mtype="seg" mid="1">
      <mrk mtype="x-sdl-deleted">Ains</mrk><mrk mtype="x-sdl-added">Eins</mrk>.</mrk></g></target>
    <sdl:seg-defs><sdl:seg id="1" conf="Draft"/><sdl:seg id="2" conf="Translated"/><sdl:seg id="3"/>
    </sdl:seg-defs></trans-unit></group>"""
    batch = read_import_batch(write_xliff(tmp_path / "t.sdlxliff", body))
    assert (batch.sources, get_target_lines(batch)) == (["One.", "Two.", "Three."], ["Eins.", "Zwei.", None])
    assert "not to be translated, left out: 1." in batch.notes[1]


def test_only_the_current_text_of_a_memoq_unit(tmp_path):
    body = """<trans-unit id="1"><source>One</source>
    <mq:minorversions><mq:historical-unit><target>Alt</target>
    </mq:historical-unit></mq:minorversions><target><mrk mtype="x-mq-tc" mq:tctype="del">Ains</mrk><mrk
    mtype="x-mq-tc" mq:tctype="ins">Eins</mrk></target></trans-unit>
    <trans-unit id="2" mq:status="NotStarted"><source>Two</source><target/></trans-unit>
    <trans-unit id="3"><source>Three</source></trans-unit>
    <trans-unit id="4"><source>Four</source><target state="needs-translation">Four</target></trans-unit>
    <trans-unit id="5"><source>Five</source><target state="translated"/></trans-unit>"""
    assert get_target_lines(read_import_batch(write_xliff(tmp_path / "t.mqxliff", body))) == [
        "Eins",
        None,
        None,
        None,
        "",
    ]


def test_xliff_2(tmp_path):
    text = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.1" srcLang="en" trgLang="de"
    xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0"><file id="f"><group id="g" translate="no"><unit id="0">
    <segment><source>Locked</source></segment></unit></group><unit id="u"><mtc:matches>
    <mtc:match ref="#s1" type="mt" origin="Lingo"><source>One</source><target>Ein</target></mtc:match>
    <mtc:match ref="#s2" type="tm"><source>Too</source><target>Auch</target></mtc:match></mtc:matches>
    <segment id="s1"><source><pc id="1">One</pc><ph id="2"/></source>
    <target><pc id="1">Eins</pc></target></segment>
    <ignorable><source> </source></ignorable><segment id="s2"><source>Two</source></segment>
    </unit></file></xliff>"""
    batch = read_import_batch(write_text_file(tmp_path / "t.xlf", text))
    assert (str(batch.pair), batch.sources, batch.keys) == ("en-de", ["One", "Two"], ["u/s1", "u/s2"])
    assert get_system_texts(batch) == {"Lingo": ["Ein", None], "Lingo (post-edit)": ["Eins", None]}


@pytest.mark.parametrize(
    ("tag", "attributes", "name"),
    [
        ("alt-trans", 'origin="machine-trans"', "MT"),
        ("alt-trans", 'origin="DeepL" match-quality="95"', "DeepL"),
        ("mq:insertedmatch", 'source="MT / Intento"', "Intento"),
    ],
)
def test_a_proposal_beside_the_target_is_a_system_with_its_post_edit(tmp_path, tag, attributes, name):
    file = write_xliff_with_proposals(tmp_path, tag, attributes)
    assert get_system_texts(read_import_batch(file)) == {name: OUTPUT_A, f"{name} (post-edit)": REFERENCE}
    assert get_system_texts(read_import_batch(references=[file])) == {"t": REFERENCE}


def write_xliff_with_proposals(directory, tag="alt-trans", attributes='origin="MT"'):
    units = (
        f'<trans-unit id="{n}"><source>{source}</source><target>{post_edit}</target><alt-trans origin="My TM">'
        f"<target>Aus dem Speicher</target></alt-trans>"
        f"<{tag} {attributes}><target>{mt_output}</target></{tag}></trans-unit>"
        for n, (source, post_edit, mt_output) in enumerate(zip(SOURCES, REFERENCE, OUTPUT_A, strict=True))
    )
    return write_xliff(directory / "t.xlf", "".join(units))


def test_the_post_edit_is_stored_as_one_and_follows_a_new_name(workspace, tmp_path):
    run_cli(workspace, "import", "t", write_xliff_with_proposals(tmp_path))
    run_cli(workspace, "rename", "t", "Lingo", "--system", "MT")
    result_rows = get_cli_rows(workspace, "sql", "SELECT system, post_edit_of FROM systems WHERE role = 'post-edit'")
    assert result_rows == [{"system": "Lingo (post-edit)", "post_edit_of": "Lingo"}]


def test_a_file_in_other_languages_is_rejected(tmp_path):
    with pytest.raises(InputError, match="is en to de, and not en-fr"):
        read_import_batch(write_xliff_with_proposals(tmp_path), pair="en-fr")


TRACKED_CHANGES_TARGETS = [
    "CHANGE TRACKING",
    "#1.",
    "PARAGRAPH #2 INSERTED.",
    "WITH TAGS, PARAGRAPH #3.",
    "ABRACADABRA #4 with TAGS.",
]


@pytest.mark.parametrize("name", ["ChangeTracking_Trados_1.sdlxliff", "ChangeTracking_memoQ_1.mqxliff"])
def test_real_tracked_changes(name):
    assert get_target_lines(read_import_batch(require_corpus("cat-trados-memoq") / name)) == TRACKED_CHANGES_TARGETS


@pytest.mark.parametrize(
    ("name", "segment_count", "translated_count", "text"),
    [
        (
            "cat-okapi/mytm.tmx",
            25,
            25,
            "Entrez l'emplacement du dossier dans le champ d'édition sous l'option.",
        ),
        ("cat-okapi/tmx/ImportTest2A.tmx", 7, 7, "Du texte avec une portion délimitée."),
        ("cat-okapi/tmx/html_test.tmx", 11, 11, "ThXs Xs X pXrX grXph wXth lXne brXXks"),
        ("cat-okapi/tmx/header_with_prop_and_note.tmx", 1, 1, "Cliquez pour commencer."),
        ("cat-omegat/test-match-stat-en-ca11.tmx", 259, 259, "Atorga accés d'administrador"),
        ("cat-okapi/xliff/SF-12-Test02.xlf", 98, 90, "Versión {0} - Distribución {1}"),
        ("cat-okapi/xliff/ImplementationPlan.docx.xlf", 91, 91, "FR2__Phase 0 - Initial UI"),
        ("cat-okapi/xliff/adding-segprop.sdlxliff", 3, 3, "Seconde phrase, plus longue."),
        ("cat-okapi/xliff2/everything-core.xlf", 5, 2, "Contenu du segment."),
    ],
)
def test_real_files(name, segment_count, translated_count, text):
    target_lines = get_target_lines(read_import_batch(require_corpus(name)))
    assert (len(target_lines), len(target_lines) - target_lines.count(None)) == (segment_count, translated_count)
    assert text in target_lines


def test_every_real_file_is_read_or_rejected_with_a_reason():
    errors_by_file = {}
    for directory in map(require_corpus, ("cat-okapi", "cat-omegat", "cat-trados-memoq")):
        for file in (file for file in directory.rglob("*.*") if file.suffix not in (".md", ".txt")):
            try:
                assert all(read_import_batch(file).sources)
            except InputError as error:
                errors_by_file[file.name] = str(error).split()[-1]
    multilingual_files = ("en-US_en-GB_fr_sr.tmx", "test-missingSource.tmx", "test-multiple-tuv.tmx")
    termbases = dict.fromkeys(("ibm_tbx.tbx", "test01.tbx"), "glossary.")
    assert errors_by_file == {"empty.tmx": "units.", **dict.fromkeys(multilingual_files, "--pair."), **termbases}
