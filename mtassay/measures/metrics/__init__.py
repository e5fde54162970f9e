"""The computed metrics, in display order."""

from mtassay.core.errors import InputError
from mtassay.core.registry import Registry
from mtassay.measures.metrics.metric import Metric

# These are computed together from shared tokens, and are the columns of the view `segment_scores`.
_LEXICAL_METRICS = {
    "bleu": "mtassay.measures.metrics.bleu:BLEU",
    "chrf": "mtassay.measures.metrics.chrf:CHRF",
    "chrf_pp": "mtassay.measures.metrics.chrf:CHRF_PP",
    "ter": "mtassay.measures.metrics.ter:TER",
    "wer": "mtassay.measures.metrics.wer:WER",
    "nist": "mtassay.measures.metrics.nist:NIST",
    "meteor": "mtassay.measures.metrics.meteor:METEOR",
    "f_measure": "mtassay.measures.metrics.f_measure:F_MEASURE",
    "length_ratio": "mtassay.measures.metrics.length_ratio:LENGTH_RATIO",
}
LEXICAL_METRIC_NAMES = tuple(_LEXICAL_METRICS)
METRICS: Registry[Metric] = Registry("metrics", _LEXICAL_METRICS)


def select_metrics(has_source: bool, has_references: bool) -> dict[str, Metric]:
    """Return the registered metrics whose inputs are available."""
    available_inputs = {"source": has_source, "references": has_references}
    for name, metric in METRICS.items():
        if not isinstance(metric, Metric) or metric.name != name or not available_inputs.keys() >= set(metric.inputs):
            raise InputError(
                f"The metric registered as '{name}' must implement Metric, have that name, "
                "and list only 'source' and 'references' as its inputs."
            )
    return {name: metric for name, metric in METRICS.items() if all(map(available_inputs.get, metric.inputs))}
