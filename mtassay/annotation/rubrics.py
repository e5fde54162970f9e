"""The scales that a test set's campaigns can rate on."""

from collections.abc import Sequence
from dataclasses import replace

from mtassay.core.errors import InputError
from mtassay.db.repositories.campaigns import insert_rubric, list_stored_rubrics
from mtassay.db.repositories.catalog import TestSet
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.ingest.writers.scores import resolve_score_name
from mtassay.measures.criteria import BUILT_IN_RUBRICS, Rubric


def load_rubrics(db: Database, testset_id: int) -> dict[str, Rubric]:
    """Return the bounded rating scales by name. A test set's scale overrides a built-in scale of the same name."""
    rubrics_by_name = dict(BUILT_IN_RUBRICS)
    for stored in list_stored_rubrics(db, testset_id):
        built_in = BUILT_IN_RUBRICS.get(stored.name)
        if not built_in or (built_in.low, built_in.high) != (stored.low, stored.high):
            default_question = built_in.question if built_in else f"How do you rate the translation on {stored.name}?"
            rubrics_by_name[stored.name] = replace(stored, question=stored.question or default_question)
    return {name: rubric for name, rubric in rubrics_by_name.items() if None not in (rubric.low, rubric.high)}


def declare_criterion(
    transaction: WriteTransaction, testset: TestSet, name: str, new_rubrics: Sequence[Rubric]
) -> None:
    """Add the criterion `name` to `testset` unless it exists. `new_rubrics` take precedence over `load_rubrics`."""
    rubrics_by_name = load_rubrics(transaction, testset.id) | {rubric.name: rubric for rubric in new_rubrics}
    if not (rubric := rubrics_by_name.get(name)):
        raise InputError(
            f"There is no criterion named '{name}' with a scale. There are: {', '.join(rubrics_by_name)}. "
            "Define another with --scale."
        )
    if rubric.high is not None and not rubric.low < rubric.high:
        raise InputError(f"The scale of '{name}' must run from a lower number to a higher one.")
    stored = next((other for other in list_stored_rubrics(transaction, testset.id) if other.name == name), None)
    if not stored:
        if resolve_score_name(transaction, testset, name, is_human=True) != name:
            raise InputError(f"'{name}' cannot name a criterion, since a metric or a column has that name.")
        insert_rubric(transaction, testset.id, rubric)
    elif rubric.high is not None and (stored.low, stored.high) != (rubric.low, rubric.high):
        raise InputError(f"'{testset.name}' has '{name}' on another scale. Choose another name.")
