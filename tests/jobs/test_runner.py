"""Tests of the job runner, with a job that is registered from outside the tree."""

from threading import Event, Thread

import pytest
import sacrebleu

from mtassay.core.languages import LanguagePair
from mtassay.db.repositories.catalog import REFERENCE, list_systems
from mtassay.db.repositories.jobs import compute_input_digests, hash_inputs
from mtassay.ingest.pipeline import import_batch
from mtassay.ingest.records import ImportBatch, SystemRecord
from mtassay.jobs import JOBS, lexical_metrics, runner
from mtassay.jobs.job import Job, ResultBatch, Stage
from mtassay.jobs.locking import read_progress
from mtassay.jobs.runner import JobFilter, run_jobs
from mtassay.queries.scores.corpus_scores import build_score_table
from tests.support.workspaces import add_texts, build_context

REFERENCES = {"ref": ["der Hund bellt sehr laut", "die Katze schläft jetzt"]}
OUTPUTS = {"a": ["der Hund bellt sehr", "die Katze schläft jetzt"], "b": ["ein Hund", "eine Katze schläft"]}
SCORING = JobFilter(names=["lexical_metrics"])


class SystemCountJob(Job):
    stage = Stage.TERMS

    def __init__(self):
        self.stored_counts, self.callbacks = [], []

    def compute_fingerprint(self, db, testset):
        return hash_inputs(compute_input_digests(db, testset).systems)

    def is_automatic(self, db, testset):
        return False

    def compute_results(self, db, testset, progress):
        progress("Counting", 0.5)
        system_count = len(list_systems(db, testset.id))
        while self.callbacks:
            self.callbacks.pop()()
        yield ResultBatch(lambda transaction: self.stored_counts.append(system_count))


@pytest.fixture
def job():
    JOBS.register("system_count", job := SystemCountJob())
    yield job
    JOBS.unregister("system_count")


def import_without_jobs(workspace, systems, references, may_replace=False):
    records = [SystemRecord(name, lines, name, REFERENCE) for name, lines in references.items()]
    records += [SystemRecord(name, lines, name) for name, lines in systems.items()]
    import_batch(workspace, "t", ImportBatch(2, LanguagePair("en", "de"), systems=records), may_replace)


def test_a_job_holds_no_write_lock_and_its_stale_result_is_discarded(workspace, job):
    import_without_jobs(workspace, {"a": OUTPUTS["a"]}, {})
    job.callbacks.append(lambda: import_without_jobs(workspace, {"b": OUTPUTS["b"]}, {}))
    for _ in range(2):
        run_jobs(workspace, job_filter=JobFilter(names=["system_count"]))
    assert job.stored_counts == [2]


def test_a_second_runner_relays_the_progress_of_the_first_and_repeats_nothing(workspace, job):
    import_without_jobs(workspace, OUTPUTS, {})
    job_filter, reports, has_reported = JobFilter(names=["system_count"]), [], Event()

    def record_progress(*report):
        reports.append(report)
        has_reported.set()

    second_runner = Thread(target=run_jobs, args=(workspace, record_progress, job_filter))
    job.callbacks += [lambda: has_reported.wait(60), second_runner.start]
    run_jobs(workspace, job_filter=job_filter)
    second_runner.join()
    assert reports[0] == ("Counting", 0.5)
    assert job.stored_counts == [2]
    assert read_progress(workspace, build_context(workspace).testset.id) is None


def test_interrupted_scoring_resumes_after_the_last_stored_batch(workspace, monkeypatch):
    import_without_jobs(workspace, OUTPUTS, REFERENCES)
    monkeypatch.setattr(runner, "MAX_BUFFERED_BYTES", 0)

    def interrupt_second_system(step, fraction_done):
        if step == "Scoring" and fraction_done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs(workspace, interrupt_second_system, SCORING)
    scored_outputs, score_outputs = [], lexical_metrics.score_outputs

    def record_call(outputs, *arguments, **options):
        scored_outputs.extend(outputs)
        return score_outputs(scored_outputs, *arguments, **options)

    monkeypatch.setattr(lexical_metrics, "score_outputs", record_call)
    run_jobs(workspace, job_filter=SCORING)
    assert scored_outputs == [OUTPUTS["b"]]
    assert not build_context(workspace).has_pending_scores


def test_no_stale_score_is_shown_between_an_import_and_its_jobs(workspace):
    add_texts(workspace, {"a": OUTPUTS["a"]}, REFERENCES)
    import_without_jobs(workspace, {}, {"ref": OUTPUTS["b"]}, may_replace=True)
    context = build_context(workspace)
    assert context.has_pending_scores
    assert build_score_table(context)["chrf"] == pytest.approx(
        [sacrebleu.corpus_chrf(OUTPUTS["a"], [OUTPUTS["b"]]).score]
    )
    assert context.db.fetch_rows("FROM main.segment_scores") == []
