"""Subsets of the selected segments by the original language of their documents."""

from dataclasses import dataclass

from mtassay.core.languages import get_base_language
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import IN_SLICE_SQL, UNLABELED_GROUP, QueryContext
from mtassay.queries.core.table import DOCUMENT, DOMAIN, Column, Table

SOURCE_ORIGINAL, TRANSLATED, MIXED, UNKNOWN = "source-original", "translated", "mixed", "unknown"

ORIGLANG = Column("origlang", "Original language", "What the documents were first written in.")
PART = Column("part", "Part", "Source-original: the source is an original. Translated: it is itself a translation.")


@dataclass(frozen=True)
class OriginSubset:
    """`name` is a language, several languages joined by `+`, or `mixed` for all selected segments."""

    name: str
    origin_type: str
    context: QueryContext

    @property
    def origlangs(self) -> tuple[str, ...]:
        return self.context.selection.origlangs

    @property
    def label(self) -> str:
        return self.origin_type.capitalize() + (
            f" ({self.name})" if self.origin_type in (SOURCE_ORIGINAL, TRANSLATED) else ""
        )


def _group_original_languages(context: QueryContext) -> dict[str, list[str]]:
    """Return the original languages of the selected segments, keyed by origin type."""
    languages_by_type: dict[str, list[str]] = {SOURCE_ORIGINAL: [], TRANSLATED: [], UNKNOWN: []}
    source_language = get_base_language(context.testset.pair.source)
    for label in sorted(context.get_grouping("origlang").select_segments(context.filter_mask.nonzero()[0]).labels):
        origin_type = SOURCE_ORIGINAL if get_base_language(label) == source_language else TRANSLATED
        languages_by_type[UNKNOWN if label == UNLABELED_GROUP else origin_type].append(label)
    return languages_by_type


def _build_subset(context: QueryContext, origin_type: str, labels: list[str]) -> OriginSubset:
    return OriginSubset("+".join(labels), origin_type, context.with_selection(origlangs=tuple(labels)))


def split_by_direction(context: QueryContext) -> tuple[OriginSubset, OriginSubset] | None:
    """Return the source-original subset and the translated subset, or None unless both exist."""
    languages_by_type = _group_original_languages(context)
    if not (languages_by_type[SOURCE_ORIGINAL] and languages_by_type[TRANSLATED]):
        return None
    return _build_subset(context, SOURCE_ORIGINAL, languages_by_type[SOURCE_ORIGINAL]), _build_subset(
        context, TRANSLATED, languages_by_type[TRANSLATED]
    )


def list_origin_subsets(context: QueryContext) -> list[OriginSubset]:
    """Return one subset per language, one per origin type with several languages, and their union if there are
    several subsets.
    """
    subsets = []
    for origin_type, labels in _group_original_languages(context).items():
        subsets += [_build_subset(context, origin_type, [label]) for label in labels]
        if len(labels) > 1:
            subsets.append(_build_subset(context, origin_type, labels))
    if len(subsets) > 1:
        subsets.append(OriginSubset(MIXED, MIXED, context))
    return subsets


def has_original_languages(context: QueryContext) -> bool:
    return any(subset.origin_type in (SOURCE_ORIGINAL, TRANSLATED) for subset in list_origin_subsets(context))


@cache_by_text_revision
def build_document_table(context: QueryContext) -> Table:
    """Return one row for each distinct combination of document, original language and domain in the selection."""
    rows = context.fetch_rows(
        f"""SELECT document, origlang, domain, min(segment), count(*) FROM segment
        WHERE testset_id = $testset AND {IN_SLICE_SQL} GROUP BY ALL ORDER BY 4"""
    )
    size_columns = (Column("first", "First segment"), Column("segments", "Segments"))
    return Table.from_rows("Documents", (DOCUMENT, ORIGLANG, DOMAIN, *size_columns), rows)
