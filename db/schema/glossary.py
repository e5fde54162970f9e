"""Schema for glossary entries and each translation's adherence to them."""

from sqlalchemy import Boolean, Column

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
)

# A row for each allowed translation of a source term. A non-NULL `segment` limits it to that segment.
define_table(
    "glossary_entry",
    make_text_column("source_term"),
    make_text_column("target_term"),
    make_int_column("segment", nullable=True),
    make_import_column(),
    key=["source_term", "segment"],
    is_key_unique=False,
)
define_table(
    "glossary_use",
    make_int_column("system_id"),
    make_int_column("segment"),
    make_text_column("term"),
    make_text_column("prescribed"),
    make_int_column("source_start"),
    make_int_column("source_end"),
    Column("followed", Boolean, nullable=False),
    key=["system_id", "segment"],
    is_key_unique=False,
    info=DERIVED,
)

VIEWS += [
    View(
        "glossary_entries",
        "A row for each allowed translation of a prescribed term.",
        TESTSET_COLUMNS
        | {
            "term": ("source_term", "The term in the source language."),
            "translation": ("target_term", "A translation that the glossary allows."),
            "segment": ("segment", "The one segment that the entry holds for; NULL if it holds for all."),
        },
        "store.glossary_entry JOIN store.testset USING (testset_id)",
    ),
    View(
        "glossary",
        "A row for each occurrence of a prescribed term and each translation of its segment.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "term": ("term", "The term, as the glossary has it."),
            "prescribed": ("prescribed", "Its allowed translations."),
            "source_start": ("source_start", "Where it starts in the source, in characters from 0."),
            "source_end": ("source_end", "Where it ends, end excluded."),
            "followed": ("followed", "Whether an allowed translation is used. The mean is the adherence."),
        },
        f"store.glossary_use {DIMENSION_JOINS}",
    ),
]
