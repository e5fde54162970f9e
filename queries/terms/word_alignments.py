"""Word alignments between the source and each translation."""

import numpy as np

from mtassay.db.repositories.terms import OFFSET_COLUMNS
from mtassay.db.storage.database import flatten_list_column, to_numpy
from mtassay.queries.core.context import QueryContext
from mtassay.queries.core.table import SEGMENT, SYSTEM, Column, Table
from mtassay.queries.terms.term_selection import require_finished_job


def build_alignments_table(context: QueryContext) -> Table:
    """Build a table of aligned word pairs. Offsets are zero-based character indices, with the end exclusive."""
    require_finished_job(context)
    columns = (SYSTEM, SEGMENT, *(Column(name, name.replace("_", " ").capitalize()) for name in OFFSET_COLUMNS))
    data: dict[str, list] = {column.name: [] for column in columns}
    for system in context.selected_systems:
        alignment_rows = context.fetch_arrow(
            "FROM alignment WHERE system_id = $system ORDER BY segment", system=system.id
        )
        if len(alignment_rows):
            values, offsets = zip(*(flatten_list_column(alignment_rows[name]) for name in OFFSET_COLUMNS), strict=True)
            segments = np.repeat(to_numpy(alignment_rows["segment"]), np.diff(offsets[0]))
            selected_mask = context.filter_mask[segments - 1]
            data["system"] += [system.name] * int(selected_mask.sum())
            for name, cells in zip(("segment", *OFFSET_COLUMNS), (segments, *values), strict=True):
                data[name] += cells[selected_mask].tolist()
    return Table("Word alignments", columns, data)


def find_aligned_spans(
    context: QueryContext, source_spans: list[tuple[int, int, int, int]]
) -> list[list[tuple[int, int]]]:
    """Return the aligned target spans for each (system id, segment, start, end) in `source_spans`."""
    rows = context.fetch_rows(
        f"""SELECT system_id, segment, {", ".join(OFFSET_COLUMNS)} FROM alignment
        WHERE testset_id = $testset AND segment IN (SELECT unnest($segments::INT[]))""",
        segments=[source_span[1] for source_span in source_spans],
    )
    links = {row[:2]: row[2:] for row in rows}
    return [
        sorted(
            {
                (target_start, target_end)
                for source_start, source_end, target_start, target_end in zip(
                    *links.get((system_id, segment), ()), strict=True
                )
                if source_start < end and source_end > start
            }
        )
        for system_id, segment, start, end in source_spans
    ]
