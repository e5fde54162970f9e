"""The campaigns behind the sample's ratings, which a user can join to compare their own answers."""

from mtassay.annotation.campaigns import CampaignConfig, store_campaign
from mtassay.db.repositories.campaigns import CampaignItem
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.workspace import WriteTransaction

_TRANSLATIONS_CTE = """WITH named AS (
    SELECT segment, source, system_id, name, text FROM translation JOIN segment USING (testset_id, segment)
    JOIN system USING (testset_id, system_id) WHERE testset_id = $testset AND role = 'engine')"""
_RATED_ITEMS_SQL = """SELECT DISTINCT named.*, NULL, NULL, NULL, criterion
    FROM named JOIN rating USING (system_id, segment)
    WHERE criterion IN ({}) ORDER BY criterion DESC, segment, name"""
_PAIR_ITEMS_SQL = """SELECT a.*, b.system_id, b.name, b.text FROM named a JOIN named b USING (segment)
    WHERE a.name < b.name AND segment IN (SELECT segment FROM preference WHERE testset_id = $testset)
    ORDER BY segment, a.name, b.name"""
_EDIT_ITEMS_SQL = """SELECT DISTINCT named.*, NULL, NULL, NULL, NULL, output_start, output_end, kind
    FROM named JOIN verdict USING (system_id, segment)
    ORDER BY name, segment, output_start, output_end, kind"""
# (name, campaign kind, sample description, annotation pass count, item query)
_CAMPAIGNS: list[tuple[str, str, str, int, str]] = [
    ("Edits worth making", "edits", "15 edits of each system", 3, _EDIT_ITEMS_SQL),
    ("Errors", "errors", "10 segments of all systems", 2, _RATED_ITEMS_SQL.format("'errors'")),
    ("Side by side", "preference", "16 segments of all systems", 2, _PAIR_ITEMS_SQL),
    (
        "Fluency and adequacy",
        "scale",
        "20 segments of all systems",
        2,
        _RATED_ITEMS_SQL.format("'fluency', 'adequacy'"),
    ),
]


def store_sample_campaigns(transaction: WriteTransaction, testset: TestSet) -> None:
    for name, kind, sample_description, pass_count, query in _CAMPAIGNS:
        rows = transaction.fetch_rows(f"{_TRANSLATIONS_CTE} {query}", testset=testset.id)
        items = [CampaignItem(number, *row) for number, row in enumerate(rows, 1)]
        raters = [f"model pass {number}" for number in range(1, pass_count + 1)]
        description = f"{sample_description} (10 to 15 words), drawn with seed 1."
        store_campaign(transaction, testset, CampaignConfig(name, kind, items, description, raters, are_models=True))
