"""Accumulate a file's units, one at a time, into the columns of an `ImportBatch`."""

from mtassay.core.errors import make_file_error
from mtassay.ingest.parsers.decoding import check_record_count
from mtassay.ingest.records import ImportBatch, SystemRecord

MAX_SYSTEMS = 1_000
MAX_TRANSLATIONS = 50_000_000


class BatchBuilder:
    def __init__(self, origin: str) -> None:
        self.origin = origin
        self.sources: list[str] = []
        self.keys: list[str | None] = []
        self.labels: list[tuple[str | None, str | None, str | None]] = []
        self.lines: dict[tuple[str, str], list[str | None]] = {}

    def __len__(self) -> int:
        return len(self.sources)

    def add_segment(
        self,
        source: str,
        key: str | None = None,
        document: str | None = None,
        domain: str | None = None,
        origlang: str | None = None,
    ) -> int:
        """Append a segment and return its index."""
        check_record_count((index := len(self.sources)) + 1, self.origin)
        labels = (document or None, domain or None, origlang or None)
        self.labels.append(self.labels[-1] if self.labels and self.labels[-1] == labels else labels)
        self.sources.append(source)
        self.keys.append(key or None)
        return index

    def add_translation(self, index: int, role: str, name: str, text: str, line: int | None = None) -> None:
        """Set the translation of segment `index` by system `name`. Raise `InputError` if it already has a different
        one.
        """
        lines = self.lines.setdefault((role, name), [])
        if len(self.lines) > MAX_SYSTEMS or len(self.lines) * len(self.sources) > MAX_TRANSLATIONS:
            limits = f"{MAX_SYSTEMS:,} systems, or {MAX_TRANSLATIONS:,} segments times systems"
            raise make_file_error(self.origin, line, f"the file is over the limit of {limits}.")
        lines += [None] * (index + 1 - len(lines))
        if lines[index] not in (None, text):
            segment = self.keys[index] or self.sources[index][:60]
            raise make_file_error(
                self.origin, line, f"{name or 'the file'} has a second, different translation of {segment!r}."
            )
        lines[index] = text

    def build_batch(self) -> ImportBatch:
        if not self:
            raise make_file_error(self.origin, None, "the file has no segments.")
        documents, domains, origlangs = ([labels[n] for labels in self.labels] for n in range(3))
        return ImportBatch(
            len(self),
            sources=self.sources if any(self.sources) else None,
            keys=self.keys if any(self.keys) else None,
            documents=documents if any(documents) else None,
            domains=domains if any(domains) else None,
            origlangs=origlangs if any(origlangs) else None,
            systems=[
                SystemRecord(name, lines + [None] * (len(self) - len(lines)), self.origin, role)
                for (role, name), lines in self.lines.items()
            ],
        )
