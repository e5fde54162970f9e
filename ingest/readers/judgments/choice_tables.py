"""Read pairwise preferences, WMT rankings of up to five systems, and verdicts on edits."""

from collections.abc import Iterator, Sequence
from itertools import combinations, count, takewhile

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import Judgments, Preference, Verdict
from mtassay.ingest.parsers.tables import normalize_name, parse_number
from mtassay.ingest.readers.judgments.error_table import (
    SPAN_END_HEADERS,
    SPAN_START_HEADERS,
    SPAN_TEXT_HEADERS,
    resolve_span,
)
from mtassay.ingest.readers.judgments.judgment_table import JudgmentTable, build_table_reader, parse_boolean
from mtassay.measures.metrics.ter_search import EDIT_KINDS

_SYSTEM_A_HEADERS, _SYSTEM_B_HEADERS = ("system a", "system 1", "a", "left"), ("system b", "system 2", "b", "right")
_WINNER_HEADERS = ("better", "winner", "preference", "preferred", "choice", "best")
_CHOICES_BY_ANSWER = {
    **dict.fromkeys(("a", "systema", "abetter", "aisbetter", "left", "first", "system1", ">"), 1),
    **dict.fromkeys(("b", "systemb", "bbetter", "bisbetter", "right", "second", "system2", "<"), -1),
    **dict.fromkeys(("equal", "tie", "tied", "same", "identical", "both", "neither", "draw", "="), 0),
}
_WOULD_FIX_HEADERS = ("would fix", "would change", "would you change this", "verdict", "fix", "change")
_EDIT_TYPE_HEADERS = ("kind", "edit kind", "edit type", "edit", "type")


def _has_columns(table: JudgmentTable, *synonym_groups: Sequence[str]) -> bool:
    return all(table.raw_table.find_column(*synonyms) is not None for synonyms in synonym_groups)


def read_preferences(table: JudgmentTable) -> Judgments:
    """Read pairwise preferences. An answer is A, B, equal or the better system's name. Blank answers are skipped."""
    preferences = []
    columns = (
        table.get_cells(table.raw_table.find_column(*names))
        for names in (_SYSTEM_A_HEADERS, _SYSTEM_B_HEADERS, _WINNER_HEADERS)
    )
    for row_index, (name_a, name_b, answer) in enumerate(zip(*columns, strict=True)):
        if answer:
            system_a, system_b = (
                table.lookup.require_system(name, table.origin, table.raw_table.line_numbers[row_index])
                for name in (name_a, name_b)
            )
            choice = {system_a: 1, system_b: -1}.get(
                table.lookup.find_system(answer) or "", _CHOICES_BY_ANSWER.get(normalize_name(answer))
            )
            if choice is None:
                raise table.build_error(
                    row_index, f"expected {system_a}, {system_b}, A, B or equal, not {answer[:60]!r}."
                )
            preferences.append(_build_preference(table, row_index, system_a, system_b, choice))
    return _deduplicate_preferences(table, preferences)


def read_rankings(table: JudgmentTable) -> Judgments:
    """Convert each ranking to a preference for every pair of systems in it. A lower rank is better, and -1 is
    unranked.
    """
    raw_table, preferences = table.raw_table, []
    column_pairs = ((raw_table.find_column(f"system{n}Id"), raw_table.find_column(f"system{n}rank")) for n in count(1))
    columns = [
        (table.get_cells(system_a), table.get_cells(system_b))
        for system_a, system_b in takewhile(lambda column_pair: None not in column_pair, column_pairs)
    ]
    pairs = list(
        zip(
            table.get_cells(raw_table.find_column("srclang")),
            table.get_cells(raw_table.find_column("trglang")),
            strict=True,
        )
    )
    matching_pairs = {pair for pair in set(pairs) if len(set(pairs)) == 1 or table.lookup.matches_pair(*pair)}
    if skipped_count := sum(pair not in matching_pairs for pair in pairs):
        table.notes.append(f"Rows of other language pairs, left out: {skipped_count:,}.")
    for row_index in (row_index for row_index, pair in enumerate(pairs) if pair in matching_pairs):
        system_ranks = [
            (system, rank)
            for names, ranks in columns
            if (rank := parse_number(ranks[row_index], table.origin, raw_table.line_numbers[row_index])) is not None
            and rank > 0
            for system in _iter_system_names(table, row_index, names[row_index])
        ]
        for (system_a, rank_a), (system_b, rank_b) in combinations(system_ranks, 2):
            preferences.append(
                _build_preference(table, row_index, system_a, system_b, (rank_a < rank_b) - (rank_a > rank_b))
            )
    return _deduplicate_preferences(table, preferences)


def _iter_system_names(table: JudgmentTable, row_index: int, cell: str) -> Iterator[str]:
    """Yield the systems in `cell`. Systems with identical output were ranked together, and are joined by `+`."""
    for name in [cell] if cell in table.lookup.roles else cell.split("+"):
        yield table.lookup.require_system(name, table.origin, table.raw_table.line_numbers[row_index])


def _build_preference(table: JudgmentTable, row_index: int, system_a: str, system_b: str, choice: int) -> Preference:
    if system_a == system_b:
        raise table.build_error(row_index, f"{system_a} is compared with itself.")
    segment = table.resolve_segment(row_index, system_a)
    table.lookup.check_translated(system_b, segment, table.origin, table.raw_table.line_numbers[row_index])
    return Preference(
        min(system_a, system_b),
        max(system_a, system_b),
        segment,
        table.resolve_rater(row_index),
        choice if system_a < system_b else -choice,
    )


def _deduplicate_preferences(table: JudgmentTable, preferences: list[Preference]) -> Judgments:
    latest_preferences = {preference[:-1]: preference for preference in preferences}
    if duplicate_count := len(preferences) - len(latest_preferences):
        if "rater" not in table.columns and not table.options.rater:
            raise make_file_error(table.origin, None, "it judges some pairs twice. Add a column named rater.")
        table.notes.append(f"Where a rater judged a pair again, the last answer counts: {duplicate_count:,} times.")
    return Judgments(
        table.origin, preferences=list(latest_preferences.values()), model_raters=table.model_raters, notes=table.notes
    )


def read_verdicts(table: JudgmentTable) -> Judgments:
    raw_table = table.raw_table
    answers, edit_types, starts, ends, words = (
        table.get_cells(raw_table.find_column(*names))
        for names in (
            _WOULD_FIX_HEADERS,
            _EDIT_TYPE_HEADERS,
            ("output start", *SPAN_START_HEADERS),
            ("output end", *SPAN_END_HEADERS),
            ("output words", *SPAN_TEXT_HEADERS),
        )
    )
    verdicts_by_key: dict[tuple[object, ...], tuple[Verdict, int]] = {}
    for row_index in (row_index for row_index, answer in enumerate(answers) if answer):
        system, line = table.resolve_system(row_index), raw_table.line_numbers[row_index]
        segment, edit_type = (
            table.resolve_segment(row_index, system),
            normalize_name(edit_types[row_index]).removesuffix("s"),
        )
        if (edit_type := "shift" if edit_type == "wordorder" else edit_type) not in EDIT_KINDS:
            raise table.build_error(
                row_index, f"the edit {edit_types[row_index][:60]!r} is none of {', '.join(EDIT_KINDS)}."
            )
        text = table.lookup.translations[system][segment - 1] or ""
        start, end = resolve_span(text, starts[row_index], ends[row_index], words[row_index], table, row_index)
        if start is None or end is None:
            raise table.build_error(
                row_index, "the edit needs a start and an end, or words that occur in the output exactly once."
            )
        verdict = Verdict(
            system,
            segment,
            start,
            end,
            edit_type,
            table.resolve_rater(row_index),
            parse_boolean(answers[row_index], table.origin, line),
        )
        first_verdict, first_line = verdicts_by_key.setdefault(verdict[:-1], (verdict, line))
        if first_verdict != verdict:
            raise table.build_error(
                row_index, f"{verdict.rater} gives this edit the opposite verdict on line {first_line}."
            )
    verdicts = [verdict for verdict, _ in verdicts_by_key.values()]
    return Judgments(table.origin, verdicts=verdicts, model_raters=table.model_raters, notes=table.notes)


RANKINGS_READER = build_table_reader(lambda table: _has_columns(table, ["system1rank"], ["system1Id"]), read_rankings)
PREFERENCES_READER = build_table_reader(
    lambda table: _has_columns(table, _SYSTEM_A_HEADERS, _SYSTEM_B_HEADERS, _WINNER_HEADERS), read_preferences
)
VERDICTS_READER = build_table_reader(
    lambda table: _has_columns(table, _WOULD_FIX_HEADERS, _EDIT_TYPE_HEADERS), read_verdicts
)
