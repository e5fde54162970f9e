import pytest
from rich.cells import cell_len

from mtassay.exports import plain_text
from mtassay.exports.plain_text import format_plain_text
from mtassay.queries.core.table import SYSTEM, Column, Table

LONG_TEXT = " ".join(f"word{number}" for number in range(60))


def build_table(names):
    return Table.from_rows("Scores", [SYSTEM, Column("bleu", "BLEU", decimals=1)], [(name, 7.25) for name in names])


@pytest.fixture(autouse=True, params=["laid out", "padded"])
def table_size(request, monkeypatch):
    if request.param == "padded":
        monkeypatch.setattr(plain_text, "MAX_LAYOUT_CELLS", 0)
    return request.param


def test_wide_characters_take_two_columns():
    assert format_plain_text(build_table(["翻译系统", "a"])).splitlines() == [
        "System    BLEU",
        "────────  ────",
        "翻译系统   7.2",
        "a          7.2",
    ]


@pytest.mark.parametrize("name", ["[bold]x[/bold]", "[/x]", ":smile:", "a\\[b]", "  indented"])
def test_text_is_not_markup(name):
    assert format_plain_text(build_table([name])).splitlines()[2].startswith(f"{name} ")


def test_without_a_terminal_nothing_is_wrapped_truncated_or_colored(monkeypatch):
    for name, value in {"COLUMNS": "20", "FORCE_COLOR": "1", "TERM": "dumb"}.items():
        monkeypatch.setenv(name, value)
    assert format_plain_text(build_table([LONG_TEXT])).splitlines()[2:] == [f"{LONG_TEXT}   7.2"]


@pytest.mark.parametrize("table_size", ["laid out"], indirect=True)
def test_a_terminal_gets_long_texts_wrapped_in_full(table_size):
    lines = format_plain_text(build_table([LONG_TEXT]), terminal_width=50).splitlines()
    assert max(map(cell_len, lines)) == 50
    assert " ".join(lines[2:]).replace("7.2", "").split() == LONG_TEXT.split()
