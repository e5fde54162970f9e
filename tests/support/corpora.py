"""Public datasets stored outside the repository. A test is skipped if its dataset is missing."""

import os
from pathlib import Path

import pytest

DATA_DIRECTORY = Path(os.environ.get("MTASSAY_DATA", Path(__file__).parents[3] / "shared" / "data"))
# sacrebleu's BLEU on wmt16-en-cs-smt-nmt: for all segments, for original language cs, and for en.
WMT16_BLEU = {
    "nmt1": [25.81, 24.41, 26.82],
    "nmt2": [23.62, 19.82, 26.23],
    "smt1": [23.56, 21.51, 25.14],
    "smt2": [22.36, 20.65, 23.69],
}


def require_corpus(name):
    if not (DATA_DIRECTORY / name).exists():
        pytest.skip(f"{name} is not in {DATA_DIRECTORY}; set MTASSAY_DATA")
    return DATA_DIRECTORY / name
