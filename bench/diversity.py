"""TTR, MATTR, MTLD, HD-D and Maas against lexical-diversity, on the same tokens."""

from bench.metrics import DATASETS
from bench.timing import DATA_DIRECTORY, measure_cpu_seconds, print_speedup, read_lines
from mtassay.measures.diversity import compute_diversity
from mtassay.measures.text.interning import intern_values
from mtassay.measures.text.tokens import Texts
from mtassay.measures.text.words import tokenize_words
from mtassay.queries.scores.verification import import_lexical_diversity


def main():
    peer_module = import_lexical_diversity()
    for dataset_name, (path, _, language) in DATASETS.items():
        tokens = tokenize_words(Texts(read_lines(DATA_DIRECTORY / path), language))
        text = tokens.get_strings(slice(None))
        mtassay_seconds = measure_cpu_seconds(
            lambda tokens=tokens: compute_diversity(intern_values(tokens.ids)[0]), repeat_count=15
        )
        measures = (peer_module.ttr, peer_module.mattr, peer_module.mtld, peer_module.hdd, peer_module.maas_ttr)
        peer_seconds = measure_cpu_seconds(lambda text=text, measures=measures: [measure(text) for measure in measures])
        print_speedup(f"Diversity, {dataset_name}, against lexical-diversity", mtassay_seconds, peer_seconds, 100)


if __name__ == "__main__":
    main()
