"""A workspace's methods for annotation campaigns."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from mtassay.annotation.tasks import get_task
from mtassay.api.arguments import (
    Names,
    PathArgument,
    make_argument_error,
    parse_integer,
    parse_path,
    parse_paths,
    parse_replace,
    parse_value,
    parse_values,
)
from mtassay.api.data_frames import to_data_frame
from mtassay.api.selection import SelectionFilters, build_selection
from mtassay.api.workspace_base import WorkspaceBase
from mtassay.core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from mtassay.annotation.sampling import CampaignSample
    from mtassay.db.repositories.campaigns import Campaign
    from mtassay.ingest.import_summary import ImportSummary
    from mtassay.measures.criteria import Rubric
    from mtassay.queries.core.context import QueryContext
    from mtassay.queries.core.table import Table


class CampaignMethods(WorkspaceBase):
    def create_campaign(
        self,
        testset: str,
        name: str,
        *,
        kind: str,
        raters: Names,
        criterion: Names = None,
        scale: str | None = None,
        question: str = "",
        size: int = 50,
        divergent: float | None = None,
        with_references: bool = False,
        seed: int = 1,
        instructions: str = "",
        models: bool = False,
        **filters: Unpack[SelectionFilters],
    ) -> CampaignSample:
        """Sample and store a campaign. The options are those of `mtassay campaign new`."""
        from mtassay.annotation.campaigns import CampaignConfig, create_campaign
        from mtassay.annotation.sampling import SamplingPlan, sample_campaign_items
        from mtassay.db.repositories.catalog import make_not_found_error

        if unknown_names := filters.keys() - SelectionFilters.__annotations__:
            raise make_not_found_error("filter", min(unknown_names), list(SelectionFilters.__annotations__))
        if divergent is not None and not 0 <= parse_value("divergent", divergent, float) <= 100:
            raise make_argument_error("divergent", "a BLEU score from 0 to 100", divergent)
        criteria, rubric = _parse_criteria(parse_value("kind", kind, str), criterion, scale, question)
        plan = SamplingPlan(
            kind,
            parse_integer("size", size, 1),
            criteria,
            divergent,
            parse_value("with_references", with_references, bool),
            parse_integer("seed", seed, 0),
        )
        sample = sample_campaign_items(self._open_context(build_selection(testset, **filters)), plan)
        config = CampaignConfig(
            parse_value("name", name, str),
            kind,
            sample.items,
            sample.description,
            parse_values("raters", raters),
            parse_value("instructions", instructions, str),
            parse_value("models", models, bool),
            rubric,
        )
        create_campaign(self._storage, testset, config)
        return sample

    def list_campaigns(self, testset: str) -> DataFrame:
        """Return a row for each campaign of `testset`."""
        return to_data_frame(self.get_campaigns_table(testset))

    def get_campaigns_table(self, testset: str) -> Table:
        """As `list_campaigns`."""
        from mtassay.annotation.campaign_progress import build_campaigns_table

        return build_campaigns_table(self._open_context(build_selection(testset)))

    def get_campaign_progress(self, testset: str, name: str) -> DataFrame:
        """Return a row for each rater, with the number of answers."""
        return to_data_frame(self.get_campaign_progress_table(testset, name))

    def get_campaign_progress_table(self, testset: str, name: str) -> Table:
        """As `get_campaign_progress`."""
        from mtassay.annotation.campaign_progress import build_progress_table

        return build_progress_table(*self._open_campaign(testset, name))

    def get_rater_links(self, testset: str, name: str) -> dict[str, str]:
        """Return each rater's link by name, creating the missing access keys."""
        from mtassay.db.repositories.access_keys import RATER, AccessKeyStore

        campaign, key_store = self._open_campaign(testset, name)[1], AccessKeyStore(self.directory)
        base_url = key_store.get_base_url()
        return {
            rater: key_store.get_or_create(RATER, rater, campaign.id).build_url(base_url) for rater in campaign.raters
        }

    def add_raters(self, testset: str, name: str, raters: Names, *, models: bool = False) -> None:
        """Add `raters` to the campaign. `models` marks them as models."""
        from mtassay.annotation.campaigns import add_raters

        campaign = self._open_campaign(testset, name)[1]
        add_raters(self._storage, campaign, parse_values("raters", raters), parse_value("models", models, bool))

    def remove_rater(self, testset: str, name: str, rater: str) -> None:
        """Remove `rater` from the campaign, and keep their judgments."""
        from mtassay.annotation.campaigns import remove_rater

        remove_rater(self._storage, self._open_campaign(testset, name)[1], parse_value("rater", rater, str))

    def build_campaign_sheet(self, testset: str, name: str, rater: str) -> bytes:
        """Return the Excel workbook of `rater`."""
        from mtassay.exports.campaign_sheet import export_campaign_sheet

        return export_campaign_sheet(*self._open_campaign(testset, name), parse_value("rater", rater, str))

    def export_campaign_sheet(
        self, testset: str, name: str, rater: str, output: PathArgument, *, replace: bool = False
    ) -> Path:
        """Write the Excel workbook of `rater` to `output`, and return its path."""
        from mtassay.core.atomic_write import write_atomically

        path, workbook = parse_path("output", output), self.build_campaign_sheet(testset, name, rater)
        with write_atomically(path, parse_replace(replace)) as temporary_path:
            temporary_path.write_bytes(workbook)
        return path

    def import_campaign_sheets(
        self,
        testset: str,
        paths: PathArgument | Iterable[PathArgument],
        *,
        rater: str | None = None,
        replace: bool = False,
        encoding: str | None = None,
    ) -> ImportSummary:
        """Import the answers in the sheets at `paths`. `rater` overrides the rater that the sheets name."""
        from mtassay.annotation.sheet_import import import_campaign_sheets
        from mtassay.ingest.parsers.tables import read_raw_table

        if not (raw_tables := [read_raw_table(path, encoding) for path in parse_paths("paths", paths)]):
            raise InputError("paths is empty. Pass at least one sheet.")
        rater_name = None if rater is None else parse_value("rater", rater, str)
        return import_campaign_sheets(self._storage, testset, raw_tables, parse_replace(replace), rater_name)

    def close_campaign(self, testset: str, name: str, *, reopen: bool = False) -> None:
        """Stop accepting answers or, with `reopen`, accept them again."""
        from mtassay.annotation.campaigns import set_campaign_closed

        campaign = self._open_campaign(testset, name)[1]
        set_campaign_closed(self._storage, campaign, not parse_value("reopen", reopen, bool))

    def remove_campaign(self, testset: str, name: str) -> None:
        """Remove the campaign, and keep its judgments."""
        from mtassay.annotation.campaigns import remove_campaign

        remove_campaign(self._storage, self._open_campaign(testset, name)[1])

    def _open_campaign(self, testset: str, name: str) -> tuple[QueryContext, Campaign]:
        from mtassay.db.repositories.campaigns import require_campaign

        context = self._open_context(build_selection(testset))
        return context, require_campaign(context.db, context.testset, parse_value("name", name, str))


def _parse_criteria(
    kind: str, criterion: Names, scale: str | None, question: str
) -> tuple[tuple[str, ...], Rubric | None]:
    """Return the criteria of a campaign of `kind`, and the rubric that `scale` and `question` define."""
    from mtassay.ingest.score_import import parse_scale
    from mtassay.measures.criteria import Rubric

    field, names = get_task(kind).setup_fields.criteria, parse_values("criterion", criterion)
    if names and not field:
        raise InputError(f"--kind {kind} takes no --criterion.")
    if not (scale or question):
        return names or (field.defaults if field else ()), None
    if not field or not field.accepts_new:
        raise InputError(f"--kind {kind} takes no --scale or --question.")
    if not scale or len(names) != 1:
        raise InputError("A new criterion takes one --criterion and a --scale such as 1-5.")
    bounds = parse_scale(parse_value("scale", scale, str))
    return names, Rubric(names[0], parse_value("question", question, str), *bounds)
