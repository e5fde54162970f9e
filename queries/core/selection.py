"""The user's selection of data, which the sidebar edits, the URL stores and command-line flags specify."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Selection:
    """An empty tuple selects all values. `min_words` and `max_words` are inclusive bounds on the source word count."""

    testset: str
    systems: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    origlangs: tuple[str, ...] = ()
    min_words: int | None = None
    max_words: int | None = None

    @property
    def has_segment_filters(self) -> bool:
        has_length_filter = self.min_words is not None or self.max_words is not None
        return bool(self.domains or self.documents or self.origlangs or has_length_filter)
