"""Compute the lexical diversity that the SQL view shows: for each system, overall and by domain."""

import math
from collections.abc import Iterator

import numpy as np

from mtassay.core.progress import ProgressCallback
from mtassay.db.repositories.catalog import TestSet, list_systems
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs
from mtassay.db.storage.database import Database, flatten_list_column, to_numpy
from mtassay.db.storage.workspace import WriteTransaction
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.measures.arrays import IntArray, get_run_positions


class DiversityJob(Job):
    stage = Stage.SCORES

    def compute_fingerprint(self, db: Database, testset: TestSet) -> str:
        digests = compute_input_digests(db, testset)
        return hash_inputs(digests.domains, digests.systems)

    def compute_results(self, db: Database, testset: TestSet, progress: ProgressCallback) -> Iterator[ResultBatch]:
        from mtassay.measures.diversity import LexicalDiversity, compute_diversity

        rows = [
            (system_id, domain, *(None if math.isnan(value) else value for value in compute_diversity(word_ids)))
            for system_id, domain, word_ids in _iter_word_ids(db, testset)
        ]
        names = ("system_id", "domain", *LexicalDiversity._fields)
        columns = {name: [row[index] for row in rows] for index, name in enumerate(names)}

        def store_results(transaction: WriteTransaction) -> None:
            transaction.clear_tables(testset.id, "word_variety")
            transaction.insert_columns("word_variety", columns, testset_id=testset.id)

        yield ResultBatch(store_results)


def _iter_word_ids(db: Database, testset: TestSet) -> Iterator[tuple[int, str | None, IntArray]]:
    """Yield each system's id and word ids: with the domain None for its whole output, and then for each domain."""
    domain_query = "SELECT coalesce(domain, '') FROM segment WHERE testset_id = $testset ORDER BY segment"
    domains = np.array(db.fetch_column(domain_query, testset=testset.id), object)
    domain_names, domain_indices = np.unique(domains, return_inverse=True)
    for system in list_systems(db, testset.id):
        word_query = "SELECT segment, word_ids FROM translation WHERE system_id = $system ORDER BY segment"
        translations = db.fetch_arrow(word_query, system=system.id)
        word_ids, offsets = flatten_list_column(translations["word_ids"])
        translation_domains = domain_indices[to_numpy(translations["segment"]) - 1]
        yield system.id, None, word_ids
        for domain_index in np.unique(translation_domains):
            if domain := domain_names[domain_index]:
                positions = get_run_positions(offsets, np.flatnonzero(translation_domains == domain_index))
                yield system.id, domain, word_ids[positions]


DIVERSITY = DiversityJob()
