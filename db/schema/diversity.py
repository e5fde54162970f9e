"""Schema for lexical diversity. The measures are not additive, so they are stored per output and per domain."""

from sqlalchemy import Column, Double

from mtassay.db.schema.base import (
    DERIVED,
    SYSTEM_COLUMNS,
    TESTSET_COLUMNS,
    VIEWS,
    View,
    define_table,
    make_int_column,
    make_text_column,
)

_COUNT_COMMENTS = {"tokens": "The number of words.", "types": "The number of distinct word forms."}
_MEASURE_COMMENTS = {
    "ttr": "Types over tokens.",
    "sttr": "The mean TTR of consecutive runs of 50 words.",
    "mattr": "The mean TTR of every run of 50 words.",
    "mtld": "The mean length of a run of words that keeps a TTR of 0.72.",
    "hdd": "The expected TTR of 42 words drawn at random.",
    "maas": "Maas's index. Lower is more varied.",
}

define_table(
    "word_variety",
    make_int_column("system_id"),
    make_text_column("domain", nullable=True),
    *map(make_int_column, _COUNT_COMMENTS),
    *(Column(name, Double) for name in _MEASURE_COMMENTS),
    key=["system_id", "domain"],
    info=DERIVED,
)
VIEWS.append(
    View(
        "diversity",
        "A row for each system or reference, over all that it translated, and a row for each of its domains.",
        TESTSET_COLUMNS
        | SYSTEM_COLUMNS
        | {"domain": ("domain", "The domain; NULL for the whole test set.")}
        | {name: (name, comment) for name, comment in (_COUNT_COMMENTS | _MEASURE_COMMENTS).items()},
        """store.word_variety JOIN store.testset USING (testset_id)
        JOIN store.system USING (testset_id, system_id)""",
    )
)
