"""Score many outputs against one set of references, in parallel chunks."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from mtassay.core.errors import MissingDataError, ServiceError
from mtassay.measures.arrays import BoolArray, FloatArray, IntArray
from mtassay.measures.metrics.metric import Metric, MetricBatch, References
from mtassay.measures.metrics.ter import Edits, compute_ter_edits
from mtassay.measures.text.tokens import Texts

CHUNK_CHARACTERS = 400_000


@dataclass(frozen=True)
class ScoredChunk:
    """The statistics and edits of the 0-based `segments` of the output at `output_index`."""

    output_index: int
    segments: IntArray
    statistics: dict[str, FloatArray]
    edits: Edits | None


def score_outputs(
    outputs: Iterable[Sequence[str | None]],
    references: References,
    metrics: Sequence[Metric],
    with_edits: bool = False,
    sources: Sequence[str] = (),
) -> Iterator[ScoredChunk]:
    """Yield the scored chunks of `outputs` in order.

    Segments that are None are skipped, and so are those without a reference if any of `metrics` reads references.
    """
    for metric in metrics:
        if "source" in metric.inputs and not sources:
            raise MissingDataError(f"The metric '{metric.name}' needs the source text.")
    needs_references = with_edits or any("references" in metric.inputs for metric in metrics)
    is_scorable = references.is_present.any(axis=0) | (not needs_references)

    def score_chunk(index: int, lines: Sequence[str | None], segments: IntArray) -> ScoredChunk:
        texts = Texts([lines[segment] or "" for segment in segments.tolist()], references.language)
        batch = MetricBatch(texts, references, segments, sources)
        statistics = {metric.name: _compute_statistics(metric, batch) for metric in metrics}
        return ScoredChunk(index, segments, statistics, compute_ter_edits(batch) if with_edits else None)

    cpu_count = os.cpu_count() or 1
    pending_futures: deque[Future[ScoredChunk]] = deque()
    with ThreadPoolExecutor(cpu_count) as executor:
        for index, lines in enumerate(outputs):
            for segments in _split_into_chunks(lines, is_scorable):
                pending_futures.append(executor.submit(score_chunk, index, lines, segments))
                if len(pending_futures) > 2 * cpu_count:
                    yield pending_futures.popleft().result()
        while pending_futures:
            yield pending_futures.popleft().result()


def compute_segment_statistics(
    outputs: Sequence[Sequence[str | None]],
    references: References,
    metrics: Sequence[Metric],
    sources: Sequence[str] = (),
) -> dict[str, FloatArray]:
    """Return, for each of `metrics`, an array indexed by statistic, output and segment; NaN for unscored segments."""
    shape = (len(outputs), references.is_present.shape[1])
    statistics = {metric.name: np.full((metric.statistic_count, *shape), np.nan) for metric in metrics}
    for chunk in score_outputs(outputs, references, metrics, sources=sources):
        for name, values in chunk.statistics.items():
            statistics[name][:, chunk.output_index, chunk.segments] = values
    return statistics


def _compute_statistics(metric: Metric, batch: MetricBatch) -> FloatArray:
    statistics, expected_shape = (
        np.asarray(metric.compute_statistics(batch)),
        (metric.statistic_count, len(batch.outputs)),
    )
    if statistics.shape != expected_shape:
        raise ServiceError(
            f"The metric '{metric.name}' returned statistics of shape {statistics.shape}, not {expected_shape}."
        )
    return statistics


def _split_into_chunks(lines: Sequence[str | None], is_scorable: BoolArray) -> list[IntArray]:
    sizes = np.array([0 if line is None else len(line) + 10 for line in lines])
    segments = np.flatnonzero((sizes > 0) & is_scorable)
    boundaries = np.flatnonzero(np.diff(np.cumsum(sizes[segments]) // CHUNK_CHARACTERS)) + 1
    return np.split(segments, boundaries) if len(segments) else []
