"""Each metric timed against peer implementations: one thread and one system, from raw text, including reference
preprocessing.
"""

from functools import partial

import bleuscore
import jiwer
import numpy as np
import sacrebleu
from nltk.translate.nist_score import corpus_nist
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from bench.timing import DATA_DIRECTORY, measure_cpu_seconds, print_speedup, read_lines
from mtassay.measures.metrics import METRICS
from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.metrics.ter import compute_ter_edits
from mtassay.measures.text.tokens import Texts

DATASETS = {
    "sentences": ("ted-sk-en-smt-nmt/ted.sys2.detok.eng", "ted-sk-en-smt-nmt/ted.ref.detok.eng", "en"),
    "paragraphs": (
        "wmt23-en-de/system-outputs/en-de/ONLINE-B.txt",
        "wmt23-en-de/references/en-de.refA.txt",
        "de",
    ),
}


def score_with_mtassay(metric_name, output_lines, reference_lines, language):
    comparison = ReferenceComparison(
        Texts(output_lines, language), References([reference_lines], language), np.arange(len(output_lines))
    )
    if metric_name == "ter":
        compute_ter_edits(comparison)
    return METRICS[metric_name].compute_score(METRICS[metric_name].compute_statistics(comparison).sum(axis=1))


def run_without_tokenizer_cache(peer_function):
    """Call `peer_function` after clearing sacrebleu's tokenizer caches, which would speed up repeated runs."""
    for tokenizer in (Tokenizer13a, TokenizerRegexp, TercomTokenizer):
        tokenizer.__call__.cache_clear()
    return peer_function()


def iter_peer_implementations(output_lines, reference_lines):
    """Yield the metric name, peer name, target speedup and scoring function of each peer."""

    def tokenize_lines(lines):
        return list(map(Tokenizer13a(), lines))

    def compute_nist():
        return corpus_nist(
            [[s.split()] for s in tokenize_lines(reference_lines)], [s.split() for s in tokenize_lines(output_lines)]
        )

    yield "bleu", "sacrebleu", 15, lambda: sacrebleu.corpus_bleu(output_lines, [reference_lines])
    yield "bleu", "bleuscore", 2, lambda: bleuscore.compute([[s] for s in reference_lines], output_lines, 4, False)
    yield "chrf", "sacrebleu", 30, lambda: sacrebleu.corpus_chrf(output_lines, [reference_lines])
    import sacrebleu_mojo

    yield "chrf", "sacrebleu-mojo", 3, lambda: sacrebleu_mojo.corpus_chrf(output_lines, [reference_lines])
    yield "chrf_pp", "sacrebleu", 30, lambda: sacrebleu.corpus_chrf(output_lines, [reference_lines], word_order=2)
    yield "nist", "nltk", 15, compute_nist
    yield "wer", "jiwer", 5, lambda: jiwer.wer(tokenize_lines(reference_lines), tokenize_lines(output_lines))
    yield "wer", "jiwer, not tokenised", 5, lambda: jiwer.wer(reference_lines, output_lines)
    yield "ter", "sacrebleu", None, lambda: sacrebleu.corpus_ter(output_lines, [reference_lines])


def main():
    for dataset_name, (output_path, reference_path, language) in DATASETS.items():
        output_lines, reference_lines = (
            read_lines(DATA_DIRECTORY / output_path),
            read_lines(DATA_DIRECTORY / reference_path),
        )
        for metric_name, peer_name, target_speedup, peer_function in iter_peer_implementations(
            output_lines, reference_lines
        ):
            mtassay_seconds = measure_cpu_seconds(
                partial(score_with_mtassay, metric_name, output_lines, reference_lines, language), repeat_count=15
            )
            peer_seconds = measure_cpu_seconds(
                partial(run_without_tokenizer_cache, peer_function), repeat_count=1 if metric_name == "ter" else 3
            )
            target_speedup = target_speedup or (200 if dataset_name == "sentences" else 500)
            print_speedup(
                f"{METRICS[metric_name].label}, {dataset_name}, against {peer_name}",
                mtassay_seconds,
                peer_seconds,
                target_speedup,
            )


if __name__ == "__main__":
    main()
