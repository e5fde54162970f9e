"""Compute the statistics of the registered metrics, and the TER edits, that are not yet stored."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories import scores
from mtassay.db.repositories.catalog import TestSet, load_references, load_sources, load_translations
from mtassay.db.repositories.scorings import Scoring, list_pending_scorings
from mtassay.db.storage.database import Database
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.scoring import ScoredChunk, score_outputs


class LexicalMetricsJob(Job):
    stage = Stage.SCORES

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        return scores.compute_scores_fingerprint(db, testset)

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        pending_scorings, done_count = list_pending_scorings(db, testset), 0
        yield ResultBatch(partial(scores.delete_stale_scores, testset=testset))
        for (metric_names, _), group in groupby(pending_scorings, attrgetter("metric_names", "reference_set")):
            progress("Scoring", done_count / len(pending_scorings))
            scorings, metrics = list(group), [METRICS[name] for name in metric_names]
            references = load_references(db, testset, scorings[0].references)
            signatures = {metric.name: metric.format_signature(references) for metric in metrics}
            outputs = (load_translations(db, testset, scoring.system) for scoring in scorings)
            sources = load_sources(db, testset) if "source" in metrics[0].inputs else ()
            chunk_stream = score_outputs(outputs, references, metrics, scorings[0].is_lexical, sources)
            next_chunk = next(chunk_stream, None)
            for output_index, scoring in enumerate(scorings):
                chunks = []
                while next_chunk and next_chunk.output_index == output_index:
                    chunks.append(next_chunk)
                    fraction_done = (next_chunk.segments[-1] + 1) / testset.segment_count
                    progress("Scoring", (done_count + fraction_done) / len(pending_scorings))
                    next_chunk = next(chunk_stream, None)
                done_count += 1
                yield _create_batch(testset, scoring, signatures, chunks)


def _create_batch(
    testset: TestSet, scoring: Scoring, signatures: Mapping[str, str], chunks: Sequence[ScoredChunk]
) -> ResultBatch:
    def store_results(transaction: WriteTransaction) -> None:
        scores.store_provenance(transaction, testset, scoring, signatures)
        scores.store_scores(transaction, testset, scoring, chunks)
        transaction.mark_changed(testset.id)

    arrays = [array for chunk in chunks for array in chunk.statistics.values()]
    arrays += [array for chunk in chunks if chunk.edits for array in vars(chunk.edits).values()]
    return ResultBatch(store_results, sum(array.nbytes for array in arrays))


LEXICAL_METRICS = LexicalMetricsJob()
