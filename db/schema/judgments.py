"""Schema for judgments: ratings, error annotations, preferences and verdicts on edits."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Boolean, Column, Double

from mtassay.db.schema.base import (
    DIMENSION_JOINS,
    JUDGMENTS,
    SEGMENT_COLUMNS,
    SYSTEM_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    build_if_sql,
    build_substring_sql,
    define_table,
    make_import_column,
    make_int_column,
    make_text_column,
)


def _define_judgment_table(name: str, *columns: Column[Any], key: Sequence[str]) -> None:
    """A key has a row for each marked error, or for each of several unnamed raters."""
    define_table(
        name,
        *columns,
        Column("seconds_spent", Double),
        make_text_column("comment", nullable=True),
        make_import_column(),
        key=key,
        is_key_unique=False,
        info=JUDGMENTS,
    )


define_table(
    "criterion",
    make_text_column("criterion"),
    Column("low", Double),
    Column("high", Double),
    make_int_column("direction"),
    make_text_column("description", nullable=True),
    key=["criterion"],
)
define_table("rater", make_text_column("rater"), Column("is_model", Boolean, nullable=False), key=["rater"])
_define_judgment_table(
    "rating",
    make_int_column("system_id"),
    # A rating has a `segment`, a `document`, or neither if it is system-level.
    make_int_column("segment", nullable=True),
    make_text_column("document", nullable=True),
    make_text_column("criterion"),
    make_text_column("rater"),
    Column("score", Double, nullable=False),
    key=["system_id", "segment", "document", "criterion", "rater"],
)
_define_judgment_table(
    "error_mark",
    make_int_column("system_id"),
    make_int_column("segment"),
    make_text_column("criterion"),
    make_text_column("rater"),
    # A translation annotated as error-free has one row with a `count` of 0.
    make_int_column("count"),
    make_text_column("category", nullable=True),
    make_text_column("severity", nullable=True),
    make_int_column("span_start", nullable=True),
    make_int_column("span_end", nullable=True),
    Column("in_source", Boolean),
    key=["system_id", "segment", "criterion", "rater"],
)
_define_judgment_table(
    "preference",
    make_int_column("a_system_id"),  # the lower id of the two
    make_int_column("b_system_id"),
    make_int_column("segment"),
    make_text_column("rater"),
    make_int_column("choice"),  # 1 if A is better, -1 if B is, 0 if they are equal
    key=["a_system_id", "b_system_id", "segment", "rater"],
)
_define_judgment_table(
    "verdict",
    make_int_column("system_id"),
    make_int_column("segment"),
    make_int_column("output_start"),
    make_int_column("output_end"),
    make_text_column("kind"),
    make_text_column("rater"),
    Column("would_fix", Boolean, nullable=False),
    key=["system_id", "segment", "output_start", "output_end", "kind", "rater"],
)
define_table(
    "set_aside",
    make_text_column("system"),
    make_int_column("segment", nullable=True),
    make_text_column("text", nullable=True),
    make_text_column("kind"),
    make_text_column("judgment"),
    key=["system", "segment", "text", "kind", "judgment"],
    is_key_unique=False,
    has_testset=False,  # it also holds rejected journal entries, whose test set may not exist
)

_RATER_COLUMNS = {
    "rater": ("rater", "Who judged."),
    "rater_is_model": ("coalesce(is_model, false)", "Whether the rater is a model and not a person."),
}
_RATER_JOIN = "LEFT JOIN current_rater() rater USING (testset_id, rater)"

VIEWS += [
    View(
        "ratings",
        "A row for each score that a rater gave to a segment, a document or a whole system.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "document": ("coalesce(segment.document, rating.document)", "The document's name."),
            "criterion": ("criterion", "What was rated, such as mqm or fluency."),
            **_RATER_COLUMNS,
            "score": ("score", "The score. MQM is a penalty, so lower is better."),
        },
        f"""current_rating() rating JOIN store.testset USING (testset_id)
        JOIN store.system USING (testset_id, system_id)
        {_RATER_JOIN} LEFT JOIN store.segment USING (testset_id, segment)""",
    ),
    View(
        "error_marks",
        "A row for each marked error, and one with a count of 0 where a rater marked nothing.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "criterion": ("criterion", "The scheme that errors were marked in, such as mqm."),
            **_RATER_COLUMNS,
            "category": ("category", "The kind of error, if the rater gave one."),
            "severity": ("severity", "How bad it is, such as minor or major, if the rater said."),
            "count": ("count", "How many errors the row stands for."),
            "in_source": ("coalesce(in_source, false)", "Whether the span is in the source text."),
            "span_start": ("span_start", "Where the span starts, in characters from 0."),
            "span_end": ("span_end", "Where it ends, end excluded."),
            "words": (
                build_substring_sql(build_if_sql("in_source", "source", "text"), "span_start", "span_end"),
                "The marked words.",
            ),
        },
        f"""current_error_mark() error_mark {DIMENSION_JOINS} {_RATER_JOIN}
        JOIN store.translation USING (testset_id, system_id, segment)""",
    ),
    View(
        "preferences",
        "A row for each time that a rater compared two translations of a segment.",
        TESTSET_COLUMNS
        | {
            "system_a": ("least(a.name, b.name)", "Of the two systems, the first by name."),
            "system_b": ("greatest(a.name, b.name)", "The other system."),
        }
        | SEGMENT_COLUMNS
        | _RATER_COLUMNS
        | {
            "better": (
                "CASE choice WHEN 1 THEN a.name WHEN -1 THEN b.name END",
                "The system that the rater preferred; NULL if they were equal.",
            )
        },
        f"""current_preference() preference JOIN store.testset USING (testset_id) {_RATER_JOIN}
        JOIN store.segment USING (testset_id, segment)
        JOIN store.system a ON a.system_id = a_system_id JOIN store.system b ON b.system_id = b_system_id""",
    ),
    View(
        "verdicts",
        "A row for each time that a rater said whether an edit needs fixing.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | _RATER_COLUMNS
        | {
            "kind": ("kind", "insertion, deletion, substitution or shift."),
            "output_start": ("output_start", "Where the edit starts in the output, in characters from 0."),
            "output_end": ("output_end", "Where it ends, end excluded."),
            "output_words": (build_substring_sql("text", "output_start", "output_end"), "The output's words."),
            "would_fix": ("would_fix", "Whether the rater would change the output there."),
        },
        f"""current_verdict() verdict {DIMENSION_JOINS} {_RATER_JOIN}
        JOIN store.translation USING (testset_id, system_id, segment)""",
    ),
    View(
        "set_aside_judgments",
        "A row for each judgment whose text was replaced or removed. These count in no figure.",
        TESTSET_COLUMNS
        | {
            "system": ("system", "The name that the system had."),
            "segment": ("segment", "The segment's number, if the judgment had one."),
            "text": ("text", "The translation that was judged."),
            "kind": ("kind", "The kind of judgment."),
            "judgment": ("judgment::JSON", "The judgment's fields."),
        },
        "current_set_aside() set_aside JOIN store.testset USING (testset_id)",
    ),
]
