"""A preview of the first and last rows of a batch, before it is imported."""

import pyarrow as pa
import streamlit as st

from mtassay.core.formatting import format_count
from mtassay.core.system_roles import ENGINE, REFERENCE
from mtassay.ingest.records import ImportBatch
from mtassay.pages.components import display, uploads

_HEAD_ROW_COUNT, _TAIL_ROW_COUNT = 40, 10


def render_preview(batch: ImportBatch) -> None:
    """Render the first and last rows of `batch`. The last rows reveal misaligned lines."""
    roles = [record.role for record in batch.systems]
    count_texts = (
        format_count(batch.size, "segment"),
        format_count(roles.count(ENGINE), "system"),
        format_count(roles.count(REFERENCE), "reference"),
    )
    display.render_section_heading("Preview", " · ".join(count_texts))
    rows = sorted({*range(batch.size)[:_HEAD_ROW_COUNT], *range(batch.size)[-_TAIL_ROW_COUNT:]})
    labels = {"Document": batch.documents, "Domain": batch.domains, "Source": batch.sources}
    columns = [(label, cells) for label, cells in labels.items() if cells]
    columns += [
        (
            f"{system_record.name} (reference)"
            if system_record.role == REFERENCE != system_record.name.lower()
            else system_record.name,
            system_record.lines,
        )
        for system_record in batch.systems
    ]
    cells = {f"c{n}": pa.array([lines[row] for row in rows], pa.string()) for n, (_, lines) in enumerate(columns)}
    column_config = {
        key: st.column_config.TextColumn(label, width=110 if label in ("Document", "Domain") else 260)
        for key, (label, _) in zip(cells, columns, strict=True)
    }
    st.dataframe(
        pa.table({"#": [row + 1 for row in rows], **cells}),
        column_config={"#": st.column_config.NumberColumn(width=50, pinned=True), **column_config},
        height=min(310, 38 + 30 * len(rows)),
        row_height=30,
        placeholder="(missing)",
    )
    display.render_notes(map(uploads.to_browser_message, batch.notes))
