"""A workspace's methods that import. Each stores all of its input or none, and then runs the pending jobs."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal

from mtassay.api.arguments import (
    PathArgument,
    parse_list,
    parse_optional_pair,
    parse_optional_path,
    parse_path,
    parse_paths,
    parse_replace,
    parse_string_mapping,
    parse_value,
    parse_values,
)
from mtassay.api.files import NamedPaths, parse_named_paths
from mtassay.api.text_columns import TextColumns, Texts
from mtassay.api.workspace_base import WorkspaceBase
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from mtassay.ingest.import_summary import ImportSummary

WideColumnType = Literal["raters", "criteria", "errors"]
UnlistedSegmentPolicy = Literal["clean", "unrated"]


class ImportMethods(WorkspaceBase):
    def import_texts(
        self,
        testset: str,
        *,
        pair: str | None = None,
        sources: Texts | None = None,
        references: Mapping[str, Texts] | None = None,
        systems: Mapping[str, Texts] | None = None,
        documents: Iterable[str | None] | None = None,
        domains: Iterable[str | None] | None = None,
        origlangs: Iterable[str | None] | None = None,
        families: Mapping[str, str] | None = None,
        allow_missing: bool = False,
        replace: bool = False,
    ) -> ImportSummary:
        """Import lists into `testset`, which is created if necessary, and score them.

        Each list has an item for each segment, in the test set's order. A new test set needs `pair`. With
        `allow_missing`, None or NaN marks a missing translation. `replace` lets other text replace what is stored.
        """
        from mtassay.core.languages import normalize_language_tag
        from mtassay.db.repositories.catalog import ENGINE, REFERENCE, find_testset
        from mtassay.ingest.pipeline import import_batch
        from mtassay.ingest.records import ImportBatch, validate_name

        name, may_replace = validate_name(parse_value("testset", testset, str), "test set"), parse_replace(replace)
        columns = TextColumns(allow_missing)
        source_texts = None if sources is None else columns.parse_texts("sources", sources)
        records = columns.parse_systems("references", references, REFERENCE)
        records += columns.parse_systems("systems", systems, ENGINE)
        if not columns.segment_count:
            raise InputError("There is nothing to import. Pass sources, references or systems.")
        language_codes = columns.parse_labels("origlangs", origlangs)
        tags = {code: normalize_language_tag(code) for code in set(language_codes or ()) if code}
        batch = ImportBatch(
            columns.segment_count,
            parse_optional_pair(pair),
            sources=source_texts,
            documents=columns.parse_labels("documents", documents),
            domains=columns.parse_labels("domains", domains),
            origlangs=language_codes and [tags.get(code or "") for code in language_codes],
            systems=records,
        )
        family_names = parse_string_mapping("families", families)
        stored_testset = find_testset(self._storage.open_snapshot(), name)
        if not stored_testset and not batch.pair:
            raise InputError(f"pair is required, since '{name}' is a new test set. Pass one such as 'en-de'.")
        if stored_testset and not may_replace:
            columns.check_length(f"the test set '{name}'", stored_testset.segment_count)
        summary = import_batch(self._storage, name, batch, may_replace, None, self._progress, family_names)
        return self._complete_import(summary)

    def import_files(
        self,
        testset: str,
        paths: PathArgument | Iterable[PathArgument] | None = None,
        *,
        pair: str | None = None,
        source: PathArgument | None = None,
        documents: PathArgument | None = None,
        references: NamedPaths = None,
        systems: NamedPaths = None,
        post_edits: NamedPaths = None,
        wmt: str | None = None,
        families: Mapping[str, str] | None = None,
        columns: Mapping[str, str] | None = None,
        sheet: str | None = None,
        has_header: bool = True,
        replace: bool = False,
        encoding: str | None = None,
        wordnet: PathArgument | None = None,
    ) -> ImportSummary:
        """Import text files into `testset` and score them, as `mtassay import` does.

        `paths` are files or directories that describe themselves. `references`, `systems` and `post_edits` are paths,
        or dicts from a system's name to its path. `columns` maps a table's headers to roles.
        """
        from mtassay.measures.text.identification import preload_model

        preload_model()

        from mtassay.ingest.pipeline import import_request
        from mtassay.ingest.request import ImportRequest

        request = ImportRequest(
            paths=parse_paths("paths", paths),
            pair=parse_optional_pair(pair),
            source=parse_optional_path("source", source),
            documents=parse_optional_path("documents", documents),
            references=parse_named_paths("references", references),
            systems=parse_named_paths("systems", systems),
            post_edits=parse_named_paths("post_edits", post_edits),
            encoding=encoding,
            sheet=sheet,
            columns=_parse_column_roles(columns),
            has_header=has_header,
            wmt=wmt,
        )
        summary = import_request(
            self._storage,
            parse_value("testset", testset, str),
            request,
            parse_replace(replace),
            parse_optional_path("wordnet", wordnet),
            self._progress,
            parse_string_mapping("families", families),
        )
        return self._complete_import(summary)

    def import_scores(
        self,
        testset: str,
        paths: PathArgument | Iterable[PathArgument],
        *,
        criterion: str | None = None,
        metric: str | None = None,
        scale: str | tuple[float, float] | None = None,
        system: str | None = None,
        rater: str | None = None,
        model: bool = False,
        lower_is_better: bool | None = None,
        description: str | None = None,
        wide: WideColumnType | None = None,
        unlisted: UnlistedSegmentPolicy | None = None,
        batches: PathArgument | None = None,
        columns: Mapping[str, str] | None = None,
        pair: str | None = None,
        sheet: str | None = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> ImportSummary:
        """Import human judgments or an external metric's scores. The options are those of `mtassay import-scores`."""
        from mtassay.api.campaign_sheets import import_scores_or_sheets
        from mtassay.ingest.judgment_records import ScoreOptions

        if not (score_paths := parse_paths("paths", paths)):
            raise InputError("paths is empty. Pass at least one file or directory.")
        options = ScoreOptions(
            criterion=criterion,
            metric=metric,
            scale=None if scale is None else _parse_scale(scale),
            system=system,
            rater=rater,
            by_model=parse_value("model", model, bool),
            lower_is_better=None if lower_is_better is None else parse_value("lower_is_better", lower_is_better, bool),
            description=description,
            wide=None if wide is None else parse_value("wide", wide, WideColumnType),
            unlisted=None if unlisted is None else parse_value("unlisted", unlisted, UnlistedSegmentPolicy),
            batches=parse_optional_path("batches", batches),
            encoding=encoding,
            sheet=sheet,
            columns=_parse_column_roles(columns),
            pair=parse_optional_pair(pair),
        )
        name = parse_value("testset", testset, str)
        summary = import_scores_or_sheets(
            self._storage, name, score_paths, options, parse_replace(replace), self._progress
        )
        return self._complete_import(summary, "The imported values")

    def import_glossary(
        self,
        testset: str,
        path: PathArgument,
        *,
        source_column: str | None = None,
        target_column: str | None = None,
        sheet: str | None = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> ImportSummary:
        """Add the terms of a table or a TBX termbase to the glossary or, with `replace`, replace the glossary."""
        from mtassay.api.completion import complete_glossary_import
        from mtassay.ingest.glossary_import import import_glossary
        from mtassay.ingest.records import ReaderOptions

        columns = {name: role for name, role in ((source_column, "source"), (target_column, "target")) if name}
        options = ReaderOptions(encoding=encoding, sheet=sheet, columns=columns)
        name, glossary_path = parse_value("testset", testset, str), parse_path("path", path)
        summary = import_glossary(self._storage, name, glossary_path, options, parse_replace(replace), self._progress)
        self._complete_write("The glossary entries")
        return complete_glossary_import(self._storage, summary, self._progress)

    def add_sample(self) -> None:
        """Add the sample test sets if they are absent. Their terms are computed when they are first needed."""
        from mtassay.api.sample import add_sample

        add_sample(self._storage, self._progress)


def _parse_column_roles(columns: Mapping[str, str] | None) -> dict[str, str]:
    return {header: role.lower() for header, role in parse_string_mapping("columns", columns).items()}


def _parse_scale(scale: str | tuple[float, float]) -> tuple[float, float]:
    from mtassay.ingest.score_import import parse_scale

    if isinstance(scale, str):
        return parse_scale(scale)
    expected = "the lowest and the highest score, as in (1, 5)"
    bounds = parse_values("Each bound of scale", parse_list("scale", scale, expected), float)
    if len(bounds) != 2 or not bounds[0] < bounds[1]:
        raise InputError(f"scale must be {expected}, not {bounds}.")
    return bounds[0], bounds[1]
