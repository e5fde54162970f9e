"""WER, F-measure, BLEU and NIST under the six preprocessing settings of Brkić, Seljan and Vičić (2013).

none            „Hello, world!“     split on whitespace only
tokenised       „Hello , world ! “  the language's BLEU tokenizer (the default)
no_punctuation  Hello world         BLEU tokens without leading and trailing punctuation
"""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self, TypeVar

import numpy as np

from mtassay.measures.arrays import BoolArray, FloatArray, compute_offsets
from mtassay.measures.metrics.bleu import BLEU
from mtassay.measures.metrics.f_measure import F_MEASURE
from mtassay.measures.metrics.metric import ReferenceComparison, References
from mtassay.measures.metrics.nist import NIST
from mtassay.measures.metrics.wer import WER
from mtassay.measures.text.tokenizers import tokenize_for_bleu, tokenize_on_whitespace
from mtassay.measures.text.tokens import Texts, Tokens, to_code_points

T = TypeVar("T")

STUDY_METRICS = {metric.name: metric for metric in (WER, F_MEASURE, BLEU, NIST)}
TOKENIZATION_LABELS = {"none": "No preprocessing", "tokenised": "Tokenised", "no_punctuation": "No punctuation"}
_PUNCTUATION_CODE_POINT_LIMIT = 0x1F000


@dataclass(frozen=True)
class PreprocessingSetting:
    tokenization: str
    lowercase: bool

    @property
    def label(self) -> str:
        if self.lowercase:
            return (
                "Lower case only"
                if self.tokenization == "none"
                else f"{TOKENIZATION_LABELS[self.tokenization]}, lower case"
            )
        return TOKENIZATION_LABELS[self.tokenization]


PREPROCESSING_SETTINGS = tuple(
    PreprocessingSetting(name, lowercase) for name in TOKENIZATION_LABELS for lowercase in (False, True)
)
DEFAULT_SETTING = PreprocessingSetting("tokenised", lowercase=False)


@cache
def _get_punctuation_mask() -> BoolArray:
    return np.array([unicodedata.category(chr(code))[0] == "P" for code in range(_PUNCTUATION_CODE_POINT_LIMIT + 1)])


def tokenize_without_punctuation(texts: Texts) -> Tokens:
    """Return BLEU's tokens with punctuation stripped from both ends. The 13a tokenizer splits off only ASCII marks."""
    tokens = texts.get_or_compute(tokenize_for_bleu)
    is_punctuation = _get_punctuation_mask().take(to_code_points(tokens.text), mode="clip")
    starts, ends = tokens.starts.copy(), tokens.ends.copy()
    for bounds, step, inner_offset in ((starts, 1, 0), (ends, -1, -1)):
        active_indices = np.flatnonzero(is_punctuation[bounds + inner_offset] & (starts < ends))
        while len(active_indices):
            bounds[active_indices] += step
            active_indices = active_indices[starts[active_indices] < ends[active_indices]]
            active_indices = active_indices[is_punctuation[bounds[active_indices] + inner_offset]]
    is_nonempty = starts < ends
    return tokens.with_spans(starts[is_nonempty], ends[is_nonempty], compute_offsets(is_nonempty)[tokens.offsets])


_TOKENIZERS = {
    "none": tokenize_on_whitespace,
    "tokenised": tokenize_for_bleu,
    "no_punctuation": tokenize_without_punctuation,
}


def _to_lowercase(texts: Texts) -> Texts:
    return Texts([line.lower() for line in texts.lines], texts.language)


class _RetokenizedTexts(References):
    """Texts that return the tokens of `setting` in place of BLEU's. Settings share cached intermediate results."""

    def __init__(self, texts: Texts, setting: PreprocessingSetting) -> None:
        Texts.__init__(self, texts.lines, texts.language)
        case_adjusted_texts = texts.get_or_compute(_to_lowercase) if setting.lowercase else texts
        self.tokens: Any = case_adjusted_texts.get_or_compute(_TOKENIZERS[setting.tokenization])
        if isinstance(texts, References):
            self.count, self.wordnet, self.is_present = texts.count, texts.wordnet, texts.is_present

    def get_or_compute(self, compute: Callable[[Self], T]) -> T:
        return self.tokens if compute is tokenize_for_bleu else super().get_or_compute(compute)


class PreprocessingScorer:
    """Scores outputs against `references` under every preprocessing setting. It is thread-safe."""

    def __init__(self, references: References) -> None:
        self._references = [_RetokenizedTexts(references, setting) for setting in PREPROCESSING_SETTINGS]

    def compute_statistics(self, lines: Sequence[str], segments: np.ndarray) -> dict[str, FloatArray]:
        """Return, for each metric, an array indexed by setting, statistic and line.

        Each of the 0-based `segments` must have a reference.
        """
        texts = Texts(lines, self._references[0].language)
        pairs = zip(PREPROCESSING_SETTINGS, self._references, strict=True)
        comparisons = [
            ReferenceComparison(_RetokenizedTexts(texts, setting), references, segments)
            for setting, references in pairs
        ]
        return {
            name: np.array(list(map(metric.compute_statistics, comparisons))) for name, metric in STUDY_METRICS.items()
        }
