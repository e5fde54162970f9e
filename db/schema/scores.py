"""Schema for computed scores, edits and imported metric scores, and the macros that aggregate statistics.

`reference_set` is a reference's system ID, 0 for all references together, or -1 for none.
"""

from sqlalchemy import ARRAY, Boolean, Column, Double, Integer, Text

from mtassay.db.repositories.imported_scores import VALID_SCORES_SQL
from mtassay.db.repositories.scores import MACRO_METRIC_NAMES
from mtassay.db.schema.base import (
    DERIVED,
    DIMENSION_JOINS,
    MACROS,
    SEGMENT_COLUMNS,
    SYSTEM_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    build_substring_sql,
    define_table,
    make_import_column,
    make_int_column,
    make_text_column,
)
from mtassay.measures.metrics import LEXICAL_METRIC_NAMES, METRICS
from mtassay.measures.metrics.ter_search import EDIT_KINDS

# The provenance of one system's scores on one computed metric.
define_table(
    "scoring",
    make_int_column("system_id"),
    make_int_column("reference_set"),
    make_text_column("metric"),
    make_text_column("signature"),
    Column("reference_ids", ARRAY(Integer), nullable=False),
    make_text_column("text_digest"),  # of the output, the references and, if the metric reads it, the source
    make_text_column("settings_digest"),
    key=["system_id", "reference_set", "metric"],
    info=DERIVED,
)
define_table(
    "metric_score",
    make_int_column("system_id"),
    make_int_column("reference_set"),
    make_text_column("metric"),
    make_int_column("segment"),
    Column("statistics", ARRAY(Double), nullable=False),
    Column("score", Double),  # NULL for a metric that `segment_score` has
    key=["system_id", "reference_set", "metric"],
    is_key_unique=False,
    info=DERIVED,
)
_SCORE_COLUMNS = {name: (name, f"The segment's {METRICS[name].label}.") for name in LEXICAL_METRIC_NAMES} | {
    f"{name}_stats": (f"{name}_stats", f"What the macro {name}() sums for a corpus score.")
    for name in MACRO_METRIC_NAMES
}
# The columns of the public views, materialized: pivoting `metric_score` at query time is 6 to 30 times slower.
define_table(
    "segment_score",
    make_int_column("system_id"),
    make_int_column("reference_set"),
    make_int_column("segment"),
    *(Column(name, Double) for name in LEXICAL_METRIC_NAMES),
    *(Column(f"{name}_stats", ARRAY(Double)) for name in MACRO_METRIC_NAMES),
    key=["system_id", "reference_set"],
    is_key_unique=False,
    info=DERIVED,
)
define_table(
    "edit",
    make_int_column("system_id"),
    make_int_column("reference_set"),
    make_int_column("segment"),
    make_int_column("reference_id"),
    make_int_column("kind"),  # an index into EDIT_KINDS
    *map(make_int_column, ("output_start", "output_end", "reference_start", "reference_end")),
    key=["system_id", "reference_set", "segment"],
    is_key_unique=False,
    info=DERIVED,
)
define_table("outside_metric", make_text_column("metric"), make_int_column("direction"), key=["metric"])
# The provenance of one system's scores on one imported metric. `db.repositories.imported_scores` interprets it.
define_table(
    "outside_scoring",
    make_int_column("system_id"),
    make_text_column("metric"),
    make_text_column("signature"),  # the metric's name as imported
    Column("reference_ids", ARRAY(Integer), nullable=False),
    Column("reference_digests", ARRAY(Text), nullable=False),
    Column("are_references_known", Boolean, nullable=False),
    make_text_column("source_digest", nullable=True),  # NULL if the scores do not depend on the source
    make_text_column("output_digest"),
    make_import_column(),
    key=["system_id", "metric"],
)
define_table(
    "outside_score",
    make_int_column("system_id"),
    make_int_column("segment", nullable=True),  # NULL for a system-level score
    make_text_column("metric"),
    Column("score", Double, nullable=False),
    make_import_column(),
    key=["system_id", "segment", "metric"],
    is_key_unique=False,
)

_ALL_REFERENCES_JOIN = """JOIN (SELECT testset_id, min(reference_set) AS reference_set
    FROM store.scoring WHERE reference_set >= 0 GROUP BY ALL) USING (testset_id, reference_set)"""

VIEWS += [
    View(
        "segment_scores",
        "A row for each scored translation, against all references together.",
        TESTSET_COLUMNS | SYSTEM_COLUMNS | SEGMENT_COLUMNS | _SCORE_COLUMNS,
        f"store.segment_score {_ALL_REFERENCES_JOIN} {DIMENSION_JOINS}",
    ),
    View(
        "segment_scores_by_reference",
        "A row for each scored translation and single reference.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {"reference": ("used.name", "The reference scored against.")}
        | SEGMENT_COLUMNS
        | _SCORE_COLUMNS,
        f"store.segment_score {DIMENSION_JOINS} JOIN store.system used ON used.system_id = reference_set",
    ),
    View(
        "plugin_scores",
        "A row for each score of a computed metric that segment_scores has no column for.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "metric": ("metric", "The metric's name."),
            "score": ("nullif(score, 'NaN')", "The segment's score, against all references if the metric reads any."),
            "signature": ("signature", "The metric's settings and version."),
        },
        f"""(FROM store.metric_score WHERE score IS NOT NULL)
        JOIN (FROM store.scoring
            QUALIFY reference_set = min(reference_set) OVER (PARTITION BY testset_id, metric))
        USING (testset_id, system_id, reference_set, metric) {DIMENSION_JOINS}""",
    ),
    View(
        "edits",
        "A row for each TER edit between an output and its nearest reference.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {
            "reference": ("used.name", "The reference that needed fewest edits."),
            "kind": (
                f"{list(EDIT_KINDS)}[kind + 1]",
                "insertion (an extra word), deletion (a missing word), substitution or shift.",
            ),
            "output_words": (build_substring_sql("output.text", "output_start", "output_end"), "The output's words."),
            "reference_words": (
                build_substring_sql("wanted.text", "reference_start", "reference_end"),
                "The reference's words.",
            ),
            "output_start": ("output_start", "Where the edit starts in the output, in characters from 0."),
            "output_end": ("output_end", "Where it ends, end excluded."),
        },
        f"""store.edit {_ALL_REFERENCES_JOIN} {DIMENSION_JOINS}
        JOIN store.translation output USING (testset_id, system_id, segment)
        JOIN store.system used ON used.system_id = reference_id
        JOIN (SELECT system_id, segment, text FROM store.translation
            SEMI JOIN (FROM store.system WHERE role = 'reference') USING (system_id)) wanted
        ON wanted.system_id = reference_id AND wanted.segment = edit.segment""",
    ),
    View(
        "imported_scores",
        "A row for each score of an imported metric, such as COMET, whose source and references are unchanged.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | SEGMENT_COLUMNS
        | {"metric": ("metric", "The metric's name."), "score": ("score", "The score, as imported.")},
        f"""{VALID_SCORES_SQL} JOIN store.testset USING (testset_id)
        JOIN store.system USING (testset_id, system_id)
        LEFT JOIN store.segment USING (testset_id, segment)""",
    ),
]


def _build_sum_sql(position: int) -> str:
    return f"sum(stats[{position}])"


def _build_bleu_sql() -> str:
    def build_precision_sql(order: int) -> str:
        zero_match_count = " + ".join(
            f"({_build_sum_sql(3 + lower_order)} = 0)::INT" for lower_order in range(order + 1)
        )
        return (
            f"coalesce(nullif({_build_sum_sql(3 + order)}, 0), 0.5 "
            f"^ ({zero_match_count})) / {_build_sum_sql(7 + order)}"
        )

    brevity_penalty = f"exp(least(1 - {_build_sum_sql(2)} / {_build_sum_sql(1)}, 0))"
    product = " * ".join(map(build_precision_sql, range(4)))
    return (
        f"CASE WHEN {_build_sum_sql(3)} = 0 OR {_build_sum_sql(10)} = "
        f"0 THEN 0 ELSE 100 * {brevity_penalty} * ({product}) ^ 0.25 END"
    )


def _build_chrf_sql() -> str:
    def build_match_rate_sql(denominator_offset: int) -> str:
        rates = (
            f"{_build_sum_sql(3 * order + 3)} / greatest({_build_sum_sql(3 * order + denominator_offset)}, 1)"
            for order in range(6)
        )
        return f"({' + '.join(rates)})"

    effective_order_count = " + ".join(f"({_build_sum_sql(3 * order + 1)} > 0)::INT" for order in range(6))
    precision, recall = build_match_rate_sql(1), build_match_rate_sql(2)
    score = f"500 * {precision} * {recall} / (4 * {precision} + {recall}) / ({effective_order_count})"
    return f"CASE WHEN {_build_sum_sql(3)} = 0 THEN 0 ELSE {score} END"


_EDIT_RATE_SQL = f"100 * {_build_sum_sql(1)} / nullif({_build_sum_sql(2)}, 0)"
MACROS += [f"bleu(stats) AS {_build_bleu_sql()}", f"chrf(stats) AS {_build_chrf_sql()}"]
MACROS += [f"ter(stats) AS {_EDIT_RATE_SQL}", f"wer(stats) AS {_EDIT_RATE_SQL}"]
