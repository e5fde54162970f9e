"""Small generated test sets with ratings, for tests whose expected values come from other tools."""

import numpy as np

from mtassay.ingest.records import Score, ScoreSet
from tests.support.workspaces import add_texts, import_score_table

WORDS = [f"{a}{b}" for a in ("ba", "Ko", "mi", "su", "Te") for b in ("l", "n", "rt", "m", "s", "ck", "g", "t")]


def generate_texts(segment_count, noise_rates, seed=0):
    """Return a reference and, for each entry of `noise_rates`, a system output with that word error probability."""
    rng = np.random.default_rng(seed)
    lines = [list(rng.choice(WORDS, rng.integers(6, 14))) for _ in range(segment_count)]

    def add_noise(words, noise_rate):
        retained_words = [word for word in words if rng.random() > noise_rate / 3]
        return [str(rng.choice(WORDS)).lower() if rng.random() < noise_rate else word for word in retained_words]

    def format_sentence(words):
        return " ".join(words[:3]) + ", " + " ".join(words[3:]) + "."

    systems = {
        name: [format_sentence(add_noise(words, noise_rate)) for words in lines]
        for name, noise_rate in noise_rates.items()
    }
    return list(map(format_sentence, lines)), systems


def build_score_set(name, systems, values, is_human=True, direction=1, rater="r"):
    """Build a score set from `values` of shape (systems, segments), in which NaN marks a missing score."""
    scores = [
        Score(system, float(value), segment, rater=rater)
        for system, system_values in zip(systems, values, strict=True)
        for segment, value in enumerate(system_values, 1)
        if not np.isnan(value)
    ]
    return ScoreSet(name, is_human, scores, name, direction)


def add_scored_systems(workspace, *score_sets, systems="abcd", size=60, **columns):
    """Import `systems` with placeholder texts, `score_sets` and no reference."""
    lines = {system: [f"{system} text {n}" for n in range(size)] for system in systems}
    add_texts(workspace, lines, score_sets=list(score_sets), **columns)


def import_score_rows(workspace, rows, *flags):
    import_score_table(workspace, "\n".join(",".join(map(str, row)) for row in rows), *flags)
