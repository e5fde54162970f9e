"""The steps that tasks compose into a seeded random sample, with the same number of items from each system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mtassay.annotation.tasks import get_task
from mtassay.core.errors import InputError
from mtassay.core.formatting import format_count, format_list
from mtassay.db.repositories.campaigns import CampaignItem
from mtassay.db.repositories.catalog import System
from mtassay.measures.arrays import BoolArray, IntArray
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext

MAX_CAMPAIGN_ITEMS = 20_000


@dataclass(frozen=True)
class SamplingPlan:
    """Sampling options. `size` is in the task's unit, usually segments. `divergence_threshold` is a BLEU score."""

    kind: str
    size: int = 50
    criteria: tuple[str, ...] = ()
    divergence_threshold: float | None = None
    with_references: bool = False
    seed: int = 1


@dataclass(frozen=True)
class CampaignSample:
    """The sampled `items`, of which each rater gets `assigned_count`."""

    items: list[CampaignItem]
    assigned_count: int
    description: str
    notes: tuple[str, ...] = ()

    def format_summary(self) -> list[str]:
        return [f"Each rater gets {format_count(self.assigned_count, 'item')}: {self.description}", *self.notes]


@cache_by_text_revision
def sample_campaign_items(context: QueryContext, plan: SamplingPlan) -> CampaignSample:
    return get_task(plan.kind).sample_items(context, plan)


def sample_translations(context: QueryContext, plan: SamplingPlan, criteria: Sequence[str]) -> CampaignSample:
    """Sample segments, with an item for each system's translation on each of `criteria`."""
    systems = select_systems(context, plan.with_references)
    segments = sample_segments(context, systems, plan, len(systems) * len(criteria))
    items = [replace(item, criterion=name) for name in criteria for segment_items in segments for item in segment_items]
    return build_sample(context, plan, systems, items, len(segments))


def select_systems(context: QueryContext, with_references: bool) -> list[System]:
    systems = [s for s in context.systems if s in context.outputs or (with_references and s in context.references)]
    if not systems:
        raise InputError("A campaign needs a system to judge.")
    return systems


def sample_segments(
    context: QueryContext, systems: Sequence[System], plan: SamplingPlan, items_per_segment: int
) -> list[list[CampaignItem]]:
    """Return a list for each sampled segment, with an item for the translation of each of `systems`."""
    eligible_indices = np.flatnonzero(build_eligibility_mask(context, systems, plan).any(axis=0))
    segment_indices = np.sort(np.random.default_rng(plan.seed).permutation(eligible_indices)[: plan.size])
    validate_item_count(len(segment_indices) * items_per_segment)
    items_by_key = load_translation_items(context, systems, segment_indices)
    return [[items_by_key[system.id, index] for system in systems] for index in segment_indices.tolist()]


def build_eligibility_mask(context: QueryContext, systems: Sequence[System], plan: SamplingPlan) -> BoolArray:
    """Return a mask, indexed by system and segment, of the selected segments that all `systems` have translated.

    With a `divergence_threshold`, it is true only for the weaker outputs of each divergent segment.
    """
    shared_mask = np.all([context.filter_mask, *map(context.get_translation_mask, systems)], axis=0)
    eligible_mask = np.tile(shared_mask, (len(systems), 1))
    if plan.divergence_threshold is not None:
        from mtassay.queries.edits.edit_counts import compute_divergence_mask, compute_segment_bleu

        if len(context.outputs) < 2 or not context.references:
            raise InputError("Sampling divergent segments requires at least two systems and a reference.")
        segments, bleu_scores = compute_segment_bleu(context, context.outputs)
        is_weaker = np.zeros_like(eligible_mask)
        output_rows = [systems.index(system) for system in context.outputs]
        is_weaker[np.ix_(output_rows, segments)] = compute_divergence_mask(bleu_scores, plan.divergence_threshold)
        eligible_mask &= is_weaker
    if not eligible_mask.any():
        raise InputError(f"No segment is left to draw from{describe_filters(context, plan)}. Widen the limits.")
    return eligible_mask


def validate_item_count(item_count: int) -> None:
    if item_count > MAX_CAMPAIGN_ITEMS:
        raise InputError(
            f"The campaign would have {item_count:,} items, "
            f"and the limit is {MAX_CAMPAIGN_ITEMS:,}. Choose fewer systems or segments."
        )


def load_translation_items(
    context: QueryContext, systems: Sequence[System], segment_indices: IntArray
) -> dict[tuple[int, int], CampaignItem]:
    """Return an unnumbered item for each translation, keyed by system ID and zero-based segment index."""
    names_by_id = {system.id: system.name for system in systems}
    rows = context.fetch_rows(
        """SELECT system_id, segment, source, text FROM translation JOIN segment USING (testset_id, segment)
        WHERE system_id IN $systems AND segment IN (SELECT unnest($segments))""",
        systems=list(names_by_id),
        segments=(segment_indices + 1).tolist(),
    )
    return {
        (system_id, segment - 1): CampaignItem(0, segment, source, system_id, names_by_id[system_id], text)
        for system_id, segment, source, text in rows
    }


def build_sample(
    context: QueryContext,
    plan: SamplingPlan,
    systems: Sequence[System],
    items: Sequence[CampaignItem],
    size: int,
    unit: str = "segment",
    is_per_system: bool = False,
) -> CampaignSample:
    """Number `items`, and describe them as `size` of `unit`, drawn for each system separately if `is_per_system`."""
    size_text, system_names = format_count(size, unit), format_list([system.name for system in systems])
    quantifier = "each of " if is_per_system and len(systems) > 1 else ""
    description = (
        f"{size_text} of {quantifier}{system_names}{describe_filters(context, plan)}, drawn with seed {plan.seed}."
    )
    notes = (f"Only {size_text} can be drawn for every system, and not {plan.size:,}.",) if size < plan.size else ()
    numbered_items = [replace(item, item=number) for number, item in enumerate(items, 1)]
    return CampaignSample(numbered_items, len(items), description, notes)


def describe_filters(context: QueryContext, plan: SamplingPlan) -> str:
    """Return the segment filters in parentheses after a space, or an empty string if there are none."""
    selection, descriptions = context.selection, []
    if selection.min_words is not None or selection.max_words is not None:
        upper_bound_text = "or more" if selection.max_words is None else f"to {selection.max_words}"
        descriptions.append(f"{selection.min_words or 0} {upper_bound_text} words")
    descriptions += map(format_list, filter(None, (selection.domains, selection.documents)))
    if selection.origlangs:
        descriptions.append(f"first written in {format_list(selection.origlangs)}")
    if plan.divergence_threshold is not None:
        descriptions.append(f"divergent at BLEU {plan.divergence_threshold:g}")
    return f" ({'; '.join(descriptions)})" if descriptions else ""
