"""A workspace's methods that rename, remove, label and derive."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mtassay.api.arguments import (
    Names,
    PathArgument,
    parse_path,
    parse_replace,
    parse_string_mapping,
    parse_value,
    parse_values,
    to_items,
)
from mtassay.api.workspace_base import WorkspaceBase
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.ingest.import_summary import ImportSummary
    from mtassay.ingest.labeling import SegmentLabel


class EditMethods(WorkspaceBase):
    def rename_testset(self, testset: str, new_name: str) -> None:
        """Rename `testset`."""
        from mtassay.ingest.management import rename_testset

        rename_testset(self._storage, parse_value("testset", testset, str), parse_value("new_name", new_name, str))

    def rename_system(self, testset: str, system: str, new_name: str) -> None:
        """Rename `system`, and its post-edit with it."""
        from mtassay.ingest.management import rename_system

        rename_system(
            self._storage, parse_value("testset", testset, str), system, parse_value("new_name", new_name, str)
        )
        self._complete_write()

    def count_judgments(self, testset: str) -> int:
        """Return the number of judgments that `remove_testset` would delete."""
        from mtassay.db.repositories.catalog import require_testset
        from mtassay.db.repositories.deletion import count_judgments

        db = self._storage.open_snapshot()
        return count_judgments(db, require_testset(db, parse_value("testset", testset, str)))

    def remove_testset(self, testset: str, *, discard_judgments: bool = False) -> None:
        """Remove `testset`. One that has judgments is removed only with `discard_judgments`."""
        from mtassay.ingest.management import remove_testset

        judgment_count = self.count_judgments(testset)
        if judgment_count and not parse_value("discard_judgments", discard_judgments, bool):
            raise InputError(
                f"'{testset}' has {judgment_count:,} judgments, which would be lost. Pass discard_judgments=True."
            )
        remove_testset(self._storage, testset)

    def remove_system(self, testset: str, system: str) -> int:
        """Remove `system`, and return the number of its judgments, which move to the view `set_aside_judgments`."""
        from mtassay.ingest.management import remove_system

        archived_count = remove_system(self._storage, parse_value("testset", testset, str), system)
        self._complete_write()
        return archived_count

    def set_families(self, testset: str, families: Mapping[str, str]) -> None:
        """Set the family of each system in `families`. An empty family clears it."""
        from mtassay.ingest.management import set_families

        set_families(self._storage, parse_value("testset", testset, str), parse_string_mapping("families", families))

    def label_engines(self, testset: str, engines: Names, *, family: str) -> None:
        """Put `engines` into `family`. An empty family clears it."""
        from mtassay.db.repositories.catalog import ENGINE, list_systems, require_system, require_testset

        db = self._storage.open_snapshot()
        systems = list_systems(db, require_testset(db, parse_value("testset", testset, str)).id)
        stored_engines = [system for system in systems if system.role == ENGINE]
        names = [require_system(stored_engines, name, "engine").name for name in parse_values("engines", engines)]
        self.set_families(testset, dict.fromkeys(names, parse_value("family", family, str)))

    def label_segments(
        self,
        testset: str,
        *,
        documents: Names = None,
        segments: int | str | Iterable[int | str] | None = None,
        origlang: str | None = None,
        domain: str | None = None,
    ) -> int:
        """Set the `origlang`, the `domain` or both, and return the number of segments that changed.

        `segments` are numbers from 1, or inclusive ranges such as "1-100". An empty label clears the stored one.
        """
        from mtassay.ingest.labeling import SegmentLabel, parse_segment_range

        ranges = to_items(segments)
        targets = [*parse_values("documents", documents), *(parse_segment_range(str(item)) for item in ranges)]
        if not targets or (origlang is None and domain is None):
            raise InputError("Pass documents or segments, with origlang, domain or both.")
        parse_values("origlang and domain", [label for label in (origlang, domain) if label is not None])
        return self._store_labels(testset, [SegmentLabel(target, origlang, domain) for target in targets])

    def import_labels(self, testset: str, path: PathArgument, *, encoding: str | None = None) -> int:
        """As `label_segments`, from a table with the column document, and origlang, domain or both."""
        from mtassay.ingest.labeling import read_labels

        return self._store_labels(testset, read_labels(parse_path("path", path), encoding))

    def derive_system(
        self,
        testset: str,
        name: str,
        take: Mapping[str, str],
        *,
        otherwise: str | None = None,
        replace: bool = False,
    ) -> ImportSummary:
        """Add the system `name`. It takes each document from the engine that `take` has for its original language, or
        else from the engine `otherwise`.
        """
        from mtassay.ingest.derived_systems import derive_system

        summary = derive_system(
            self._storage,
            parse_value("testset", testset, str),
            parse_value("name", name, str),
            map_languages_to_engines(parse_string_mapping("take", take).items()),
            otherwise,
            parse_replace(replace),
            self._progress,
        )
        return self._complete_import(summary)

    def _store_labels(self, testset: str, labels: Sequence[SegmentLabel]) -> int:
        from mtassay.ingest.labeling import label_segments

        changed_count = label_segments(self._storage, parse_value("testset", testset, str), labels)
        self._complete_write("The labels")
        return changed_count


def map_languages_to_engines(assignments: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return the engines by normalized language tag. Raise `InputError` if a language has two."""
    from mtassay.core.languages import normalize_language_tag

    engines_by_language: dict[str, str] = {}
    for code, engine in assignments:
        if engines_by_language.setdefault(normalize_language_tag(code), engine) != engine:
            raise InputError(f"Two engines are chosen for {code}.")
    return engines_by_language
