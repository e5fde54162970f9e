"""The part of the migration to format 2 that removes the MQM penalty for creative reinterpretations."""

import math

import duckdb

from mtassay.measures.criteria import ERRORS, get_mqm_penalty, is_creative_reinterpretation

_REVIEW_KEY = ("testset_id", "system_id", "segment", "criterion", "rater")


def correct_mqm_penalties(connection: duckdb.DuckDBPyConnection) -> None:
    """Reweigh each rating that is the format 1 penalty of its error annotations. Any other was imported as a score."""
    key_columns = ", ".join(_REVIEW_KEY)
    reviews = connection.execute(
        f"""SELECT {key_columns}, score, list((coalesce(category, ''), coalesce(severity, 'neutral'), count))
        FROM store.rating JOIN store.error_mark USING ({key_columns})
        SEMI JOIN (FROM store.error_mark WHERE category ILIKE '%reinterpretation%') USING ({key_columns})
        WHERE criterion != ? GROUP BY ALL""",
        [ERRORS.name],
    ).fetchall()
    corrections = []
    for *key, score, annotations in reviews:
        penalty = sum(count * get_mqm_penalty(category, severity) for category, severity, count in annotations)
        overcharge = sum(
            count * get_mqm_penalty(None, severity)
            for category, severity, count in annotations
            if is_creative_reinterpretation(category)
        )
        if overcharge and math.isclose(score, penalty + overcharge, abs_tol=1e-6):
            corrections.append((round(penalty, 6), *key))
    if corrections:
        connection.execute(
            f"""UPDATE store.rating SET score = correction.score
            FROM (SELECT {", ".join(f"unnest(?) AS {column}" for column in ("score", *_REVIEW_KEY))}) correction
            WHERE {" AND ".join(f"rating.{column} = correction.{column}" for column in _REVIEW_KEY)}""",
            [list(column) for column in zip(*corrections, strict=True)],
        )
