"""English synonyms from the index files of a WordNet database (the wndb format)."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from mtassay.core.errors import InputError, make_file_error


@dataclass(frozen=True)
class WordNet:
    digest: str
    synsets: dict[str, set[str]]


def read_wordnet(directory: Path) -> WordNet:
    digest = hashlib.sha256()
    synsets: dict[str, set[str]] = {}
    for part_of_speech in ("noun", "verb", "adj", "adv"):
        path = directory / f"index.{part_of_speech}"
        if not path.is_file():
            raise InputError(f"{directory} is not a WordNet directory: it has no {path.name}.")
        content = path.read_text("utf-8", errors="replace")
        digest.update(content.encode())
        for line_number, line in enumerate(content.splitlines(), 1):
            if not line or line.startswith(" "):  # the license header is indented
                continue
            fields = line.split()
            if len(fields) < 7 or not fields[2].isdecimal():
                raise make_file_error(str(path), line_number, "this is not an entry of a WordNet index.")
            offsets = fields[-int(fields[2]) :]
            synsets.setdefault(fields[0], set()).update(part_of_speech + offset for offset in offsets)
    return WordNet(digest.hexdigest()[:8], synsets)
