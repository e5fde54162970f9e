"""Lexical diversity of each translation, and its comparison with the human translation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtassay.db.repositories.catalog import ENGINE, System
from mtassay.measures.arrays import IntArray, sum_runs
from mtassay.measures.diversity import (
    WINDOW_SIZE,
    LexicalDiversity,
    compute_diversity,
    compute_repeat_distances,
    compute_vocabulary_growth,
    count_window_types,
)
from mtassay.measures.metrics.score_definition import compute_mean_score
from mtassay.measures.stats.resampling import apply_holm_correction, resample_scores
from mtassay.queries.core.cache import cache_by_text_revision
from mtassay.queries.core.context import QueryContext, describe_missing_segments
from mtassay.queries.core.table import DOMAIN, SYSTEM, Column, Table, build_interval_columns
from mtassay.queries.core.word_arrays import SegmentWords, get_lemma_ids, get_system_words
from mtassay.queries.scores.ranking import P_ADJUSTED

TOKENS = Column("tokens", "Tokens", "The number of words.")
TYPES = Column("types", "Types", "The number of distinct words.")
MEASURE_COLUMNS = {
    column.name: column
    for column in (
        Column("mattr", "MATTR", "The mean share of distinct words in every run of 50 words.", 4),
        Column("mtld", "MTLD", "How many words run on, on average, before the TTR falls under 0.72.", 1),
        Column("ttr", "TTR", "Types over tokens. It falls as a text grows longer.", 4),
        Column("ttr_equal", "TTR at equal length", "TTR with every text cut to the shortest one's length.", 4),
        Column("sttr", "Standardised TTR", "The mean TTR of consecutive runs of 50 words.", 4),
        Column("hdd", "HD-D", "The expected TTR of 42 words drawn at random.", 4),
        Column("maas", "Maas", "TTR corrected for length by logarithms. Lower is more varied.", 4),
    )
}
_UNDEFINED_NOTE = "MTLD is undefined for a text that repeats no word, and HD-D for one under 42 words."
_SETTINGS_NOTE = "Words are in lower case. Windows have 50 words, HD-D draws 42, and MTLD's threshold is 0.72."
_WORDS_PER_BLOCK, _MAX_BLOCKS, _CURVE_POINT_COUNT = 200, 300, 40


@dataclass(frozen=True)
class ComparedTexts:
    """The references followed by the other translations, restricted to the zero-based `segments` that all of them
    have.
    """

    systems: tuple[System, ...]
    segments: IntArray
    notes: tuple[str, ...]
    get_words: Callable[[System], SegmentWords]


def get_compared_texts(context: QueryContext, use_lemmas: bool) -> ComparedTexts:
    """Return the texts to compare. A post-edit is included only if it covers all of the shared segments."""
    compared_systems = context.references + context.outputs
    segments = np.flatnonzero(
        np.all([context.filter_mask, *map(context.get_translation_mask, compared_systems)], axis=0)
    )
    missing_counts = [
        (s.name, int((context.filter_mask & ~context.get_translation_mask(s)).sum())) for s in compared_systems
    ]
    notes = describe_missing_segments(len(segments), int(context.filter_mask.sum()), missing_counts, "translated")

    def load_words(system: System) -> SegmentWords:
        word_forms = get_system_words(context, system).select_segments(segments)
        return replace(word_forms, ids=get_lemma_ids(context)[word_forms.ids]) if use_lemmas else word_forms

    complete_post_edits = (
        system for system in context.post_edits if context.get_translation_mask(system)[segments].all()
    )
    return ComparedTexts((*compared_systems, *complete_post_edits), segments, notes, load_words)


def _compute_measures(token_id_arrays: list[IntArray]) -> list[dict[str, float]]:
    min_length = min((len(token_ids) for token_ids in token_id_arrays if len(token_ids)), default=0)
    equal_length_ttrs = [
        np.count_nonzero(np.bincount(token_ids[:min_length])) / min_length if len(token_ids) else np.nan
        for token_ids in token_id_arrays
    ]
    return [
        compute_diversity(token_ids)._asdict() | {"ttr_equal": ttr}
        for token_ids, ttr in zip(token_id_arrays, equal_length_ttrs, strict=True)
    ]


def _build_measures_table(
    title: str, label_cells: dict[Column, list[str]], measurements: list[dict[str, float]], texts: ComparedTexts
) -> Table:
    columns = (TOKENS, TYPES, *(MEASURE_COLUMNS[name] for name in (*LexicalDiversity._fields[2:], "ttr_equal")))
    table = Table.from_columns(
        title, label_cells | {c: [row[c.name] for row in measurements] for c in columns}, texts.notes
    )
    table = table.with_legend(_SETTINGS_NOTE)
    is_defined = None not in table["mtld"] + table["hdd"]
    return table if is_defined else replace(table, notes=(*table.notes, _UNDEFINED_NOTE))


@cache_by_text_revision
def build_diversity_table(
    context: QueryContext, use_lemmas: bool = False, by_domain: bool = False, by_family: bool = False
) -> Table:
    """Build a table with one row for each translation, references first. With `by_family`, a family's row has the
    means of its engines.
    """
    texts = get_compared_texts(context, use_lemmas)
    names = [system.name for system in texts.systems]
    system_words = list(map(texts.get_words, texts.systems))
    if by_domain:
        domains = context.get_grouping("domain").select_segments(texts.segments)
        domain_segments = (np.flatnonzero(domains.label_indices == index) for index in range(len(domains.labels)))
        measurements = [
            row
            for segment_indices in domain_segments
            for row in _compute_measures([text.select_segments(segment_indices).ids for text in system_words])
        ]
        label_cells = {SYSTEM: names * len(domains.labels), DOMAIN: [d for d in domains.labels for _ in names]}
        table = _build_measures_table("Lexical diversity by domain", label_cells, measurements, texts)
    else:
        table = _build_measures_table(
            "Lexical diversity", {SYSTEM: names}, _compute_measures([text.ids for text in system_words]), texts
        )
    return _aggregate_by_family(table, texts) if by_family else table


def _aggregate_by_family(table: Table, texts: ComparedTexts) -> Table:
    family_labels = {s.name: f"{s.family} family" if s.family and s.role == ENGINE else s.name for s in texts.systems}
    label_columns = [column for column in table.columns if column in (SYSTEM, DOMAIN)]
    value_columns = [replace(c, decimals=c.decimals or 0) for c in table.columns if c not in label_columns]
    groups: dict[tuple[str, ...], list[list[float]]] = {}
    for row in table.to_rows():
        key = (family_labels[row["system"]], *(row[column.name] for column in label_columns[1:]))
        groups.setdefault(key, []).append([row[column.name] for column in value_columns])
    rows = [(*key, len(members), *np.array(members, float).mean(axis=0)) for key, members in groups.items()]
    return Table.from_rows(
        table.title, (*label_columns, Column("systems", "Systems"), *value_columns), rows, table.notes
    ).with_legend(*table.legend)


def add_relative_diversity_column(table: Table, measure: str, human_name: str) -> Table:
    """Add to a diversity `table` each text's relative difference from `human_name` on `measure`. A positive value
    means more diverse.
    """
    domains = table.data.get("domain", [None] * len(table))
    rows = list(zip(table["system"], domains, table[measure], strict=True))
    baseline_by_domain = {domain: value for system, domain, value in rows if system == human_name}
    sign = -1 if measure == "maas" else 1
    relative_differences = [
        sign * (value / baseline_by_domain[d] - 1) if value is not None and baseline_by_domain[d] else None
        for _, d, value in rows
    ]
    help_text = f"How much more varied than {human_name} the text is, by this measure."
    column = Column(
        "distance", f"Variety by {MEASURE_COLUMNS[measure].label}, against {human_name}", help_text, 1, is_share=True
    )
    return replace(table, columns=(*table.columns, column), data={**table.data, "distance": relative_differences})


@cache_by_text_revision
def build_mattr_differences_table(context: QueryContext, human_system: System, use_lemmas: bool) -> Table:
    """Build a table of each output's MATTR minus that of `human_system`, with a paired test.

    MATTR is a mean over windows, so blocks of segments can be resampled together with their windows, and no text is
    repeated within a window.
    """
    texts = get_compared_texts(context, use_lemmas)
    block_count = min(len(texts.get_words(human_system).ids) // _WORDS_PER_BLOCK, _MAX_BLOCKS, len(texts.segments))
    block_edges = np.linspace(0, len(texts.segments), block_count + 1).astype(int)

    def compute_block_sums(system: System) -> np.ndarray:
        words = texts.get_words(system)
        windows = count_window_types(compute_repeat_distances(words.ids))
        offsets = words.offsets[block_edges].clip(max=len(windows))
        return np.array([sum_runs(windows, offsets) / WINDOW_SIZE, np.diff(offsets)])

    rows: list[list[Any]] = []
    if block_count > 1:
        human_sums = compute_block_sums(human_system)
        for system in context.outputs:
            estimates = resample_scores(np.stack([compute_block_sums(system), human_sums], axis=1), compute_mean_score)
            rows.append(
                [
                    system.name,
                    *(
                        matrix[0, 1]
                        for matrix in (estimates.delta, estimates.delta_low, estimates.delta_high, estimates.p_value)
                    ),
                ]
            )
    for row, adjusted_p_value in zip(
        rows, apply_holm_correction(np.array([row[-1] for row in rows], float)), strict=True
    ):
        row[-1] = adjusted_p_value
    difference_column = Column(
        "gap", f"MATTR minus that of {human_system.name}", "Above zero is more varied than the human text.", 4
    )
    columns = (SYSTEM, difference_column, *build_interval_columns(4), P_ADJUSTED)
    return Table.from_rows("MATTR against the human translation", columns, sorted(rows, key=lambda r: -r[1]))


@cache_by_text_revision
def build_vocabulary_growth_table(context: QueryContext, use_lemmas: bool) -> Table:
    """Build a table of each translation's type count at evenly spaced token counts."""
    texts, rows = get_compared_texts(context, use_lemmas), []
    for system in texts.systems:
        type_counts = np.append(0, compute_vocabulary_growth(texts.get_words(system).ids))
        token_counts = np.unique(np.linspace(0, len(type_counts) - 1, _CURVE_POINT_COUNT).astype(int))
        rows += [(system.name, token_count, type_counts[token_count]) for token_count in token_counts]
    return Table.from_rows("Vocabulary growth", (SYSTEM, TOKENS, TYPES), rows, texts.notes)
