"""Schema for translatability rule findings, the index computed from them, and imported QI and TI values."""

from sqlalchemy import ARRAY, Column, Double, Integer

from mtassay.db.schema.base import (
    JUDGMENTS,
    SEGMENT_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    define_table,
    make_import_column,
    make_int_column,
    make_text_column,
)

define_table(
    "source_sentence",
    make_int_column("sentence"),  # zero-based index within the test set
    make_int_column("segment"),
    make_int_column("words"),
    Column("hits", ARRAY(Integer), nullable=False),
    key=["sentence"],
)
define_table(
    "listed_word",
    make_int_column("position"),
    make_int_column("sentence"),
    make_int_column("rule"),
    make_text_column("form"),
    key=["position"],
)
# In the next two tables, a row describes a segment, or a document if `segment` is NULL.
define_table(
    "source_index",
    make_int_column("segment", nullable=True),
    make_text_column("document", nullable=True),
    make_int_column("sentences"),
    make_int_column("words"),
    Column("ti", Double),
    key=["segment", "document"],
)
define_table(
    "given_figure",
    make_int_column("segment", nullable=True),
    make_text_column("document", nullable=True),
    make_text_column("figure"),  # ti, sentences, words_per_sentence, or a qi that belongs to none of the stored systems
    make_text_column("given_for"),  # the system and rater of a qi value
    Column("value", Double, nullable=False),
    make_text_column("source_digest", nullable=True),
    make_import_column(),
    key=["segment", "document", "figure", "given_for"],
    is_key_unique=False,
    info=JUDGMENTS,
)

_UNIT_JOIN_CONDITION = "{0}.testset_id = unit.testset_id AND {0}.document IS NOT DISTINCT FROM unit.document"
_IMPORTED_INDICES_SQL = """(SELECT testset_id, segment, document, avg(value) FILTER (figure = 'ti') AS ti,
        coalesce(avg(value) FILTER (figure = 'rated'), avg(value) FILTER (figure = 'qi')) AS qi
    FROM (SELECT testset_id, segment, document, figure, value FROM store.given_figure
        UNION ALL SELECT testset_id, segment, document, 'rated', avg(score)
        FROM current_rating() JOIN store.system USING (testset_id, system_id)
        WHERE criterion = 'qi' AND role = 'engine' AND (segment IS NOT NULL OR document IS NOT NULL)
        GROUP BY testset_id, segment, document, system_id)
    GROUP BY ALL)"""
_SEGMENT_INDICES_JOIN = f"store.segment LEFT JOIN {_IMPORTED_INDICES_SQL} given USING (testset_id, segment)"
_COUNT_COLUMNS = {
    "sentences": ("own.sentences", "How many sentences the source has."),
    "words": ("own.words", "How many words those have."),
}
_BUILT_IN_TI_COMMENT = "The built-in index, from 1 to 7, with the glossary as it was at the last import."

VIEWS += [
    View(
        "translatability",
        "A row for each document, with its translatability index (TI) and its quality index (QI).",
        TESTSET_COLUMNS
        | {
            "document": ("unit.document", "The document's name; NULL for segments that have none."),
            "domain": ("unit.domain", "The document's domain or genre."),
            **_COUNT_COLUMNS,
            "ti": ("coalesce(given.ti, unit.ti, own.ti)", "The imported TI if there is one, else own_ti."),
            "own_ti": ("own.ti", _BUILT_IN_TI_COMMENT),
            "qi": (
                "coalesce(given.qi, unit.qi)",
                "The document's QI over all engines, else its segments' mean.",
            ),
        },
        f"""(SELECT testset_id, segment.document, min(domain) AS domain, avg(ti) AS ti, avg(qi) AS qi
            FROM {_SEGMENT_INDICES_JOIN} GROUP BY ALL) unit JOIN store.testset USING (testset_id)
        LEFT JOIN (FROM {_IMPORTED_INDICES_SQL} WHERE segment IS NULL) given ON {_UNIT_JOIN_CONDITION.format("given")}
        LEFT JOIN (FROM store.source_index WHERE segment IS NULL) own ON {_UNIT_JOIN_CONDITION.format("own")}""",
    ),
    View(
        "segment_translatability",
        "A row for each source segment, with its TI and QI. The TI is less reliable here than by document.",
        TESTSET_COLUMNS
        | SEGMENT_COLUMNS
        | _COUNT_COLUMNS
        | {
            "ti": ("coalesce(given.ti, own.ti)", "The imported TI if there is one, else own_ti."),
            "own_ti": ("own.ti", _BUILT_IN_TI_COMMENT),
            "qi": ("given.qi", "The mean QI over all engines."),
        },
        f"""{_SEGMENT_INDICES_JOIN} JOIN store.testset USING (testset_id)
        LEFT JOIN store.source_index own USING (testset_id, segment)""",
    ),
]
