"""Extract the intact entries from a damaged journal, which SQLite itself may refuse to open.

Each table leaf page is parsed independently of the header and the b-tree, so damage costs only the entries
stored in the damaged bytes. The constants are those of SQLite's file format, at its default page size.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mtassay.db.storage.journal import ORIGIN_SEQUENCE
from mtassay.db.storage.journal_entries import JournalEntry, decode_entry

_PAGE_SIZE = 4096
_TABLE_LEAF_PAGE = 0x0D
_LEAF_HEADER_SIZE = 8
_MAX_LOCAL_PAYLOAD = _PAGE_SIZE - 35
_MIN_LOCAL_PAYLOAD = (_PAGE_SIZE - 12) * 32 // 255 - 23
_INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}

type _Value = int | str | None


@dataclass(frozen=True)
class SalvagedJournal:
    """The journal assigned the positions after `origin` up to `last_position`. Either may be unknown."""

    entries: list[JournalEntry]
    origin: int | None
    last_position: int | None

    def count_lost_entries(self, after_position: int) -> int | None:
        """Return how many entries after `after_position` are not in `entries`, or None if unknown."""
        if self.origin is None or self.last_position is None:
            return None
        first_position = max(self.origin, after_position)
        salvaged_count = sum(entry.position > first_position for entry in self.entries)
        return max(0, self.last_position - first_position - salvaged_count)


def salvage_journal(path: Path) -> SalvagedJournal:
    try:
        data = path.read_bytes()
    except OSError:
        data = b""
    entries: dict[int, JournalEntry] = {}
    sequences: dict[str, int] = {}
    for rowid, values in _read_records(data):
        match values:
            case [str(name), int(position)]:
                sequences[name] = position
            case [None, testset_id, table, key, rows, *checksum] if len(checksum) <= 1:
                with suppress(ValueError):
                    entries[rowid] = decode_entry(rowid, testset_id, table, key, rows, *checksum)
    last_position = sequences.get("entry")
    return SalvagedJournal(
        [entries[position] for position in sorted(entries) if position <= (last_position or position)],
        sequences.get(ORIGIN_SEQUENCE),
        last_position,
    )


def _read_records(data: bytes) -> Iterator[tuple[int, list[_Value]]]:
    """Yield the rowid and values of every parsable cell. The first page holds only the schema."""
    for page_offset in range(_PAGE_SIZE, len(data), _PAGE_SIZE):
        page = data[page_offset : page_offset + _PAGE_SIZE]
        if page[0] != _TABLE_LEAF_PAGE:
            continue
        pointers = page[_LEAF_HEADER_SIZE : _LEAF_HEADER_SIZE + 2 * int.from_bytes(page[3:5])]
        for index in range(0, len(pointers), 2):
            try:
                rowid, payload = _read_cell(data, page, int.from_bytes(pointers[index : index + 2]))
                values = _parse_record(payload)
            except IndexError, ValueError:
                continue
            yield rowid, values


def _read_cell(data: bytes, page: bytes, offset: int) -> tuple[int, bytes]:
    """Return the rowid and payload of the cell at `offset` in `page`, following its overflow pages."""
    payload_size, offset = _read_varint(page, offset)
    rowid, offset = _read_varint(page, offset)
    if payload_size > len(data):
        raise ValueError("payload_size exceeds the file size")
    if payload_size <= _MAX_LOCAL_PAYLOAD:
        return rowid, page[offset : offset + payload_size]
    local_size = _MIN_LOCAL_PAYLOAD + (payload_size - _MIN_LOCAL_PAYLOAD) % (_PAGE_SIZE - 4)
    if local_size > _MAX_LOCAL_PAYLOAD:
        local_size = _MIN_LOCAL_PAYLOAD
    payload = bytearray(page[offset : offset + local_size])
    page_number = int.from_bytes(page[offset + local_size : offset + local_size + 4])
    while len(payload) < payload_size:
        overflow_page = data[(page_number - 1) * _PAGE_SIZE : page_number * _PAGE_SIZE]
        if len(overflow_page) < _PAGE_SIZE:
            raise ValueError("an overflow page is missing")
        page_number = int.from_bytes(overflow_page[:4])
        payload += overflow_page[4:]
    return rowid, bytes(payload[:payload_size])


def _parse_record(payload: bytes) -> list[_Value]:
    header_size, header_offset = _read_varint(payload, 0)
    values: list[_Value] = []
    offset = header_size
    while header_offset < header_size:
        serial_type, header_offset = _read_varint(payload, header_offset)
        if serial_type in _CONSTANTS:
            size = 0
            values.append(_CONSTANTS[serial_type])
        elif serial_type in _INTEGER_SIZES:
            size = _INTEGER_SIZES[serial_type]
            values.append(int.from_bytes(payload[offset : offset + size], signed=True))
        elif serial_type >= 13 and serial_type % 2:
            size = (serial_type - 13) // 2
            values.append(payload[offset : offset + size].decode())
        else:
            raise ValueError(f"the journal stores no values of serial type {serial_type}")
        offset += size
    if offset != len(payload):
        raise ValueError("the values do not fill the payload")
    return values


def _read_varint(data: bytes, offset: int) -> tuple[int, int]:
    """Return the variable-length integer at `offset`, and the offset after it."""
    value = 0
    for index in range(offset, offset + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[offset + 8], offset + 9
