"""Adds a checkout's commit and edits to a package as it goes into a run.

The cache's package is without them, so a commit that changes no file builds nothing, and is recorded all the same.
"""

import io
import json
import shutil
import tarfile
from pathlib import Path

import msgspec
import zstandard

from harness.phases.package.sbom import restamped
from harness.sources.checkout.frozen import EDITS, RECORD, Frozen
from harness.store.files import file_digest, write_json

_AR_START, _AR_HEADER, _AR_SIZE = 8, 60, slice(48, 58)
_BLOCK = 1 << 17
_FRAME = b"\x28\xb5\x2f\xfd\x00\x38"  # the start of a zstd frame with a window of one such block


def stamp(package: Path, sbom: Path, frozen: Frozen, epoch: int) -> str:
    """Gives the package's new hash."""
    files = {RECORD: msgspec.json.format(msgspec.json.encode(frozen.record), indent=1) + b"\n", EDITS: frozen.edits}
    stamped = package.with_suffix(".partial")
    with package.open("rb") as old, stamped.open("wb") as new:
        new.write(old.read(_AR_START))
        for member in ("debian-binary", "control"):
            header = bytearray(old.read(_AR_HEADER))
            data = old.read(size := int(header[_AR_SIZE]))
            old.read(size % 2)
            data = _stored(_with_files(data, files, epoch)) if member == "control" else data
            header[_AR_SIZE] = b"%-10d" % len(data)
            new.write(header + data + b"\n" * (len(data) % 2))
        shutil.copyfileobj(old, new)
    stamped.replace(package)
    sha256 = file_digest(package)
    write_json(sbom, restamped(json.loads(sbom.read_bytes()), sha256, frozen.record))
    return sha256


def _with_files(packed: bytes, files: dict[str, bytes], epoch: int) -> bytes:
    result, stream = io.BytesIO(), zstandard.ZstdDecompressor().stream_reader(io.BytesIO(packed))
    with (
        tarfile.open(fileobj=stream, mode="r|") as old,
        tarfile.open(None, "w", result, format=tarfile.GNU_FORMAT) as new,
    ):
        for info in old:
            new.addfile(info, old.extractfile(info))
        for name, data in files.items():
            info = tarfile.TarInfo(f"./{name}")
            info.size, info.mtime, info.uname, info.gname = len(data), epoch, "root", "root"
            new.addfile(info, io.BytesIO(data))
    return result.getvalue()


def _stored(data: bytes) -> bytes:
    """As zstd with no compression: a compressor's bytes change with its version, and so with the host."""
    blocks = [data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK)]
    marks = (len(block) << 3 | (number == len(blocks)) for number, block in enumerate(blocks, 1))
    return _FRAME + b"".join(mark.to_bytes(3, "little") + block for mark, block in zip(marks, blocks, strict=True))
