"""Large synthetic test sets generated from WMT23, with no duplicate segment or output.

Each segment concatenates fragments of two paragraphs. Each block of 557 segments changes the spelling of 5% of the
longer words, so the vocabulary grows with the text. Systems after the twelfth are copies of the real ones with words
deleted and swapped.
"""

import random
import zlib

from bench.timing import CACHE_DIRECTORY, WMT23_DIRECTORY, read_lines

SYSTEM_OUTPUT_PATHS = sorted(
    path for path in (WMT23_DIRECTORY / "system-outputs/en-de").glob("*.txt") if path.stem != "refA"
)
SCORE_FILE_PATHS = ("human-scores/en-de.mqm.seg.score", "human-scores/en-de.da-sqm.seg.score",
          "metric-scores/en-de/COMET-refA.seg.score")  # fmt: skip


def generate_tenfold_testset():
    return _generate_testset("tenfold", segment_count=5570, system_count=12, max_words=None)


def generate_million_testset():
    return _generate_testset("million", segment_count=50_000, system_count=20, max_words=20)


def _generate_testset(name, segment_count, system_count, max_words):
    """Write a test set in the mt-metrics-eval layout, and return its directory. If `max_words` is None, segments are
    as long as full paragraphs.
    """
    directory = CACHE_DIRECTORY / name
    if (directory / "done").exists():
        return directory
    rng, sources = random.Random(1), read_lines(WMT23_DIRECTORY / "sources/en-de.txt")
    paragraph_count = len(sources)

    def sample_fragment(paragraph_index):
        fraction = min(1, max_words / 2 / len(sources[paragraph_index].split())) if max_words else 0.5
        start = rng.uniform(0, 1 - fraction)
        return paragraph_index, start, start + fraction

    fragment_pairs = [
        (sample_fragment(n % paragraph_count), sample_fragment(rng.randrange(paragraph_count)))
        for n in range(segment_count)
    ]

    def write_lines(path, lines):
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text("".join(f"{line}\n" for line in lines))

    for path in ("sources/en-de.txt", "references/en-de.refA.txt"):
        write_lines(path, _iter_spliced_lines(WMT23_DIRECTORY / path, fragment_pairs))
    original_names = {}
    for system_index in range(system_count):
        original_path, is_noisy = (
            SYSTEM_OUTPUT_PATHS[system_index % len(SYSTEM_OUTPUT_PATHS)],
            system_index >= len(SYSTEM_OUTPUT_PATHS),
        )
        original_names[f"{original_path.stem}-noisy" if is_noisy else original_path.stem] = original_path.stem
        write_lines(
            f"system-outputs/en-de/{[*original_names][-1]}.txt",
            _iter_spliced_lines(original_path, fragment_pairs, rng if is_noisy else None),
        )
    documents = read_lines(WMT23_DIRECTORY / "documents/en-de.docs")
    write_lines(
        "documents/en-de.docs",
        (f"{documents[n % paragraph_count]}.{n // paragraph_count}" for n in range(segment_count)),
    )
    for path in SCORE_FILE_PATHS:
        scores = {}
        for line in read_lines(WMT23_DIRECTORY / path):
            scores.setdefault(line.split()[0], []).append(line.split()[1])
        write_lines(
            path,
            (
                f"{name_in_testset}\t{scores[original_name][n % paragraph_count]}"
                for name_in_testset, original_name in original_names.items()
                for n in range(segment_count)
            ),
        )
    (directory / "done").touch()
    return directory


def _iter_spliced_lines(path, fragment_pairs, noise_rng=None):
    paragraphs = [line.split() for line in read_lines(path)]
    for segment_index, fragments in enumerate(fragment_pairs):
        block_index, words = segment_index // len(paragraphs), []
        for paragraph_index, start, end in fragments:
            paragraph_words = paragraphs[paragraph_index]
            words += paragraph_words[round(start * len(paragraph_words)) : round(end * len(paragraph_words)) + 1]
        words = [_perturb_spelling(word, block_index) for word in words]
        for _ in range(1 + len(words) // 15 if noise_rng and len(words) > 3 else 0):
            position = noise_rng.randrange(len(words) - 1)
            words[position : position + 2] = words[position : position + 2][:: noise_rng.choice((-1, 2))]
        yield " ".join(words)


def _perturb_spelling(word, block_index):
    if len(word) < 6 or not word.isalpha() or zlib.crc32(word.encode(), block_index) % 20:
        return word
    return word[:2] + chr(97 + block_index % 26) + chr(97 + block_index // 26 % 26) + word[2:]
