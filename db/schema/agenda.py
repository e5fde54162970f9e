"""Schema for saved dashboard views. They belong to no test set, so deleting a test set keeps them."""

from mtassay.db.schema.base import VIEWS, View, define_table, make_int_column, make_text_column

define_table(
    "saved_view",
    make_text_column("view_id"),
    make_int_column("place"),
    make_text_column("title"),
    make_text_column("note"),
    make_text_column("page"),
    make_text_column("query"),
    key=["view_id"],
    has_testset=False,
)

VIEWS.append(
    View(
        "agenda",
        "A row for each saved view of the dashboard.",
        {
            "position": ("row_number() OVER (ORDER BY place, view_id)", "Its place on the agenda, from 1."),
            "title": ("title", "The title that it was saved under."),
            "note": ("nullif(note, '')", "The note that goes with it."),
            "link": ("'/' || replace(page, 'overview', '') || '?' || query", "Its path on the server."),
        },
        "current_saved_view()",
    )
)
