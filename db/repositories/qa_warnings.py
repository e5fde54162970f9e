"""Warnings for QA issues that affect a system's entire output, shown by the import and the Overview page."""

from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.database import Database

MIN_WARNING_RATE = 0.05


def list_output_warnings(db: Database, testset: TestSet) -> list[tuple[str, str]]:
    """Return (system name, warning message) pairs for `testset`."""
    rows = db.fetch_rows(
        """SELECT name, kind, min(detail), count(*), any_value(coverage)
        FROM flag JOIN system USING (system_id)
        WHERE flag.testset_id = $testset AND kind IN ('wrong_language', 'shifted', 'copied', 'empty')
        GROUP BY ALL ORDER BY ALL""",
        testset=testset.id,
    )
    templates = {
        "wrong_language": "{name} may be in the wrong language. {detail}",
        "shifted": "{name} may be shifted. {detail}",
        "copied": "{name} copies the source in {count:,} of {total:,} segments.",
        "empty": "{name} is empty in {count:,} of {total:,} segments.",
    }
    return [
        (name, templates[issue_type].format(name=name, detail=detail, count=count, total=segment_count))
        for name, issue_type, detail, count, segment_count in rows
        if issue_type in ("wrong_language", "shifted") or count >= MIN_WARNING_RATE * segment_count
    ]
