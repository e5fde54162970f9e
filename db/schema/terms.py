"""Schema for word alignments, source terms, their equivalents, and manual corrections to the equivalents.

An equivalent is identified by its `lemma`, which is empty if none was found. The queries that apply corrections and
count equivalents are defined here once, for both the views and the dashboard.
"""

from sqlalchemy import ARRAY, Column, Double, Integer

from mtassay.db.schema.base import (
    DERIVED,
    JUDGMENTS,
    SEGMENT_COLUMNS,
    SYSTEM_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    build_if_sql,
    define_table,
    make_int_column,
    make_text_column,
)

_OFFSET_COMMENTS = {
    "source_start": "Where the source word starts, in characters from 0.",
    "source_end": "Where it ends, end excluded.",
    "target_start": "Where the translation's word starts, in characters from 0.",
    "target_end": "Where it ends, end excluded.",
}


def _make_int_array_column(name: str) -> Column[list[int]]:
    return Column(name, ARRAY(Integer), nullable=False)


def _make_occurrence_columns() -> list[Column[int]]:
    return [make_int_column(name) for name in ("segment", "source_start", "source_end")]


def _make_equivalent_columns() -> list[Column]:
    """Return the columns of an equivalent. `spans` alternates the start and end offsets of its words."""
    return [
        make_text_column("lemma"),
        make_text_column("form"),
        make_text_column("mark", nullable=True),
        _make_int_array_column("spans"),
    ]


define_table(
    "alignment",
    make_int_column("system_id"),
    make_int_column("segment"),
    *map(_make_int_array_column, _OFFSET_COMMENTS),
    key=["system_id", "segment"],
    info=DERIVED,
)
define_table(
    "term",
    make_text_column("term"),
    make_text_column("kind"),
    make_text_column("pos", nullable=True),
    Column("general", Double, nullable=False),
    key=["term"],
)
define_table(
    "term_occurrence", make_text_column("term"), *_make_occurrence_columns(), key=["term"], is_key_unique=False
)
# The terms that are shown by default, for the whole test set (NULL) and for each domain.
define_table(
    "top_term",
    make_text_column("domain", nullable=True),
    make_text_column("term"),
    make_text_column("kind"),
    make_int_column("rank"),
    key=["domain", "term"],
)
define_table(
    "equivalent",
    make_int_column("system_id"),
    make_text_column("term"),
    *_make_occurrence_columns(),
    *_make_equivalent_columns(),
    key=["system_id", "term"],
    is_key_unique=False,
    info=DERIVED,
)
define_table(
    "term_correction",
    make_int_column("system_id"),
    *_make_occurrence_columns(),
    *_make_equivalent_columns(),
    key=["system_id", "segment", "source_start", "source_end"],
    info=JUDGMENTS,
)
define_table(
    "term_merge",
    make_text_column("term"),
    make_text_column("lemma"),
    make_text_column("form"),
    make_text_column("into_lemma"),
    make_text_column("into_form"),
    key=["term", "lemma"],
    info=JUDGMENTS,
)


def build_corrected_equivalents_sql(relation: str) -> str:
    """Return a query for the equivalents in `relation`, with corrections and then merges applied."""
    replacements = ", ".join(
        f"{build_if_sql('fix.lemma IS NULL', f'found.{name}', f'fix.{name}')} AS {name}"
        for name in ("lemma", "form", "mark", "spans")
    )
    return f"""SELECT fixed.* REPLACE (coalesce(into_lemma, fixed.lemma) AS lemma,
            coalesce(into_form, fixed.form) AS form, CASE WHEN into_lemma IS NULL THEN mark END AS mark)
        FROM (SELECT found.* REPLACE ({replacements}), fix.lemma IS NOT NULL AS is_corrected FROM {relation} found
            LEFT JOIN current_term_correction() fix USING (system_id, segment, source_start, source_end)) fixed
        LEFT JOIN current_term_merge() merged USING (testset_id, term, lemma)"""


def build_term_statistics_sql(counts_relation: str, group_columns: str) -> str:
    """Return a query for each system's statistics on a term.

    `counts_relation` has a row for each combination of `group_columns`, system and lemma, with the columns `n` (the
    occurrence count) and `is_human`.
    """
    return f"""SELECT {group_columns}, system_id, sum(n)::INT AS occurrences, count(*)::INT AS equivalents,
            sum(CASE WHEN has_human AND NOT is_human THEN n * human_uses::INT END) / sum(n) AS agreement,
            max(CASE WHEN lemma = '' THEN 0 ELSE n END) / sum(n) AS consistency,
            sum(CASE WHEN lemma = '' THEN n ELSE 0 END)::INT AS not_found
        FROM (SELECT *, bool_or(is_human) OVER (PARTITION BY {group_columns}, lemma) AS human_uses,
            bool_or(is_human) OVER (PARTITION BY {group_columns}) AS has_human FROM {counts_relation})
        GROUP BY {group_columns}, system_id"""


_CORRECTED_EQUIVALENTS_SQL = f"({build_corrected_equivalents_sql('store.equivalent')})"
_LEMMA_COUNTS_SQL = f"""(SELECT testset_id, top.domain, term, kind, system_id, lemma, role = 'reference' AS is_human,
        count(*) AS n
    FROM {_CORRECTED_EQUIVALENTS_SQL} JOIN store.system USING (testset_id, system_id)
    JOIN store.segment USING (testset_id, segment) JOIN store.top_term top USING (testset_id, term)
    WHERE top.domain IS NULL OR top.domain = segment.domain GROUP BY ALL)"""
_NAME_JOINS = "JOIN store.testset USING (testset_id) JOIN store.system USING (testset_id, system_id)"
_TERM_COLUMNS = {"term": ("term", "The source term.")}

VIEWS += [
    View(
        "alignments",
        "A row for each link between a word or mark of the source and one of a translation.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {"segment": ("segment", "The segment's number, from 1.")}
        | {name: (name, comment) for name, comment in _OFFSET_COMMENTS.items()},
        f"""(SELECT testset_id, system_id, segment, {", ".join(f"unnest({n}) AS {n}" for n in _OFFSET_COMMENTS)}
        FROM store.alignment) {_NAME_JOINS}""",
    ),
    View(
        "terms",
        "A row for each system and top term of the test set, and for each top term of each domain.",
        TESTSET_COLUMNS
        | {"domain": ("domain", "The domain; NULL for the whole test set.")}
        | _TERM_COLUMNS
        | {"kind": ("kind", "keyword or expression.")}
        | SYSTEM_COLUMNS
        | {
            "occurrences": ("occurrences", "How often the term occurs in what the system translated."),
            "equivalents": ("equivalents", "In how many ways it is rendered; none found counts as one way."),
            "agreement": ("agreement", "The share of occurrences with an equivalent that a reference uses."),
            "consistency": ("consistency", "The share of occurrences with the commonest equivalent found."),
            "not_found": ("not_found", "The occurrences for which no equivalent was found."),
        },
        f"({build_term_statistics_sql(_LEMMA_COUNTS_SQL, 'testset_id, domain, term, kind')}) {_NAME_JOINS}",
    ),
    View(
        "equivalents",
        "A row for each occurrence of a top term and each translation, after corrections and merges.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | _TERM_COLUMNS
        | {
            "source_start": ("source_start", "Where the term starts in the source, in characters from 0."),
            "source_end": ("source_end", "Where it ends, end excluded."),
            "equivalent": ("nullif(form, '')", "The term's translation; NULL if none was found."),
            "lemma": ("nullif(lemma, '')", "What the forms of one equivalent are grouped by."),
            "mark": ("mark", "untranslated or unknown word, if it seems to be either."),
            "is_corrected": ("is_corrected", "Whether a person chose it."),
        },
        f"{_CORRECTED_EQUIVALENTS_SQL} {_NAME_JOINS} JOIN store.segment USING (testset_id, segment)",
    ),
]
