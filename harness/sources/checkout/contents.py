"""Copies of a checkout's files, named by their hashes. A file that has not changed is neither read nor copied again."""

import functools
import hashlib
import hmac
import io
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from harness.sources.checkout.listing import Listed
from harness.store.files import write_atomic

_INDEX = "index.json"
_SETTLED_NS = 2_000_000_000  # a younger file can change again within the same tick of a file system's clock
_RETIRED_SECONDS = 24 * 3600  # for so long, a run that began earlier may need a copy that the checkout has lost


class Content(Struct, frozen=True, array_like=True, gc=False):
    sha256: str
    blob: str  # git's name for it
    signature: str = ""  # while it stands, the content does


class _Index(Struct):
    format: int = 1
    files: dict[bytes, Content] = {}
    retired: dict[str, float] = {}


def take_contents(
    folder: Path, files: Mapping[str, Listed], algorithms: Mapping[str, str], store: Path | None
) -> dict[str, Content]:
    """`algorithms` has git's hash for each file where that is not SHA-1. With no `store`, the files are only hashed."""
    index, present = _Index(), set()
    if store:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            index = msgspec.json.decode((store / _INDEX).read_bytes(), type=_Index)
        present = set(os.listdir(store)) - {_INDEX}
    taken, settled = {}, time.time_ns() - _SETTLED_NS
    for name, (kind, _, status) in files.items():
        algorithm = algorithms.get(name, "sha1")
        signature = f"{algorithm} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        content = index.files.get(os.fsencode(name))
        if not content or content.signature != signature or content.sha256 not in present:
            with suppress(FileNotFoundError), _open(f"{folder}/{name}", is_link=kind == "link") as file:
                taken[name] = Content(*_take(file, algorithm, store), signature * (status.st_ctime_ns < settled))
        else:
            taken[name] = content
    if store:
        _tidy(store, index, taken, present)
    return taken


def _open(path: str, *, is_link: bool) -> BinaryIO:
    if is_link:
        return io.BytesIO(os.fsencode(os.readlink(path)))
    return open(path, "rb", buffering=0, opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW))


def _take(file: BinaryIO, algorithm: str, store: Path | None) -> tuple[str, str]:
    """What is hashed is what is copied, even if the file is being written."""
    own, blob = hashlib.sha256(), hashlib.new(algorithm, b"blob %d\0" % file.seek(0, os.SEEK_END))
    file.seek(0)
    partial = f"{store}/partial" if store else os.devnull
    with open(partial, "wb") as copy:
        while piece := file.read(1 << 18):
            own.update(piece)
            blob.update(piece)
            copy.write(piece)
    if store:
        os.replace(partial, f"{store}/{own.hexdigest()}")
    return own.hexdigest(), blob.hexdigest()


def _tidy(store: Path, old: _Index, taken: dict[str, Content], present: set[str]) -> None:
    now = time.time()
    retired = {name: old.retired.get(name, now) for name in present - {each.sha256 for each in taken.values()}}
    for name in [name for name, since in retired.items() if now - since > _RETIRED_SECONDS]:
        (store / name).unlink(missing_ok=True)
        del retired[name]
    new = _Index(files={os.fsencode(name): each for name, each in taken.items()}, retired=retired)
    if new != old:
        write_atomic(store / _INDEX, msgspec.json.encode(new))


def disguised(sha256: str) -> str:
    """A hash that tells whether a file changed, and with which no one else can test a guess at a short secret."""
    return hmac.new(_salt(), sha256.encode(), "sha256").hexdigest()


@functools.cache
def _salt() -> bytes:
    """It lies outside the cache, which CI systems hand to other jobs. Where it cannot be kept, each run builds anew."""
    import platformdirs

    path, salt = platformdirs.user_state_path("harness", appauthor=False) / "salt-1", os.urandom(32)
    with suppress(OSError):
        if path.exists() and len(kept := path.read_bytes()) == len(salt):
            return kept
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.touch(0o600)
        write_atomic(path, salt)
    return salt
