"""The terminology job: its accuracy against gold alignments and published adherence rates, and its CPU time.

python -m bench.terms
"""

import tempfile
import time
from pathlib import Path

from bench.timing import DATA_DIRECTORY, print_limit_check, read_lines
from mtassay.db.storage.workspace import Workspace
from mtassay.jobs.runner import run_jobs
from tests.support import gold_alignments
from tests.support.terminology import add_wmt25_dataset, read_published_rates
from tests.support.workspaces import add_texts, get_cli_rows, run_cli

STUDY_WORD_COUNT = 130_000


def measure_terminology_job(workspace):
    start = time.process_time()
    run_jobs(workspace)
    return time.process_time() - start


def benchmark_wmt23(workspace):
    directory = DATA_DIRECTORY / "wmt23-en-de"
    outputs = {path.stem: read_lines(path) for path in sorted(directory.glob("system-outputs/*/*.txt"))}
    add_texts(workspace, outputs, sources=read_lines(directory / "sources" / "en-de.txt"))
    print_limit_check(f"Terms of wmt23-en-de, {len(outputs)} translations", measure_terminology_job(workspace), 20, "s")


def benchmark_study_size(workspace):
    """Time four translations of `STUDY_WORD_COUNT` source words. No available dataset is that large, so the NTREX
    Slovenian text is repeated.
    """
    directory = DATA_DIRECTORY / "ntrex-en-sl-hr"
    sources, targets = (read_lines(directory / f"newstest2019-{name}.txt") for name in ("src.eng", "ref.slv"))
    copy_count = -(-STUDY_WORD_COUNT // len(" ".join(sources).split()))
    systems = {f"system {n}": [f"{line} {n}" for line in targets * copy_count] for n in range(4)}
    add_texts(workspace, systems, pair="en-sl", sources=sources * copy_count)
    word_count = copy_count * len(" ".join(sources).split())
    print_limit_check(f"Terms of {word_count:,} words, 4 translations", measure_terminology_job(workspace), 60, "s")


def evaluate_alignment(workspace):
    gold_by_pair = {
        "en-sl": gold_alignments.load_xlwa(DATA_DIRECTORY / "xlwa-en-sl"),
        "en-fr": gold_alignments.load_hansards(DATA_DIRECTORY / "align-en-fr"),
    }
    for pair, gold in gold_by_pair.items():
        add_texts(workspace, {"human": gold.targets}, name=pair, pair=pair, sources=gold.sources)
        run_jobs(workspace)
        links = get_cli_rows(workspace, "report", pair, "alignments")
        predicted_links = gold_alignments.convert_to_token_links(
            gold, ((r["segment"] - 1, r["source_start"], r["target_start"]) for r in links)
        )
        alignment_error_rate, content_word_accuracy = (
            gold_alignments.compute_error_rate(gold, predicted_links),
            gold_alignments.compute_content_word_recall(gold, predicted_links),
        )
        print(
            f"{pair}: alignment error rate {alignment_error_rate:.1f}, content words right {content_word_accuracy:.1f}%"
        )


def evaluate_adherence(workspace):
    directory, glossary_path = DATA_DIRECTORY / "wmt25-term-en-de", workspace.directory / "glossary.jsonl"
    add_wmt25_dataset(workspace, directory, glossary_path)
    run_cli(workspace, "import-glossary", "t", glossary_path)
    rates_by_system = read_published_rates(directory)
    for row in sorted(get_cli_rows(workspace, "report", "t", "glossary"), key=lambda row: row["system"].lower()):
        published_text = f"(published {rates_by_system[row['system']]:.1%})" if row["system"] in rates_by_system else ""
        print(f"{row['system']:<24} adherence {row['adherence']:6.1%} of {row['occurrences']}  {published_text}")


def main():
    for run_benchmark in (benchmark_wmt23, benchmark_study_size, evaluate_alignment, evaluate_adherence):
        with tempfile.TemporaryDirectory() as directory:
            run_benchmark(Workspace(Path(directory)))


if __name__ == "__main__":
    main()
