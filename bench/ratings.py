"""The Ratings and Agreement pages on 100,000 judgments of each type, and alpha timed against `krippendorff`.

Each view is rendered with an empty cache, as after a new judgment. Run: python -m bench.ratings
"""

import tempfile
import time
from pathlib import Path

import krippendorff
import numpy as np

from bench.timing import measure_cpu_seconds, print_limit_check, print_speedup
from mtassay.db.storage.workspace import Workspace
from mtassay.ingest.judgment_records import ScoreOptions
from mtassay.ingest.score_import import import_scores
from mtassay.measures.metrics.ter_search import EDIT_KINDS
from mtassay.measures.stats.agreement import RatingDesign, RatingValues, compute_krippendorff_alpha
from mtassay.queries.core import cache
from tests.support.browser import render_page
from tests.support.workspaces import add_texts

SYSTEM_COUNT, SEGMENT_COUNT, RATINGS_PER_ITEM = 20, 1000, 5
TABS = ("overall", "systems", "raters", "items")
VIEWS = [
    *(("ratings", {"criterion": name, "form": form}) for name in ("fluency", "da") for form in ("raw", "z")),
    *(("ratings", {"tab": tab}) for tab in ("errors", "preferences", "verdicts")),
    *(("agreement", {"criterion": name, "tab": tab}) for name in ("fluency", "da", "preference") for tab in TABS),
    *(
        ("agreement", {"criterion": name, "tab": "types", "split": split})
        for name in ("mqm", "edits")
        for split in ("False", "True")
    ),
]


def generate_judgment_tables(rng):
    """Yield the columns of one table for each judgment type. There are 30 raters, except for DA, which has 2,000."""
    system_indices, segment_indices, rating_indices = (
        a.ravel() for a in np.indices((SYSTEM_COUNT, SEGMENT_COUNT, RATINGS_PER_ITEM))
    )
    item_indices, row_count = system_indices * SEGMENT_COUNT + segment_indices, len(system_indices)
    quality = (
        rng.normal(size=SYSTEM_COUNT * SEGMENT_COUNT)[item_indices] + system_indices / 20 + rng.normal(size=row_count)
    )

    def assign_raters(rater_count):
        rater_groups = rng.random((SYSTEM_COUNT * SEGMENT_COUNT, RATINGS_PER_ITEM)) * (rater_count // RATINGS_PER_ITEM)
        return rater_groups.astype(int).ravel() * RATINGS_PER_ITEM + rating_indices

    system_names = np.array([f"s{n}" for n in range(SYSTEM_COUNT)])
    key_columns = {"segment": segment_indices + 1, "system": system_names[system_indices], "rater": assign_raters(30)}
    yield key_columns | {"fluency": (quality + 3).round().clip(1, 5)}
    yield key_columns | {"rater": assign_raters(2000), "da": (20 * quality + 50).round().clip(0, 100)}
    severities = np.array(["major", "minor"])[(quality > 0).astype(int)]
    yield key_columns | {"category": [f"kind {n}" for n in rng.integers(25, size=row_count)], "severity": severities}
    yield key_columns | {
        "kind": np.array(EDIT_KINDS)[item_indices % 4],
        "start": 0 * item_indices,
        "end": 0 * item_indices + 3,
        "fix": quality < 0,
    }
    choices = np.array(["B", "equal", "A"])[np.digitize(quality, [0, 1])]
    opponent_names = system_names[(system_indices + 1 + segment_indices % 9) % SYSTEM_COUNT]
    yield {
        "segment": segment_indices + 1,
        "system a": system_names[system_indices],
        "system b": opponent_names,
        "rater": assign_raters(30),
        "better": choices,
    }


def populate_workspace(workspace, directory):
    outputs = {f"s{n}": [f"Satz {line} von {n}" for line in range(SEGMENT_COUNT)] for n in range(SYSTEM_COUNT)}
    add_texts(workspace, outputs, sources=[f"Sentence {line}" for line in range(SEGMENT_COUNT)])
    for columns in generate_judgment_tables(np.random.default_rng(0)):
        lines = [columns, *zip(*columns.values(), strict=True)]
        (path := directory / "scores.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
        start = time.process_time()
        import_summary = import_scores(workspace, "t", [path], ScoreOptions(unlisted="unrated")).added[-1]
        print(f"{'Import ' + import_summary:<56} {time.process_time() - start:9.2f} s", flush=True)


def benchmark_alpha():
    matrix = np.random.default_rng(0).integers(1, 6, (RATINGS_PER_ITEM, SYSTEM_COUNT * SEGMENT_COUNT)).astype(float)
    rater_indices, item_indices = (a.ravel() for a in np.indices(matrix.shape))
    mtassay_seconds = measure_cpu_seconds(
        lambda: compute_krippendorff_alpha(
            RatingValues(
                RatingDesign.from_ratings(item_indices, rater_indices, item_indices), matrix.ravel(), "ordinal"
            )
        )
    )
    peer_seconds = measure_cpu_seconds(lambda: krippendorff.alpha(matrix, level_of_measurement="ordinal"))
    print_speedup("Alpha with its interval, against the package's without", mtassay_seconds, peer_seconds, 1)


def main():
    benchmark_alpha()
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(Path(directory) / "workspace")
        populate_workspace(workspace, Path(directory))
        for page, parameters in VIEWS:

            def render_uncached(page=page, parameters=parameters):
                cache._result_cache.clear()
                render_page(workspace, page, testset="t", **parameters)

            print_limit_check(
                f"{page}: {' '.join(parameters.values())}", measure_cpu_seconds(render_uncached, 2), 1, "s"
            )


if __name__ == "__main__":
    main()
