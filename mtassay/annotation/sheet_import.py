"""Import answers from campaign sheets. Each row's code identifies its item, so rows may be in any order."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

from mtassay.annotation.answers import RaterAnswer, check_campaign_open, load_answers, record_answers
from mtassay.annotation.controls import Control
from mtassay.annotation.rubrics import load_rubrics
from mtassay.annotation.sheets import RATER_COLUMN
from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError, make_file_error
from mtassay.core.formatting import format_count
from mtassay.db.repositories.campaigns import AnswersByKey, Assignment, Campaign, list_campaigns, load_items
from mtassay.db.repositories.catalog import TestSet, require_testset
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.import_summary import ImportSummary
from mtassay.ingest.parsers.tables import RawTable
from mtassay.ingest.readers.judgments.campaign_sheet import CODE_COLUMN
from mtassay.measures.criteria import Rubric


def import_campaign_sheets(
    workspace: Workspace,
    testset_name: str,
    raw_tables: Sequence[RawTable],
    may_replace: bool = False,
    rater: str | None = None,
) -> ImportSummary:
    """Import `raw_tables`; one invalid row rejects all of them. `rater` overrides the rater named in the sheets."""
    db = workspace.open_snapshot()
    testset = require_testset(db, testset_name)
    importers: dict[int, _CampaignImporter] = {}
    blank_count = 0
    for raw_table in raw_tables:
        for name in [CODE_COLUMN] if rater else [CODE_COLUMN, RATER_COLUMN]:
            if raw_table.find_column(name) is None:
                raise make_file_error(raw_table.origin, None, f"it is not a campaign sheet: it has no column '{name}'.")
        blank_count += _find_importer(db, testset, raw_table, importers).read_sheet(raw_table, rater, may_replace)
    summary = ImportSummary(testset.name, testset.segment_count)
    for importer in importers.values():
        if importer.parsed_answers:
            importer.store_answers(workspace, testset, summary)
    workspace.publish_journal()
    if blank_count:
        summary.notes.insert(0, f"Rows without an answer: {blank_count:,}.")
    return summary


def _find_importer(
    db: Database, testset: TestSet, raw_table: RawTable, importers: dict[int, _CampaignImporter]
) -> _CampaignImporter:
    """Return the importer of the campaign that has codes of `raw_table`. `importers` caches them by campaign ID."""
    codes = _read_codes(raw_table)
    if not codes:
        raise make_file_error(raw_table.origin, None, "no row has an answer.")
    for campaign in list_campaigns(db, testset.id):
        if campaign.id not in importers:
            importers[campaign.id] = _CampaignImporter(db, campaign)
        if not importers[campaign.id].assignments_by_code.keys().isdisjoint(codes):
            return importers[campaign.id]
    raise make_file_error(raw_table.origin, None, "its codes belong to no campaign of this test set.")


def _read_column(raw_table: RawTable, header: str) -> list[str]:
    """Return the stripped cells under `header`. They are all empty if `raw_table` has no such column."""
    index = raw_table.find_column(header)
    return ["" if index is None else (row[index] or "").strip() for row in raw_table.rows]


def _read_codes(raw_table: RawTable) -> list[str]:
    return [code.lower() for code in _read_column(raw_table, CODE_COLUMN)]


class _CampaignImporter:
    """Collects the answers to one campaign from any number of sheets, and stores them in one write."""

    def __init__(self, db: Database, campaign: Campaign) -> None:
        self._db, self._campaign = db, campaign
        active_items, withdrawn_items = load_items(db, campaign.id)
        self._withdrawn_items = set(withdrawn_items)
        assignments = (
            Assignment.from_item(campaign, item, is_swapped)
            for item in active_items + withdrawn_items
            for is_swapped in (False, True)
        )
        self.assignments_by_code = {assignment.code: assignment for assignment in assignments}
        self.parsed_answers: dict[tuple[str, int], RaterAnswer] = {}

    @cached_property
    def _stored_answers(self) -> AnswersByKey:
        return load_answers(self._db, self._campaign)

    @cached_property
    def _rubrics_by_name(self) -> dict[str, Rubric]:
        return load_rubrics(self._db, self._campaign.testset_id)

    def _build_control(self, assignment: Assignment) -> Control:
        return get_task(self._campaign.kind).build_question(assignment, self._rubrics_by_name).control

    def read_sheet(self, raw_table: RawTable, rater: str | None, may_replace: bool) -> int:
        """Add the answers in `raw_table` to `parsed_answers`, and return the number of unanswered rows."""
        check_campaign_open(self._campaign)
        codes = _read_codes(raw_table)
        first_assignment = next(filter(None, map(self.assignments_by_code.get, codes)))
        headers = [RATER_COLUMN, *(column.header for column in self._build_control(first_assignment).columns)]
        rows = zip(raw_table.line_numbers, codes, *(_read_column(raw_table, name) for name in headers), strict=True)
        blank_count = answered_count = 0
        for line_number, code, row_rater, *cells in rows:
            if not (code or row_rater or any(cells)):  # a comment row
                continue
            try:
                is_answered = self._read_row(code, rater or row_rater, cells, may_replace)
            except InputError as error:
                raise make_file_error(raw_table.origin, line_number, str(error)) from error
            if is_answered:
                answered_count += 1
            else:
                blank_count += 1
        if not answered_count:
            raise make_file_error(raw_table.origin, None, "no row has an answer.")
        return blank_count

    def _read_row(self, code: str, rater_name: str, cells: Sequence[str], may_replace: bool) -> bool:
        """Add the answer in `cells` to `parsed_answers`, and return whether there is one."""
        if not code:
            raise InputError("The row has no campaign code. Put the code back, or delete the row.")
        if not (assignment := self.assignments_by_code.get(code)):
            raise InputError(f"The campaign has no item with the code {code[:40]!r}.")
        control, item = self._build_control(assignment), assignment.item
        if (response := control.read_cells(cells)) is None:
            return False
        rater, answer = _resolve_rater(self._campaign, rater_name), control.parse_response(response)
        key = (rater, item.item)
        if key in self.parsed_answers and self.parsed_answers[key][2] != answer:
            raise InputError(f"An earlier row has another answer by {rater} to this item.")
        if item not in self._withdrawn_items and self._stored_answers.get(key, answer) != answer and not may_replace:
            raise InputError(f"{rater} has given another answer to this item. Use --replace to change it.")
        self.parsed_answers[key] = (rater, item, answer)
        return True

    def store_answers(self, workspace: Workspace, testset: TestSet, summary: ImportSummary) -> None:
        added: list[RaterAnswer] = []
        replaced: list[RaterAnswer] = []
        unchanged: list[RaterAnswer] = []
        withdrawn: list[RaterAnswer] = []
        for key, rater_answer in self.parsed_answers.items():
            _, item, answer = rater_answer
            if item in self._withdrawn_items:
                withdrawn.append(rater_answer)
            elif key not in self._stored_answers:
                added.append(rater_answer)
            else:
                (unchanged if self._stored_answers[key] == answer else replaced).append(rater_answer)
        record_answers(workspace, testset, self._campaign, added + replaced, withdrawn)
        for answers, entries in ((added, summary.added), (replaced, summary.replaced), (unchanged, summary.unchanged)):
            if answers:
                entries.append(f"{format_count(len(answers), 'answer')} to '{self._campaign.name}'")
        if withdrawn:
            summary.notes.append(
                f"Answers about text that has since been replaced or removed: {len(withdrawn):,}. They count in no "
                "figure, and are kept with that text in the view set_aside_judgments."
            )


def _resolve_rater(campaign: Campaign, name: str) -> str:
    name = unicodedata.normalize("NFC", name).strip()
    if name in campaign.raters:
        return name
    matches = [rater for rater in campaign.raters if rater.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(f"'{name[:60]}' is no rater of '{campaign.name}'. Add them to the campaign first.")
    return matches[0]
