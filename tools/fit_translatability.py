"""Fit the default weights of the translatability index, and evaluate them on held-out datasets.

    python -m tools.fit_translatability [--write]

It prints the table of docs/translatability.md. With --write it also regenerates weights.csv.
"""

import sys
from dataclasses import dataclass

import numpy as np

from mtassay.measures.stats.correlation import compute_correlation
from mtassay.measures.translatability.fitting import RatedSegments, fit_weights, is_significantly_better
from mtassay.measures.translatability.rule_matching import get_rules, match_rules
from mtassay.measures.translatability.scoring import WEIGHTS_FILE, SentenceFeatures
from tools import rated_sources

# The prior weight of one rule match. Length rules match once per word, so their priors are smaller.
DEFAULT_PRIOR_WEIGHT, PER_WORD_PRIOR_WEIGHTS = 0.2, {"length": 0.05, "very_long": 0.02, "above_mean": 0.02}
REGULARIZATION_STRENGTH = 0.01
# The ratings determine the relative weights. They are scaled to the penalty per word of Gdaniec's
# Table 1, whose documents average 23.0 words a sentence and a TI of 5.15.
PENALTY_PER_WORD = (7 - 5.15) / 23.0
# No rated dataset has a German source, so each German-only rule uses the weight of the most similar English rule.
PROXY_RULES = {
    "particle": "informal",
    "sentence_adverb": "ambiguous_word",
    "da_compound": "pronoun",
    "dass_opening": "missing_subject",
    "verb_first": "missing_subject",
    "nested_participle": "noun_string",
    "participle": "ing_form",
    "noun_verb_form": "homograph",
    "pronoun_or_determiner": "pronoun",
    "possessive": "pronoun",
}
RULE_NAMES = [rule.name for rule in get_rules("en")]


@dataclass(frozen=True)
class AnalyzedDataset:
    source: rated_sources.RatedSource
    rule_counts: SentenceFeatures
    document_indices: np.ndarray
    sentence_counts: np.ndarray
    word_counts: np.ndarray
    matches_per_sentence: np.ndarray
    quality: np.ndarray  # penalties are per sentence, as in the QI

    @classmethod
    def from_source(cls, source):
        document_indices = np.unique(source.documents, return_inverse=True)[1]
        rule_counts = SentenceFeatures.from_rule_matches(match_rules(source.lines, source.language), document_indices)
        line_statistics = rule_counts.aggregate_by_line(
            len(document_indices), np.zeros(rule_counts.match_counts.shape[1])
        )
        sentence_counts = np.where(line_statistics.sentence_counts > 0, line_statistics.sentence_counts, np.nan)
        quality = (
            -source.scores / sentence_counts if source.scores_are_penalties else source.scores + 0 * sentence_counts
        )
        return cls(
            source,
            rule_counts,
            document_indices,
            sentence_counts,
            line_statistics.word_counts,
            line_statistics.match_counts / sentence_counts[:, None],
            quality,
        )

    @property
    def training_data(self):
        return RatedSegments(self.matches_per_sentence, self.quality).select_rows(~np.isnan(self.quality))


def fit_default_weights(datasets):
    prior_weights = np.array([PER_WORD_PRIOR_WEIGHTS.get(name, DEFAULT_PRIOR_WEIGHT) for name in RULE_NAMES])
    weights = fit_weights([dataset.training_data for dataset in datasets], prior_weights, REGULARIZATION_STRENGTH)
    penalty_per_word = np.mean(
        [
            (dataset.rule_counts.match_counts @ weights).sum() / dataset.rule_counts.word_counts.sum()
            for dataset in datasets
        ]
    )
    return np.round(weights * PENALTY_PER_WORD / penalty_per_word, 3)


def evaluate_weights(dataset, weights):
    """Return table cells with Spearman's rho of the TI and of negated sentence length against quality, by segment and
    by document.
    """
    is_rated = ~np.isnan(dataset.quality)
    ti = dataset.rule_counts.aggregate_by_line(len(is_rated), weights[: dataset.matches_per_sentence.shape[1]]).ti[
        is_rated
    ]
    sentence_counts, document_indices, quality = (
        dataset.sentence_counts[is_rated],
        dataset.document_indices[is_rated],
        dataset.quality[is_rated],
    )
    segment_values = [ti, -dataset.word_counts[is_rated] / sentence_counts, quality]
    document_indices = np.unique(document_indices, return_inverse=True)[1]
    document_means = [
        np.bincount(document_indices, values * sentence_counts) / np.bincount(document_indices, sentence_counts)
        for values in segment_values
    ]
    resampling_units = document_indices if document_indices.max() >= 9 else np.arange(len(ti)) // 20
    cells = [dataset.source.name, dataset.source.criterion]
    for *predictors, target in (segment_values, document_means):
        rhos = [compute_correlation(predictor, target, "spearman").value for predictor in predictors]
        cells += [f"{len(target):,}", *(f"{rho:.2f}" if len(target) >= 10 else "–" for rho in rhos)]
    if is_significantly_better(*segment_values, resampling_units):
        cells[3] += "*"
    return cells


def run_cross_validation():
    """Return the weights fitted on all English datasets, and one row for each dataset, evaluated with weights fitted
    without it.
    """
    sources = [rated_sources.load_wmt23("MQM"), rated_sources.load_wmt23("DA-SQM"), rated_sources.load_ted()]
    datasets = [
        AnalyzedDataset.from_source(source)
        for source in (*sources, rated_sources.load_qrev(), rated_sources.load_mlqe())
    ]
    rows = [
        evaluate_weights(dataset, fit_default_weights([s for s in datasets if s.source.name != dataset.source.name]))
        for dataset in datasets
    ]
    weights = fit_default_weights(datasets)
    return weights, [*rows, evaluate_weights(AnalyzedDataset.from_source(rated_sources.load_ted_persian()), weights)]


def main():
    weights, rows = run_cross_validation()
    print("| Set left out | Ratings | Segments | TI | Length | Documents | TI | Length |")
    print("|---|---|" + "--:|" * 6)
    for row in rows:
        print(f"| {' | '.join(row)} |")
    weights_by_rule = dict(zip(RULE_NAMES, weights.tolist(), strict=True))
    weights_by_rule |= {name: weights_by_rule[proxy_rule] for name, proxy_rule in PROXY_RULES.items()}
    if "--write" in sys.argv:
        WEIGHTS_FILE.write_text("rule,weight\n" + "".join(f"{n},{w}\n" for n, w in weights_by_rule.items()))


if __name__ == "__main__":
    main()
