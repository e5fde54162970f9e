import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU

from mtassay.measures.text.tokenizers import compute_ter_spans, tokenize_for_bleu, tokenize_for_ter
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words

PIECES = [*"aB9 0..,,--'(&<\n\t\u00a0\u2028é中。—İ😀", "&amp;", "&quot;", "&lt;", "<skipped>", "&amp;lt;"]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=1, max_size=8)


def tokenize_lines(tokenizer, lines, language):
    tokens = tokenizer(Texts(lines, language))
    return [tokens.get_line_tokens(index) for index in range(len(lines))]


@pytest.mark.parametrize(("language", "name"), [("de", "13a"), ("zh-CN", "zh"), ("th", "char")])
@settings(max_examples=400)
@given(lines=LINES)
def test_tokens_match_sacrebleu(language, name, lines):
    sacrebleu_tokenizer = BLEU(tokenize=name).tokenizer
    assert tokenize_lines(tokenize_for_bleu, lines, language) == [
        sacrebleu_tokenizer(line.rstrip()).split() for line in lines
    ]


@pytest.mark.parametrize(("language", "name"), [("en", "13a"), ("zh", "zh")])
def test_every_character_has_sacrebleus_class(language, name):
    line = "a".join(map(chr, [*range(0xD800), *range(0xE000, 0x10100), *range(0x20000, 0x20010)]))
    assert tokenize_lines(tokenize_for_bleu, [line], language) == [BLEU(tokenize=name).tokenizer(line).split()]


@pytest.mark.parametrize("language", ["de", "zh", "ja", "ko", "th"])
@given(lines=LINES)
def test_ter_spans_point_at_the_words_as_written(language, lines):
    texts = Texts(lines, language)
    tokens, (starts, ends) = tokenize_for_ter(texts), compute_ter_spans(texts)
    for index, line in enumerate(lines):
        token_indices = range(tokens.offsets[index], tokens.offsets[index + 1])
        assert [line[starts[t] : ends[t]].lower() for t in token_indices] == tokens.get_line_tokens(index)


def test_quotes_and_case_do_not_make_new_words():
    assert tokenize_lines(tokenize_words, ["„Čaj“, «čaj» čaj"], "sl") == [["čaj"] * 3]


def test_words_keep_their_internal_punctuation():
    expected = ["didn't", "didn't", "e-mail", "3.5", "a", "b", "quoted"]
    assert tokenize_lines(tokenize_words, ["Didn’t didn't e-mail 3.5 a.b - 'quoted' ❤️"], "en") == [expected]


def test_languages_without_spaces_have_words():
    assert tokenize_lines(tokenize_words, ["我爱MT。"], "zh") == [["我", "爱", "mt"]]
    assert tokenize_lines(tokenize_words, ["私は学生です。"], "ja") == [["私", "は", "学生", "です"]]
