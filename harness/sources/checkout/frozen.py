"""A checkout in a snapshot: the list of its files, its record and its edits. The contents lie in a store."""

import functools
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from harness.errors import HostError, InputError
from harness.recipe.port import Port
from harness.sources.checkout.edits import sha256_of, write_blob
from harness.sources.checkout.listing import Kind, is_plain
from harness.store.checkout_record import CheckoutRecord
from harness.store.files import digest, make_folder, write_json

RECORD, EDITS, CONTENTS = "checkout.json", "edits.patch", "contents"
_LIST = "files.msgpack"


class File(Struct, frozen=True, array_like=True, gc=False):
    digest: str  # what keys hold: for a private file, a disguised hash
    kind: Kind
    private: bool  # nothing of it but its name may be published
    sha256: str


class _Stored(Struct, frozen=True):
    files: dict[bytes, File]
    untracked_own: tuple[bytes, ...]


@dataclass(frozen=True)
class Frozen:
    files: Mapping[str, File]  # in the order of their names
    record: CheckoutRecord
    edits: bytes
    store: Path
    untracked_own: frozenset[str] = frozenset()  # what a project's folder holds and git does not track

    @functools.cached_property
    def digest(self) -> str:
        fetched = [(each.path, each.commit) for each in self.record.submodules if each.fetched]
        return digest([files_digest(self.files), fetched])

    def read(self, name: str) -> bytes:
        """A file's content, or where a link points."""
        wanted = self.files[name].sha256
        if not re.fullmatch("[0-9a-f]{64}", wanted) or not is_plain(name):
            raise InputError(f"the snapshot's entry for {name!a} is damaged")
        try:
            with open(f"{self.store}/{wanted}", "rb") as file:
                if sha256_of(data := file.read()) == wanted:
                    return data
            os.unlink(f"{self.store}/{wanted}")
        except FileNotFoundError:
            pass
        raise HostError(f"the cache's copy of {name} is lost or damaged", "run again")

    def place(self, name: str, target: Path | str) -> None:
        """Write one file or link. Its folder must exist, and nothing may lie in its place."""
        write_blob(target, self.files[name].kind, self.read(name))

    def lay_out(self, folder: Path, epoch: int) -> None:
        """Fill an empty folder."""
        parents = {name.rpartition("/")[0] for name in self.files if is_plain(name)}
        for parent in parents:  # all of them first, so that no link can stand for one
            make_folder(folder / parent)
        for name in self.files:
            self.place(name, f"{folder}/{name}")
            os.utime(f"{folder}/{name}", (epoch, epoch), follow_symlinks=False)
        for path in {above for parent in parents for above in (Path(parent), *Path(parent).parents)}:
            os.utime(folder / path, (epoch, epoch))

    def save(self, folder: Path) -> None:
        """All but the contents."""
        files = {os.fsencode(name): file for name, file in self.files.items()}
        write_json(folder / RECORD, self.record)
        (folder / EDITS).write_bytes(self.edits)
        stored = _Stored(files, tuple(map(os.fsencode, sorted(self.untracked_own))))
        (folder / _LIST).write_bytes(msgspec.msgpack.encode(stored))


def files_digest(files: Mapping[str, File]) -> str:
    return sha256_of(os.fsencode("".join(f"{name}\0{file.kind}\0{file.digest}\0" for name, file in files.items())))


def frozen_checkout(port: Port) -> Frozen:
    """That of a port in a snapshot."""
    return _load(port.checkout_folder, (port.checkout_folder / _LIST).stat().st_ctime_ns)


@functools.lru_cache(maxsize=4)
def _load(folder: Path, _changed: int) -> Frozen:
    stored = msgspec.msgpack.decode((folder / _LIST).read_bytes(), type=_Stored)
    return Frozen(
        files={os.fsdecode(name): file for name, file in stored.files.items()},
        record=msgspec.json.decode((folder / RECORD).read_bytes(), type=CheckoutRecord),
        edits=(folder / EDITS).read_bytes(),
        store=(folder / CONTENTS).resolve(),
        untracked_own=frozenset(map(os.fsdecode, stored.untracked_own)),
    )
