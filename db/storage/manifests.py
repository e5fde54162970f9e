"""A generation's manifest: its size, checksum and inventory, stored outside the generation itself.

Manifests are optional. A generation from an earlier release, or from a writer that was killed just
after publishing it, has none.
"""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path

from mtassay.core.file_operations import install_file
from mtassay.db.storage.inventory import Inventory


@dataclass(frozen=True)
class Manifest:
    size: int
    sha256: str
    inventory: Inventory


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def create_manifest(database_path: Path, inventory: Inventory) -> Manifest:
    return Manifest(database_path.stat().st_size, compute_sha256(database_path), inventory)


def get_manifest_path(generation: Path) -> Path:
    return generation.parent.with_name("manifests") / f"{generation.stem}.json"


def read_manifest(generation: Path) -> Manifest | None:
    """Return the manifest of `generation`, or None if it is missing or fails its own checksum."""
    try:
        fields = json.loads(get_manifest_path(generation).read_bytes())
        if fields.pop("crc32") != zlib.crc32(json.dumps(fields).encode()):
            return None
        return Manifest(fields["size"], fields["sha256"], Inventory.from_dict(fields["inventory"]))
    except OSError, ValueError, KeyError, TypeError, AttributeError:
        return None


def write_manifest(generation: Path, manifest: Manifest, scratch_directory: Path) -> None:
    fields = asdict(manifest)
    temporary_path = scratch_directory / f"{generation.stem}.json"
    temporary_path.write_text(json.dumps(fields | {"crc32": zlib.crc32(json.dumps(fields).encode())}), "ascii")
    install_file(temporary_path, get_manifest_path(generation))
