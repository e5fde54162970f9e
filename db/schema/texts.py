"""Schema for test sets, import records, segments, systems, translations and QA issues."""

from sqlalchemy import ARRAY, BigInteger, Column, DateTime, Integer, PrimaryKeyConstraint, Table, Text

from mtassay.db.schema.base import (
    DERIVED,
    DIMENSION_JOINS,
    SEGMENT_COLUMNS,
    SYSTEM_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    define_table,
    make_import_column,
    make_int_column,
    make_text_column,
    metadata,
)

Table(
    "workspace",
    metadata,
    make_int_column("format_version"),
    # IDs are never reused, so a stale reference cannot resolve to a newer row.
    make_int_column("last_id"),
    Column("journal_position", BigInteger, nullable=False),
)
define_table(
    "testset",
    make_text_column("name"),
    make_text_column("source_language"),
    make_text_column("target_language"),
    make_text_column("description", nullable=True),
    make_text_column("wordnet", nullable=True),
    make_text_column("text_revision"),
    make_text_column("judgment_revision"),
    Column("journal_position", BigInteger, nullable=False),
    make_text_column("source_digest", nullable=True),  # NULL if there is no source text
    PrimaryKeyConstraint("testset_id"),
    key=[],
)
define_table(
    "import_record",
    make_int_column("import_id"),  # from 1 in each test set
    Column("imported_at", DateTime),  # in UTC; NULL for data from format 1
    Column("origins", ARRAY(Text), nullable=False),  # file paths, or descriptions such as "The derived system"
    Column("added", ARRAY(Text), nullable=False),
    Column("replaced", ARRAY(Text), nullable=False),
    key=["import_id"],
)
define_table(
    "segment",
    make_int_column("segment"),
    make_text_column("key", nullable=True),  # the id that the segment had in its file
    make_text_column("document", nullable=True),
    make_text_column("domain", nullable=True),
    make_text_column("origlang", nullable=True),
    make_text_column("source"),
    make_int_column("words"),
    make_text_column("inline_codes", nullable=True),  # JSON: the tags and placeholders that `source` omits
    make_text_column("context", nullable=True),
    make_int_column("max_length", nullable=True),
    make_import_column(),
    key=["segment"],
)
define_table(
    "system",
    make_int_column("system_id"),
    make_text_column("name"),
    make_text_column("role"),
    make_text_column("family", nullable=True),
    make_int_column("post_edit_of", nullable=True),
    make_text_column("digest"),
    make_int_column("coverage"),
    make_text_column("metadata", nullable=True),  # a JSON object, such as {"step": 4000}
    make_import_column(),
    PrimaryKeyConstraint("system_id"),
    key=["name"],
)
define_table(
    "translation",
    make_int_column("system_id"),
    make_int_column("segment"),
    make_text_column("text"),
    Column("word_ids", ARRAY(Integer), nullable=False),
    make_text_column("inline_codes", nullable=True),  # JSON: the tags and placeholders that `text` omits
    make_import_column(),
    key=["system_id", "segment"],
    info=DERIVED,
)
define_table("word", make_int_column("word_id"), make_text_column("form"), key=["word_id"])
define_table(
    "flag",
    make_int_column("system_id"),
    make_int_column("segment", nullable=True),
    make_text_column("kind"),
    make_text_column("detail"),
    make_text_column("severity", nullable=True),
    make_int_column("span_start", nullable=True),
    make_int_column("span_end", nullable=True),
    key=["system_id", "segment", "kind"],
    is_key_unique=False,
    info=DERIVED,
)

VIEWS += [
    View(
        "testsets",
        "A row for each test set.",
        TESTSET_COLUMNS
        | {
            "source_language": ("source_language", "The language translated from."),
            "target_language": ("target_language", "The language translated into."),
            "segments": (
                "(SELECT count(*) FROM store.segment s WHERE s.testset_id = testset.testset_id)",
                "How many segments it has.",
            ),
            "description": ("description", "What the test set is, if that was given."),
        },
        "store.testset",
    ),
    View(
        "systems",
        "A row for each engine, reference and post-editor of a test set.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {
            "role": ("system.role", "engine, reference or post-edit."),
            "family": ("system.family", "The kind of engine, such as SMT, NMT or LLM."),
            "post_edit_of": ("edited.name", "For a post-edit, the engine whose output was edited."),
            "segments": ("system.coverage", "How many segments it translated."),
        },
        """store.system JOIN store.testset USING (testset_id)
        LEFT JOIN store.system edited ON edited.system_id = system.post_edit_of""",
    ),
    View(
        "segments",
        "A row for each source segment.",
        TESTSET_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "source": ("source", "The source text."),
            "words": ("words", "Its length in words."),
            "key": ("key", "The id that the segment had in its file, if any."),
        },
        "store.segment JOIN store.testset USING (testset_id)",
    ),
    View(
        "translations",
        "A row for each translation, references included. A missing translation has no row.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {"role": ("role", "engine, reference or post-edit.")}
        | SEGMENT_COLUMNS
        | {
            "source": ("source", "The source text."),
            "text": ("text", "The translation; empty if the system gave nothing."),
            "words": ("len(word_ids)", "The translation's length in words."),
        },
        f"store.translation {DIMENSION_JOINS}",
    ),
    View(
        "flags",
        "A row for each sign of trouble that the import found in a translation.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {
            "segment": ("segment", "The segment's number; NULL if the flag is about the whole output."),
            "kind": ("kind", "empty, copied, wrong_language, shifted, number, url or placeholder."),
            "detail": ("detail", "What was found."),
        },
        "store.flag JOIN store.testset USING (testset_id) JOIN store.system USING (testset_id, system_id)",
    ),
]
