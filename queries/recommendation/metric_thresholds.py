"""The probability that human raters agree with a system-level metric difference.

The sigmoid parameters are those of Kocmi, Zouhar, Federmann and Post, "Navigating the Metrics Maze" (ACL 2024), as
published in mt-thresholds 1.0.4. They were fitted before LLM translators were common.
"""

import math

# The upper asymptote and the slope of each metric's curve.
_CURVE_PARAMETERS = {"bleu": (0.883333, 0.966393), "chrf": (0.93, 1.114273)}


def estimate_human_agreement(metric_name: str, difference: float) -> float | None:
    """Return the probability for `difference`, at least the random baseline of 0.5, or None if there is no curve."""
    if metric_name not in _CURVE_PARAMETERS:
        return None
    asymptote, slope = _CURVE_PARAMETERS[metric_name]
    return max(0.5, asymptote / (1 + math.exp(-slope * abs(difference))))
