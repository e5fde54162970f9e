"""Determine the name, range and direction of scores, and reject out-of-range values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mtassay.core.errors import make_file_error
from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.readers.testset_lookup import TestSetLookup
from mtassay.ingest.records import UNNAMED_RATER, Score, ScoreSet
from mtassay.measures.criteria import BUILT_IN_RUBRICS

_PENALTY_NAME_PATTERN = re.compile(r"(?<![a-z])(mqm|metricx|h?ter|wer|cer|errors?|penalty)(?![a-z])", re.I)


def infer_criterion_from_filename(origin: str) -> str | None:
    """Return the built-in criterion that the file name in `origin` contains, if there is exactly one."""
    matching_criteria = BUILT_IN_RUBRICS.keys() & set(re.split(r"[\W\d_]+", Path(origin).name.casefold())) - {"da"}
    return matching_criteria.pop() if len(matching_criteria) == 1 else None


def resolve_score_name(name: str, is_human: bool, lookup: TestSetLookup) -> str:
    if stored_definition := lookup.score_definitions.get((is_human, name.casefold())):
        return stored_definition[0]
    return name.casefold() if is_human and name.casefold() in BUILT_IN_RUBRICS else name


def build_score_set(
    name: str,
    scores: Sequence[Score],
    origin: str,
    lookup: TestSetLookup,
    options: ScoreOptions,
    notes: list[str],
) -> ScoreSet:
    """Build a validated `ScoreSet`. Its range and direction come from `options`, else from the definition stored
    under `name`, else from the built-in criterion.
    """
    is_human = options.metric is None
    name = resolve_score_name(name.strip(), is_human, lookup)
    rubric = BUILT_IN_RUBRICS.get(name) if is_human else None
    values = [score.value for score in scores]
    is_negated = bool(values) and min(values) < 0 and max(values) <= 0 and bool(_PENALTY_NAME_PATTERN.search(name))
    if is_negated and is_human and options.lower_is_better is not False:
        scores, is_negated = [replace(score, value=abs(score.value)) for score in scores], False
        notes.append(f"The scores of {name} were negative, and are stored as penalties: lower is better.")
    if stored_definition := lookup.score_definitions.get((is_human, name.casefold())):
        _, direction, low, high = stored_definition
    elif rubric:
        direction, low, high = rubric.direction, rubric.low, rubric.high
        if high and not options.scale and sum(high < value <= 100 for value in values) > len(values) / 2:
            low, high = 0, 100
            notes.append(f"Most scores of {name} are over {rubric.high:g}, so its scale is taken to be 0-100.")
    else:
        direction, low, high = -1 if _PENALTY_NAME_PATTERN.search(name) and not is_negated else 1, None, None
        if options.lower_is_better is None:
            notes.append(f"On {name}, {'lower' if direction < 0 else 'higher'} is taken to be better.")
    if options.lower_is_better is not None:
        direction = -1 if options.lower_is_better else 1
    low, high = options.scale or (low, high)
    for score in scores:
        if low is not None and (score.value < low or (high is not None and score.value > high)):
            range_text = f"{low:g}-{high:g}" if high is not None else f"{low:g} or more"
            advice = "" if options.scale or stored_definition else " Give another scale with --scale."
            raise make_file_error(
                origin, score.line, f"{score.value:g} is outside the scale of {name}, {range_text}.{advice}"
            )
    return ScoreSet(name, is_human, _deduplicate_scores(scores, is_human, origin), origin, direction, low, high)


def _deduplicate_scores(scores: Sequence[Score], is_human: bool, origin: str) -> list[Score]:
    """Drop duplicate `scores`. Several unnamed human scores of one item are attributed to separate, numbered raters."""
    unique_scores: dict[tuple[object, ...], Score] = {}
    unnamed_scores: dict[tuple[object, ...], list[Score]] = {}
    for score in scores:
        item = score.system, score.segment, score.document
        if is_human and score.rater == UNNAMED_RATER:
            unnamed_scores.setdefault(item, []).append(score)
        elif (first_score := unique_scores.setdefault((*item, score.rater), score)).value != score.value:
            scorer = score.rater if is_human else "the metric"
            message = f"{scorer} gives {score.value:g} here and {first_score.value:g} on line {first_score.line}"
            raise make_file_error(origin, score.line, f"{message}, for the same item. Keep one of the two.")
    numbered_scores = [
        replace(score, rater=f"{UNNAMED_RATER[:-1]} {rater_number})") if rater_number > 1 else score
        for item_scores in unnamed_scores.values()
        for rater_number, score in enumerate(sorted(item_scores, key=lambda score: score.value), 1)
    ]
    return [*unique_scores.values(), *numbered_scores]
