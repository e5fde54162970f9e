"""Wall-clock time of `mtassay translatability` on 100,000 words, including process startup."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bench.timing import DATA_DIRECTORY, measure_command, print_limit_check, read_lines

WORD_COUNT, LIMIT_SECONDS = 100_000, 15
WMT23_DIRECTORY = DATA_DIRECTORY / "wmt23-en-de"
# Use distinct texts, because a repeated word is faster to process.
TEXT_PATHS_BY_LANGUAGE = {
    "en": [
        WMT23_DIRECTORY / "sources" / "en-de.txt",
        DATA_DIRECTORY / "ntrex-en-sl-hr" / "newstest2019-src.eng.txt",
        DATA_DIRECTORY / "ted-sk-en-smt-nmt" / "ted.ref.detok.eng",
    ],
    "de": [
        WMT23_DIRECTORY / "references" / "en-de.refA.txt",
        *sorted(WMT23_DIRECTORY.glob("system-outputs/en-de/[AGL]*")),
    ],
}


def read_first_words(paths):
    lines, word_count = [], 0
    for line in (line for path in paths for line in read_lines(path)):
        lines.append(line)
        if (word_count := word_count + len(line.split())) >= WORD_COUNT:
            return "\n".join(lines)
    raise ValueError(f"The files in `paths` have only {word_count} words; {WORD_COUNT} are required.")


def main():
    with TemporaryDirectory() as directory:
        for language, paths in TEXT_PATHS_BY_LANGUAGE.items():
            (path := Path(directory, f"{language}.txt")).write_text(read_first_words(paths), "utf-8")
            seconds = measure_command("mtassay", "translatability", path, "--lang", language)[0]
            print_limit_check(f"Translatability of {WORD_COUNT:,} words ({language})", seconds, LIMIT_SECONDS, "s")


if __name__ == "__main__":
    main()
