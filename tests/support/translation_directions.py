"""A test set whose halves have different original languages, with one system that is best on each half."""

import numpy as np
import sacrebleu

from tests.support.synthetic_scores import build_score_set, generate_texts
from tests.support.workspaces import add_texts

REFERENCE, OUTPUTS_BY_QUALITY = generate_texts(120, {"good": 0.1, "poor": 0.5, "worse": 0.8, "worst": 0.9})
SYSTEMS = {
    "forward": OUTPUTS_BY_QUALITY["good"][:60] + OUTPUTS_BY_QUALITY["poor"][60:],
    "reverse": OUTPUTS_BY_QUALITY["poor"][:60] + OUTPUTS_BY_QUALITY["good"][60:],
    "weak": OUTPUTS_BY_QUALITY["worse"],
}
ORIGLANGS = ["en"] * 60 + ["de"] * 60
SOURCES = ["One two three four five six."] * 60 + ["One two. Three four."] * 60
DOCUMENTS = [f"doc{n // 10}" for n in range(120)]
SLICES_BY_ORIGLANG = {"en": slice(60), "de": slice(60, 120), "mixed": slice(120)}
FLUENCY = np.random.default_rng(0).integers(1, 6, (3, 120))


def populate_mixed_direction_workspace(workspace):
    scores = [build_score_set("fluency", SYSTEMS, FLUENCY), build_score_set("comet", SYSTEMS, FLUENCY / 5, False)]
    columns = {"sources": SOURCES, "documents": DOCUMENTS, "origlangs": ORIGLANGS, "score_sets": scores}
    add_texts(workspace, SYSTEMS, {"ref": REFERENCE}, **columns)


def compute_expected_bleu(lines, segment_slice=slice(None)):
    return sacrebleu.corpus_bleu(lines[segment_slice], [REFERENCE[segment_slice]]).score
