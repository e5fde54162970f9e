"""Build a `Selection` from the filters, which are named as the command line's flags."""

from typing import TYPE_CHECKING, TypedDict

from mtassay.api.arguments import Names, parse_integer, parse_value, parse_values

if TYPE_CHECKING:
    from mtassay.queries.core.selection import Selection


class SelectionFilters(TypedDict, total=False):
    system: Names
    reference: Names
    domain: Names
    document: Names
    origlang: Names
    min_words: int | None
    max_words: int | None


def build_selection(
    testset: str,
    system: Names = None,
    reference: Names = None,
    domain: Names = None,
    document: Names = None,
    origlang: Names = None,
    min_words: int | None = None,
    max_words: int | None = None,
) -> Selection:
    from mtassay.core.languages import normalize_language_tag
    from mtassay.queries.core.context import UNLABELED_GROUP
    from mtassay.queries.core.selection import Selection

    language_codes = parse_values("origlang", origlang)
    return Selection(
        parse_value("testset", testset, str),
        parse_values("system", system),
        parse_values("reference", reference),
        parse_values("domain", domain),
        parse_values("document", document),
        tuple(code if code == UNLABELED_GROUP else normalize_language_tag(code) for code in language_codes),
        None if min_words is None else parse_integer("min_words", min_words, 0),
        None if max_words is None else parse_integer("max_words", max_words, 0),
    )
