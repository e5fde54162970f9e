"""Schema for campaigns and their items. Answers are stored as ordinary judgments."""

from sqlalchemy import Boolean, Column

from mtassay.db.schema.base import TESTSET_COLUMNS, VIEWS, View, define_table, make_int_column, make_text_column

define_table(
    "campaign",
    make_int_column("campaign_id"),
    # A random value. Unlike the ID, it is never reused in another workspace or after a backup is restored.
    make_text_column("token"),
    make_text_column("name"),
    make_text_column("kind"),
    make_text_column("instructions"),
    make_text_column("sample"),
    Column("is_closed", Boolean, nullable=False),
    key=["campaign_id"],
)
define_table("campaign_rater", make_int_column("campaign_id"), make_text_column("rater"), key=["campaign_id", "rater"])
# An item copies its texts and survives deletion of its systems, so an answer never applies to different text.
define_table(
    "campaign_item",
    make_int_column("campaign_id"),
    make_int_column("item"),
    make_int_column("segment"),
    make_text_column("source"),
    make_int_column("first_id"),
    make_text_column("first_name"),
    make_text_column("first_text"),
    make_int_column("second_id", nullable=True),
    make_text_column("second_name", nullable=True),
    make_text_column("second_text", nullable=True),
    make_text_column("criterion", nullable=True),
    make_int_column("output_start", nullable=True),
    make_int_column("output_end", nullable=True),
    make_text_column("edit", nullable=True),
    key=["campaign_id", "item"],
)

_CAMPAIGN_COLUMNS = TESTSET_COLUMNS | {"campaign": ("campaign.name", "The campaign's name.")}

VIEWS += [
    View(
        "campaigns",
        "A row for each rater of each campaign.",
        _CAMPAIGN_COLUMNS
        | {
            "kind": ("kind", "scale, errors, preference or edits."),
            "sample": ("sample", "How the items were drawn."),
            "is_closed": ("is_closed", "Whether it takes no more answers."),
            "rater": ("rater", "Who is asked."),
        },
        """store.campaign JOIN store.testset USING (testset_id)
        LEFT JOIN store.campaign_rater USING (testset_id, campaign_id)""",
    ),
    View(
        "campaign_items",
        "A row for each item that was drawn for a campaign, with its texts as they were then.",
        _CAMPAIGN_COLUMNS
        | {
            "item": ("item", "The item's number, from 1."),
            "segment": ("segment", "The segment's number, from 1."),
            "source": ("source", "The source text."),
            "system": ("coalesce(one.name, first_name)", "The system whose translation is judged."),
            "text": ("first_text", "Its translation."),
            "other_system": ("coalesce(other.name, second_name)", "For a preference, the other system."),
            "other_text": ("second_text", "Its translation. A pair of identical ones is not asked."),
            "criterion": ("criterion", "For a scale or for errors, the criterion."),
            "edit": ("edit", "For an edit, its kind."),
            "output_start": ("output_start", "Where the edit starts in the text, in characters from 0."),
            "output_end": ("output_end", "Where it ends, end excluded."),
        },
        """store.campaign_item JOIN store.campaign USING (testset_id, campaign_id)
        JOIN store.testset USING (testset_id)
        LEFT JOIN store.system one ON one.system_id = first_id
        LEFT JOIN store.system other ON other.system_id = second_id""",
    ),
]
