"""The ratio of output length to reference length, as used in BLEU's brevity penalty."""

import numpy as np

from mtassay.measures.arrays import FloatArray, safe_divide
from mtassay.measures.metrics.bleu import format_token_settings, get_closest_reference_lengths
from mtassay.measures.metrics.metric import LexicalMetric, ReferenceComparison
from mtassay.measures.text.tokenizers import tokenize_for_bleu


def _compute_statistics(comparison: ReferenceComparison) -> FloatArray:
    paired_tokens = comparison.get_paired_tokens(tokenize_for_bleu)
    return np.vstack([paired_tokens.get_output_lengths(), get_closest_reference_lengths(paired_tokens)]).astype(float)


LENGTH_RATIO = LexicalMetric(
    name="length_ratio",
    label="Length ratio",
    description="Output length over reference length. Well under 1 suggests that text was left out.",
    direction=0,
    decimals=3,
    compute_score=lambda statistics: safe_divide(statistics[0], statistics[1]),
    statistic_count=2,
    compute_statistics=_compute_statistics,
    format_settings=format_token_settings,
)
